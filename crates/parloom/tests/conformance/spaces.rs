//! Ranges and boxes.

use std::ops::Range;

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{SIZES, assert_error, assert_same};

#[test]
fn a_range_visits_its_indices_once_and_no_others() -> Result<()> {
    let dev = Device::from_env()?;
    for (start, n) in SIZES.into_iter().flat_map(|n| [(0, n), (3, n)]) {
        let mut a = Array::<usize, 1>::zeros(&dev, "a", [n + 9])?;
        parallel_for!(dev, "mark", start..start + n, |i| a[i] += i + 1)?;
        assert_same(&a.to_vec()?, (0..n + 9).map(|i| if (start..start + n).contains(&i) { i + 1 } else { 0 }));
    }
    Ok(())
}

#[test]
fn a_box_may_be_reversed_or_start_below_zero() -> Result<()> {
    let dev = Device::from_env()?;
    let range = |start: i32, end| Range { start, end };
    for [rows, columns] in [[range(9, 4), 0..3], [0..3, range(9, 4)], [-4..3, 0..1], [-40..-7, -5..60], [5..6, 1..300]]
    {
        let space = [rows.clone(), columns.clone()];
        let found = parallel_reduce!(dev, "visit", space, (Sum, Sum), |[i, j]| (1_usize, i + 1000 * j))?;
        let sum = rows.clone().flat_map(|i| columns.clone().map(move |j| i + 1000 * j)).sum();
        assert_eq!(found, (rows.len() * columns.len(), sum));
    }
    Ok(())
}

#[test]
fn a_range_may_reach_the_ends_of_its_type() -> Result<()> {
    let dev = Device::from_env()?;
    let bytes = parallel_reduce!(dev, "i8", i8::MIN..=i8::MAX, (Sum, Min, Max), |i| (i as i32, i, i))?;
    assert_eq!(bytes, (-128, -128, 127));
    let top = parallel_reduce!(dev, "u64", u64::MAX - 99..=u64::MAX, (Sum, Max), |i| (u64::MAX - i, i))?;
    assert_eq!(top, (4950, u64::MAX));
    let top = parallel_reduce!(dev, "u32", u32::MAX - 4999..=u32::MAX, (Sum, Min), |i| (1, i))?;
    assert_eq!(top, (5000, u32::MAX - 4999));
    Ok(())
}

#[test]
fn an_axis_may_be_longer_than_a_grid() -> Result<()> {
    let dev = Device::from_env()?;
    for [n, m] in [[3, 200_003], [200_003, 3]] {
        let mut bytes = Array::<u8, 2>::zeros(&dev, "bytes", [n, m])?;
        parallel_for!(dev, "add", [0..n, 0..m], |[i, j]| bytes[[i, j]] += 1)?;
        assert_same(&bytes.to_vec()?, vec![1; n * m]);
    }
    for [n, m, l] in [[70_001, 1, 2], [1, 70_001, 3], [2, 2, 70_001]] {
        let mut bytes = Array::<u8, 3>::zeros(&dev, "bytes", [n, m, l])?;
        parallel_for!(dev, "add", [0..n, 0..m, 0..l], |[i, j, k]| bytes[[i, j, k]] += 1)?;
        assert_same(&bytes.to_vec()?, vec![1; n * m * l]);
    }
    Ok(())
}

#[test]
fn a_space_too_large_to_count_is_refused() -> Result<()> {
    let dev = Device::from_env()?;
    assert_error(parallel_for!(dev, "vast", [0..u64::MAX, 0..u64::MAX], |_| ()), ErrorKind::TooLarge, &["vast"]);
    Ok(())
}

#[test]
#[ignore = "runs over four billion iterations"]
fn large_range_is_counted_beyond_32_bits() -> Result<()> {
    let dev = Device::from_env()?;
    let found = parallel_reduce!(dev, "count", 0..(1_u64 << 32) + 5, (Sum, Sum), |i| (1_u64, i))?;
    assert_eq!(found, (4_294_967_301, 9_223_372_056_182_128_650));
    Ok(())
}

/// The indices that a launch visits, in the order of a scan.
macro_rules! visited {
    ($dev:expr, $space:expr, $index:ty) => {{
        let count = parallel_reduce!($dev, "count", $space, Sum, |_| 1_usize)?;
        let mut found = Array::<$index, 1>::zeros(&$dev, "found", [count])?;
        // SAFETY: a scan of ones gives each iteration a number of its own.
        let mut slots = unsafe { found.assume_disjoint() };
        parallel_scan!($dev, "list", $space, Sum, |_| 1_usize, |index, before, _| slots[before] = index)?;
        found.to_vec()?
    }};
}

#[test]
fn a_stepped_range_visits_what_the_iterator_yields() -> Result<()> {
    let dev = Device::from_env()?;
    for (start, end, step) in [(2, 16, 4), (2, 14, 4), (-9, 9, 1), (5, 5, 2), (9, 4, 3), (0, 1, 9), (-7, 70_000, 3)] {
        let up = (start..end).step_by(step);
        assert_same(&visited!(dev, up.clone(), i32), up);
        let down = (start + 1..=end).rev().step_by(step);
        assert_same(&visited!(dev, down.clone(), i32), down);
    }
    assert_eq!(visited!(dev, (2..16_usize).step_by(4), usize), [2, 6, 10, 14]);
    assert_eq!(visited!(dev, (3..=11_usize).rev().step_by(4), usize), [11, 7, 3]);
    assert_eq!(visited!(dev, (2..16_u32).step_by(4).rev(), u32), [14, 10, 6, 2]);
    assert_eq!(visited!(dev, (-2..2_i64).rev(), i64), [1, 0, -1, -2]);
    Ok(())
}

#[test]
fn a_step_may_be_wider_than_half_its_type() -> Result<()> {
    let dev = Device::from_env()?;
    assert_eq!(visited!(dev, (i8::MIN..=i8::MAX).step_by(255), i8), [-128, 127]);
    assert_eq!(visited!(dev, (i32::MIN..=i32::MAX).rev().step_by(3 << 30), i32), [i32::MAX, -(1 << 30) - 1]);
    for step in [usize::MAX, usize::MAX / 3, 1 << 62] {
        let whole = (i64::MIN..=i64::MAX).step_by(step);
        assert_same(&visited!(dev, whole.clone(), i64), whole);
    }
    assert_error(parallel_for!(dev, "vast", (0..=u64::MAX).step_by(2), |_| ()), ErrorKind::TooLarge, &["vast"]);
    Ok(())
}

#[test]
fn a_box_may_have_stepped_axes() -> Result<()> {
    let dev = Device::from_env()?;
    for [rows, columns] in [[(1, 8, 2), (-3, 9, 5)], [(0, 70, 1), (0, 999, 3)], [(4, 4, 2), (0, 9, 2)]] {
        let space = [rows, columns].map(|(start, end, step)| (start..end).rev().step_by(step));
        let points = space[0].clone().flat_map(|i| space[1].clone().map(move |j| [i, j]));
        assert_same(&visited!(dev, space.clone(), [i32; 2]), points);
    }
    Ok(())
}

#[test]
fn a_checkerboard_visits_the_points_of_its_colour_in_order() -> Result<()> {
    let dev = Device::from_env()?;
    let axes = [0..0, -3..-2, 1..3, -1..2, 4..8];
    let boxes = (0..125).map(|n| [n / 25, n / 5 % 5, n % 5].map(|pick| axes[pick].clone()));
    for (parity, axes) in boxes.chain([[0..31, 1..42, 0..63]]).flat_map(|axes| [(2, axes.clone()), (1, axes)]) {
        let [x, y, z] = &axes;
        let all = x.clone().flat_map(|i| y.clone().flat_map(move |j| z.clone().map(move |k| [i, j, k])));
        let colour = all.filter(|point: &[i32; 3]| (point.iter().sum::<i32>() - parity as i32) % 2 == 0);
        assert_same(&visited!(dev, Checkerboard::new(axes.clone(), parity), [i32; 3]), colour);
    }
    assert_same(&visited!(dev, Checkerboard::new([0..=u8::MAX], 1), [u8; 1]), (0..128).map(|i| [2 * i + 1]));
    let vast = Checkerboard::new([0..u64::MAX, 0..u64::MAX], 0);
    assert_error(parallel_for!(dev, "vast", vast, |_| ()), ErrorKind::TooLarge, &["vast"]);
    Ok(())
}

#[test]
fn the_place_of_a_minimum_is_an_index_of_the_space() -> Result<()> {
    let dev = Device::from_env()?;
    let last = parallel_reduce!(dev, "ties", (0..100).rev().step_by(3), MinLoc, |i| i % 7)?;
    assert_eq!(last, Some((0, 84)));
    let mut earlier = Array::<[i32; 2], 2>::zeros(&dev, "earlier", [3, 3])?;
    let board = Checkerboard::new([0..3, 0..3], 1);
    let least = parallel_scan!(dev, "best", board, MinLoc, |[i, j]| (i - 1) * (i - 1) - j, |index, before, _| {
        earlier[index] = if let Some((_, place)) = before { place } else { [-1, -1] };
    })?;
    assert_eq!(least, Some((-2, [1, 2])));
    let odd_points: Vec<_> = earlier.to_vec()?.into_iter().skip(1).step_by(2).collect();
    assert_eq!(odd_points, [[-1, -1], [0, 1], [0, 1], [1, 2]]);
    Ok(())
}
