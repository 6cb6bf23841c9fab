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
