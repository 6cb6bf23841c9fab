//! Rows of offsets.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use super::{assert_race, shuffled};
use crate::{SIZES, assert_error, assert_same, noise, vector};

/// Offsets from 2 for rows of up to `longest` entries, some empty, and the row of each entry plus one.
fn ragged(rows: usize, longest: u64) -> (Vec<u32>, Vec<usize>) {
    let (mut offsets, mut owners) = (vec![2], vec![0, 0]);
    for (row, len) in noise(rows, longest + 1).enumerate() {
        owners.extend(std::iter::repeat_n(row + 1, len as usize));
        offsets.push(owners.len() as u32);
    }
    (offsets, owners)
}

#[test]
fn an_iteration_owns_the_entries_of_its_row() -> Result<()> {
    let dev = Device::from_env()?;
    for rows in SIZES {
        let (values, owners) = ragged(rows, 5);
        let offsets = Offsets::from_slice(&dev, "offsets", &values)?;
        assert_eq!((offsets.rows(), offsets.end(), offsets.values().to_vec()?), (rows, owners.len(), values));
        let mut a = Array::<usize, 1>::zeros(&dev, "a", [offsets.end()])?;
        parallel_for!(dev, "spellings", 0..rows, |i| {
            for k in offsets.row(i) {
                a[k] += i + 1;
            }
            for k in offsets[i] as usize..offsets[i + 1] as usize {
                a[k] = a[k] * 3 + offsets.rows();
            }
            for j in 0..offsets[i + 1] - offsets[i] {
                a[offsets[i + 1] - 1 - j] -= rows;
            }
        })?;
        assert_same(&a.to_vec()?, owners.iter().map(|owner| 3 * owner));
    }
    Ok(())
}

#[test]
fn a_team_shares_out_the_entries_of_its_row() -> Result<()> {
    let dev = Device::from_env()?;
    let (values, owners) = ragged(37, 300);
    let offsets = Offsets::from_slice(&dev, "offsets", &values)?;
    let mut a = vector(&dev, "a", &owners)?;
    parallel_for!(dev, "share", Teams::new(offsets.rows()), |team| {
        let row = team.index();
        let sum = team.reduce(offsets.row(row), Sum, |k| a[k]);
        team.for_each(0..offsets[row + 1] - offsets[row], |j| a[offsets[row] + j] += sum);
        team.for_each(offsets.row(row), |k| a[k] *= 2);
    })?;
    let len_of = |owner: usize| if owner == 0 { 0 } else { (values[owner] - values[owner - 1]) as usize };
    assert_same(&a.to_vec()?, owners.iter().map(|&owner| 2 * owner * (1 + len_of(owner))));
    Ok(())
}

#[portable]
fn mark(a: &mut ViewMut<usize, 1>, offsets: OffsetsView<u32>, row: usize) {
    for k in offsets.row(row) {
        for part in 0..3 {
            a[3 * k + part] = row + 1;
        }
    }
}

#[test]
fn rows_may_be_permuted_blocked_and_written_by_a_helper() -> Result<()> {
    let dev = Device::from_env()?;
    let (values, owners) = ragged(1000, 4);
    let offsets = Offsets::from_slice(&dev, "offsets", &values)?;
    let order = UniqueIndices::from_slice(&dev, "order", &shuffled(1000))?;
    let mut a = Array::<usize, 1>::zeros(&dev, "a", [3 * offsets.end()])?;
    parallel_for!(dev, "blocks", 0..1000_usize, |i| mark(&mut a, offsets.view(), order[i]))?;
    assert_same(&a.to_vec()?, owners.iter().flat_map(|owner| [*owner; 3]));

    let mut b = Array::<usize, 2>::zeros(&dev, "b", [2, offsets.end()])?;
    parallel_for!(dev, "four_rows", [0..2, 0..250_usize], |[copy, i]| {
        for k in offsets[4 * i]..offsets[4 * i + 4] {
            b[[copy, k]] = i + 1;
        }
    })?;
    assert_same(&b.to_vec()?, owners.iter().chain(&owners).map(|owner| owner.div_ceil(4)));
    Ok(())
}

#[test]
fn a_cursor_is_owned_while_a_test_keeps_it_in_its_row() -> Result<()> {
    let dev = Device::from_env()?;
    let wanted = |i: usize| (1..7).filter(move |divisor| i.is_multiple_of(*divisor));
    let mut counts = vector(&dev, "counts", &(0..=500).map(|i| wanted(i).count() as i64).collect::<Vec<_>>())?;
    parallel_scan!(dev, "count", 0..=500_usize, Sum, |i| counts[i], |i, before, _| counts[i] = before)?;
    let offsets = Offsets::from_view(counts.view())?;
    counts.fill(-1)?;
    let mut divisors = Array::<usize, 1>::zeros(&dev, "divisors", [offsets.end()])?;
    parallel_for!(dev, "fill", 0..500_usize, |i| {
        let mut next = offsets[i];
        for divisor in 1..7 {
            let k = next;
            if i % divisor == 0 && offsets[i] <= k && k < offsets[i + 1] {
                divisors[k] = divisor;
                next += 1;
            }
        }
    })?;
    assert_same(&divisors.to_vec()?, (0..500).flat_map(wanted));
    Ok(())
}

#[test]
fn an_access_that_may_leave_its_row_is_refused() -> Result<()> {
    let dev = Device::from_env()?;
    let offsets = Offsets::from_slice(&dev, "offsets", &[0_usize, 2, 2, 5, 6])?;
    let other = Offsets::from_slice(&dev, "other", &[0_usize, 1, 4, 5, 6])?;
    let plain = offsets.values();
    let mut a = Array::<usize, 1>::zeros(&dev, "data", [8])?;
    macro_rules! refused {
        ($remedy:literal, $space:expr, |$i:pat_param, $k:ident| $entries:expr => $body:expr) => {
            assert_race(
                parallel_for!(dev, "rows", $space, |$i| for $k in $entries {
                    $body
                }),
                &a,
                $remedy,
            )
        };
    }
    refused!("second array", 0..4_usize, |i, k| offsets[i]..=offsets[i + 1] => a[k] = 1);
    refused!("second array", 0..3_usize, |i, k| offsets[i]..offsets[i + 2] => a[k] = 1);
    refused!("second array", 0..4_usize, |i, k| offsets[i]..other[i + 1] => a[k] = 1);
    refused!("second array", 0..4_usize, |i, k| offsets.row(i) => a[k] = a[k + 1] + 1);
    refused!("second array", 0..4_usize, |i, k| offsets.row(i / 2) => a[k] = 1);
    refused!("second array", [0..4_usize, 0..2], |[i, _], k| offsets.row(i) => a[k] = 1);
    refused!("second array", 0..4_usize, |i, k| 0..1 => a[offsets[i] + k] = 1);
    refused!("`Offsets`", 0..4_usize, |i, k| plain[i]..plain[i + 1] => a[k] = 1);
    let lanes = parallel_for!(dev, "lanes", Teams::new(4), |team| {
        team.for_each(0..2, |_| {
            for k in offsets.row(team.index()) {
                a[k] += 1;
            }
        });
    });
    assert_race(lanes, &a, "second array");
    Ok(())
}

#[test]
fn bad_rows_and_short_arrays_are_out_of_bounds() -> Result<()> {
    let dev = Device::from_env()?;
    let offsets = Offsets::from_slice(&dev, "offsets", &[0_i16, 2, 5])?;
    for (len, rows, parts) in [
        (5, 0..3, ["index 2 ", "`offsets`", "extent is 2"]),
        (5, -1..2, ["index -1 ", "`offsets`", "extent is 2"]),
        (4, 0..2, ["index 4 ", "`a`", "extent is 4"]),
    ] {
        let mut a = Array::<u8, 1>::zeros(&dev, "a", [len])?;
        let launch = parallel_for!(dev, "fill", rows, |i| for k in offsets.row(i) {
            a[k] = 1;
        });
        assert_error(launch.and_then(|()| dev.fence()), ErrorKind::OutOfBounds, &parts);
    }
    Ok(())
}

#[test]
fn offsets_that_fall_are_refused_at_the_first_fall() -> Result<()> {
    let dev = Device::from_env()?;
    let make = |values: &[i64]| Offsets::from_slice(&dev, "rows", values);
    assert_error(make(&[]), ErrorKind::InvalidIndices, &["`rows`", "no offsets", "[0]"]);
    assert_error(make(&[-1, 4]), ErrorKind::InvalidIndices, &["position 0 is -1", "0 or above"]);
    let mut values: Vec<_> = (0..70_000).collect();
    (values[69_999], values[5000]) = (0, -7);
    assert_error(make(&values), ErrorKind::InvalidIndices, &["from 4999 at position 4999 to -7 at position 5000"]);

    let columns = Array::from_slice(&dev, "columns", [3, 2], &[0, 200, 9, 250, 9, 44_u8])?;
    assert_eq!(Offsets::from_view(columns.slice((.., 0)))?.values().to_vec()?, [0, 9, 9]);
    let wrapped = Offsets::from_view(columns.slice((.., 1)));
    assert_error(wrapped, ErrorKind::InvalidIndices, &["`columns`", "250", "44", "a type that holds it"]);
    assert_error(Offsets::from_view(columns.slice((.., 2))), ErrorKind::OutOfBounds, &["`columns`"]);
    Ok(())
}
