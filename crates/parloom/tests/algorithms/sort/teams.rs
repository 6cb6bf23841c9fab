//! Sorts within a team.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use super::{SPREADS, words};
use crate::inputs::{assert_error, assert_same, vector};

#[test]
fn each_team_sorts_its_row_of_a_sparse_matrix() -> Result<()> {
    let dev = Device::from_env()?;
    let mut ends = vec![0_u32];
    (0..20).chain([31, 64, 65, 700]).for_each(|len| ends.push(ends[ends.len() - 1] + len));
    let offsets = Offsets::from_slice(&dev, "offsets", &ends)?;
    for spread in SPREADS {
        let mut expected: Vec<_> = words(offsets.end(), spread).into_iter().map(|word| word as i32).collect();
        let mut columns = vector(&dev, "columns", &expected)?;
        let halves = |columns: &[i32]| columns.iter().map(|column| f64::from(*column) / 2.0).collect::<Vec<_>>();
        let mut values = vector(&dev, "values", &halves(&expected))?;
        parallel_for!(dev, "rows", Teams::new(offsets.rows()), |team| {
            team.sort_unstable_by_key(&mut columns, &mut values, offsets.row(team.index()));
        })?;
        ends.windows(2).for_each(|row| expected[row[0] as usize..row[1] as usize].sort_unstable());
        assert_same(values.to_vec()?, halves(&expected));
        assert_same(columns.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn teams_sort_scratch_and_rows_and_lose_nothing_to_a_bad_comparison() -> Result<()> {
    let (dev, rows, len) = (Device::from_env()?, 5, 300_usize);
    let mut bits: Vec<_> = words(rows * len, SPREADS[0]).into_iter().map(|word| word as u32).collect();
    let mut table = Array::from_slice(&dev, "table", [rows, len], &bits)?;
    parallel_for!(dev, "shuffle_and_sort", Teams::new(rows).size(32), |team| {
        let (mut row, mut work) = (table.row_mut(team.index()), team.unfilled_scratch::<f32, 1>([len]));
        team.sort_unstable_by(&mut row, 0..len, |a, b| (a ^ b >> 3) % 2 == 0);
        team.for_each(0..len, |i| work[i] = f32::from_bits(row[i]));
        team.sort_unstable(&mut work, 0..len);
        team.for_each(0..len, |i| row[i] = work[i].to_bits());
    })?;
    bits.chunks_mut(len).for_each(|row| row.sort_by(|a, b| f32::from_bits(*a).total_cmp(&f32::from_bits(*b))));
    assert_same(table.to_vec()?, bits);
    Ok(())
}

#[test]
fn vector_lanes_sort_within_a_threads_iteration() -> Result<()> {
    let (dev, len) = (Device::from_env()?, 21_usize);
    let mut bytes: Vec<_> = words(2 * 9 * len, SPREADS[0]).into_iter().map(|word| word as i8).collect();
    let mut cube = Array::from_slice(&dev, "cube", [2, 9, len], &bytes)?;
    parallel_for!(dev, "nested", Teams::new(2), |team| {
        let mut plane: ViewMut<i8, 2> = cube.row_mut(team.index());
        team.for_each(0..9, |row| team.sort_unstable(&mut plane.row_mut(row), 1..len));
    })?;
    bytes.chunks_mut(len).for_each(|row| row[1..].sort_unstable());
    assert_same(cube.to_vec()?, bytes);
    Ok(())
}

#[test]
fn teams_keep_to_their_own_ranges() -> Result<()> {
    let dev = Device::from_env()?;
    let mut keys = vector(&dev, "keys", &[4, 3, 2, 1, 0_u8])?;
    let mut sort = |pitch: usize, len: usize| {
        parallel_for!(dev, "ranges", Teams::new(2), |team| {
            team.sort_unstable(&mut keys, team.index() * pitch..team.index() * pitch + len);
        })?;
        dev.fence()
    };
    assert_error(sort(2, 3), ErrorKind::Race, "`keys`");
    sort(2, 2)?;
    assert_error(sort(4, 2), ErrorKind::KernelPanic, "cannot sort 4..6 of 5");
    assert_eq!(keys.to_vec()?, [3, 4, 1, 2, 0]);
    Ok(())
}
