//! Scatters through unique indices.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use super::{assert_race, shuffled};
use crate::{SIZES, assert_error, assert_same, vector};

#[test]
fn a_permutation_scatters_and_composes() -> Result<()> {
    let dev = Device::from_env()?;
    for n in SIZES {
        let order = shuffled(n);
        let to = UniqueIndices::from_slice(&dev, "to", &order.iter().map(|at| *at as i32).collect::<Vec<_>>())?;
        let mut inverse = Array::<usize, 1>::zeros(&dev, "inverse", [n])?;
        parallel_for!(dev, "invert", 0..to.len(), |i| inverse[to[i]] = i)?;
        let found = inverse.to_vec()?;
        assert_same(&order.iter().map(|at| found[*at]).collect::<Vec<_>>(), 0..n);

        let back = UniqueIndices::from_view(inverse.view())?;
        let mut a = Array::<usize, 1>::zeros(&dev, "a", [n])?;
        parallel_for!(dev, "round_trip", 0..n, |i| a[back[to[i]]] = a[back[to[i] as usize]] + i + to.len())?;
        assert_same(&a.to_vec()?, n..2 * n);
    }
    Ok(())
}

#[portable]
fn add_at(a: &mut ViewMut<usize, 1>, to: UniqueIndicesView<usize>, [i, j]: [usize; 2], width: usize) {
    a[to[i] * width + j] += i;
}

#[test]
fn whole_rows_move_by_helpers_teams_and_scans() -> Result<()> {
    let (dev, order) = (Device::from_env()?, shuffled(100));
    let to = UniqueIndices::from_slice(&dev, "to", &order)?;
    let mut a = Array::<usize, 1>::zeros(&dev, "a", [700])?;
    parallel_for!(dev, "helper", [0..100_usize, 0..7], |index| add_at(&mut a, to.view(), index, 7))?;
    parallel_for!(dev, "teams", Teams::new(100), |team| team.for_each(0..7, |j| a[7 * to[team.index()] + j] += j))?;
    parallel_scan!(dev, "scan", 0..100_usize, Sum, |i| a[7 * to[i]], |i, before, _| a[7 * to[i]] = before)?;
    let row = |i: usize| (0..7).map(move |j| if j == 0 { (0..i).sum() } else { i + j });
    let found = a.to_vec()?;
    assert_same(&order.iter().flat_map(|at| found[7 * at..][..7].to_vec()).collect::<Vec<_>>(), (0..100).flat_map(row));
    Ok(())
}

#[test]
fn a_halo_may_be_filled_from_cells_that_its_list_cannot_name() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = vector(&dev, "a", &[1, 2, 3, 4, 0, 0, 0_u8])?;
    let (ghosts, cells) = ([6, 4, 5_u8], [3, 0, 2_u8]);
    let ghost = UniqueIndices::from_slice(&dev, "ghost", &ghosts)?;
    let source = UniqueIndices::from_slice(&dev, "source", &cells)?;
    parallel_for!(dev, "two_lists", 0..3, |i| a[ghost[i]] = a[source[i]])?;
    assert_eq!(a.to_vec()?, [1, 2, 3, 4, 1, 3, 4]);
    let both = UniqueIndices::from_slice(&dev, "both", &[6, 0, 5, 1, 4, 3_u8])?;
    parallel_for!(dev, "one_list", 0..3, |i| (a[both[2 * i]], a[both[2 * i + 1]]) = (a[both[2 * i + 1]], 9))?;
    assert_eq!(a.to_vec()?, [9, 9, 3, 9, 4, 2, 1]);
    Ok(())
}

#[test]
fn uses_that_may_meet_are_refused() -> Result<()> {
    let dev = Device::from_env()?;
    let to = UniqueIndices::from_slice(&dev, "to", &shuffled(600))?;
    let other = UniqueIndices::from_slice(&dev, "other", &(0..600_usize).collect::<Vec<_>>())?;
    let repeats = vector(&dev, "repeats", &[0_usize; 600])?;
    let mut a = Array::<usize, 1>::zeros(&dev, "data", [1300])?;
    let all = || 0..599_usize;
    assert_race(parallel_for!(dev, "in_place", all(), |i| a[to[i]] = a[i] + 1), &a, "second array");
    assert_race(parallel_for!(dev, "next", all(), |i| a[to[i]] = a[to[i + 1]] + 1), &a, "second array");
    assert_race(parallel_for!(dev, "two_lists", all(), |i| a[to[i]] = a[other[i]] + 1), &a, "second array");
    assert_race(parallel_for!(dev, "sum", all(), |i| a[to[i] + i] = 1), &a, "second array");
    assert_race(parallel_for!(dev, "half", all(), |i| a[to[i / 2]] = 1), &a, "second array");
    assert_race(parallel_for!(dev, "fixed", all(), |_| a[to[0]] = 1), &a, "second array");
    assert_race(parallel_for!(dev, "one_axis", [all(), 0..2], |[i, _]| a[to[i]] = 1), &a, "second array");
    assert_race(parallel_for!(dev, "loaded", all(), |i| a[to[repeats[i]]] = 1), &a, "`UniqueIndices`");
    assert_race(parallel_for!(dev, "cast", all(), |i| a[to[i] as u8] = 1), &a, "may wrap");
    Ok(())
}

#[test]
fn a_proof_for_one_list_does_not_excuse_a_larger_index() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<u8, 1>::zeros(&dev, "a", [4])?;
    let mut scatter = |indices: &[u64], count: usize| {
        let to = UniqueIndices::from_slice(&dev, "to", indices)?;
        parallel_for!(dev, "scatter", 0..count, |i| a[to[i]] = 1).and_then(|()| dev.fence())
    };
    scatter(&[3, 1], 2)?;
    assert_error(scatter(&[4, 1], 2), ErrorKind::OutOfBounds, &["index 4 ", "`a`"]);
    assert_error(scatter(&[u64::MAX, 1], 2), ErrorKind::OutOfBounds, &["index 18446744073709551615 "]);
    assert_error(scatter(&[3, 1], 3), ErrorKind::OutOfBounds, &["index 2 ", "`to`"]);
    assert_error(scatter(&[], 1), ErrorKind::OutOfBounds, &["index 0 ", "`to`"]);
    scatter(&[0, 9], 1)
}

#[test]
fn a_list_is_refused_at_its_first_repeat_or_negative_index() -> Result<()> {
    let dev = Device::from_env()?;
    let make = |values: &[i64]| UniqueIndices::from_slice(&dev, "halo", values);
    let refused = |values: &[i64], parts: &[&str]| assert_error(make(values), ErrorKind::InvalidIndices, parts);
    refused(&[5, 0, 5, 0], &["`halo`", "positions 0 and 2 both hold the index 5", "atomic()"]);
    refused(&[i64::MAX, 7, i64::MAX], &["positions 0 and 2", "9223372036854775807"]);
    refused(&[3, -1, 3], &["position 1 is -1"]);
    refused(&[3, 3, -1], &["positions 0 and 1"]);
    let mut values: Vec<_> = shuffled(70_001).into_iter().map(|at| at as i64).collect();
    values[70_000] = values[11];
    refused(&values, &["positions 11 and 70000"]);
    assert_eq!(make(&[1 << 60, 0])?.values().to_vec()?, [1 << 60, 0]);
    assert!(make(&[])?.is_empty());
    Ok(())
}

#[test]
fn lanes_scatter_into_scratch_only_through_unique_indices() -> Result<()> {
    let (dev, order) = (Device::from_env()?, shuffled(70));
    let (to, plain) = (UniqueIndices::from_slice(&dev, "to", &order)?, vector(&dev, "plain", &order)?);
    let mut a = Array::<usize, 2>::zeros(&dev, "a", [2, 70])?;
    let loaded = parallel_for!(dev, "plain", Teams::new(2), |team| {
        let mut work = team.scratch::<usize, 1>([70]);
        team.for_each(0..70, |k| work[plain[k]] = k);
    });
    assert_error(loaded, ErrorKind::Race, &["team scratch", "`UniqueIndices`", "`single`"]);
    parallel_for!(dev, "unique", Teams::new(2), |team| {
        let mut work = team.scratch::<usize, 1>([70]);
        team.for_each(0..70, |k| work[to[k]] = k + team.index());
        team.for_each(0..70, |k| a[[team.index(), k]] = work[to.values()[k]]);
    })?;
    assert_same(&a.to_vec()?, (0..70).chain(1..71));
    Ok(())
}

#[test]
fn a_cell_owns_the_particles_that_its_list_names() -> Result<()> {
    let (dev, sorted) = (Device::from_env()?, shuffled(40));
    let order = UniqueIndices::from_slice(&dev, "order", &sorted)?;
    let cells = Offsets::from_slice(&dev, "cells", &[0_u32, 7, 7, 30, 40])?;
    let mut data = Array::<usize, 1>::zeros(&dev, "data", [40])?;
    let overlapping = parallel_for!(dev, "overlapping", 0..cells.rows(), |cell| {
        for k in cells.row(cell) {
            data[order[k]] = data[order[k + 1]];
        }
    });
    assert_race(overlapping, &data, "");
    parallel_for!(dev, "cells", 0..cells.rows(), |cell| {
        for k in cells.row(cell) {
            data[order[k]] += cell;
        }
    })?;
    parallel_for!(dev, "teams", Teams::new(cells.rows()), |team| {
        team.for_each(cells.row(team.index()), |k| data[order[k]] += 10 * k as usize);
    })?;
    let (found, cell_of) = (data.to_vec()?, |k| [7, 7, 30].iter().filter(|start| k >= **start).count());
    assert_same(&sorted.iter().map(|at| found[*at]).collect::<Vec<_>>(), (0..40).map(|k| 10 * k + cell_of(k)));
    Ok(())
}
