//! Prefix scans.

use parloom::Result;
use parloom::prelude::*;

use crate::{SIZES, assert_same, noise, vector};

fn prefixes<T: Copy>(values: impl IntoIterator<Item = T>, mut total: T, add: impl Fn(T, T) -> T) -> (Vec<T>, T) {
    let before = values.into_iter().map(|value| {
        let next = add(total, value);
        std::mem::replace(&mut total, next)
    });
    (before.collect(), total)
}

fn scan_in_place(dev: &Device, n: usize) -> Result<()> {
    let values: Vec<u32> = noise(n, 1 << 32).map(|value| value as u32).collect();
    let mut a = vector(dev, "a", &values)?;
    let total = parallel_scan!(dev, "in_place", 0..n, Sum, |i| a[i], |i, before, _| a[i] = before)?;
    let (expected, sum) = prefixes(values, 0, u32::wrapping_add);
    assert_same(&a.to_vec()?, expected);
    assert_eq!(total, sum);
    Ok(())
}

#[test]
fn a_scan_runs_in_place_at_any_length() -> Result<()> {
    let dev = Device::from_env()?;
    SIZES.into_iter().chain([200_003, 2048, 0, 4096]).try_for_each(|n| scan_in_place(&dev, n))
}

#[test]
fn large_scan_carries_across_thousands_of_tiles() -> Result<()> {
    scan_in_place(&Device::from_env()?, 5_000_011)
}

#[test]
fn the_accumulator_has_the_type_of_the_value() -> Result<()> {
    let dev = Device::from_env()?;
    let ones = vector(&dev, "ones", &[1_i8; 300])?;
    let mut out = Array::<(i32, i8), 1>::zeros(&dev, "out", [300])?;
    let space = 0..300_usize;
    let total =
        parallel_scan!(dev, "ones", space, (Sum, Sum), |i| (ones[i] as i32, ones[i]), |i, sums, _| out[i] = sums)?;
    assert_same(&out.to_vec()?, (0..300).map(|i| (i, i as i8)));
    assert_eq!(total, (300, 44));
    Ok(())
}

#[test]
fn tuples_and_locations_are_scanned_together() -> Result<()> {
    let dev = Device::from_env()?;
    for n in [1, 33, 4097, 200_003] {
        let values: Vec<i64> = noise(n, 1000).zip(0..).map(|(value, i)| value - i / 64).collect();
        let a = vector(&dev, "a", &values)?;
        let mut out = Array::<(i64, i64, i64, i64), 1>::zeros(&dev, "out", [n])?;
        let total = parallel_scan!(
            dev,
            "running",
            5..n as i64 + 5,
            (Sum, Max, MinLoc),
            |i| (a[i - 5], a[i - 5], a[i - 5]),
            |i, (sum, most, least), (own, _, _)| {
                let (low, at) = match least {
                    Some((low, at)) => (low, at),
                    None => (i64::MAX, -1),
                };
                out[i - 5] = (sum + own, most, low, at);
            }
        )?;
        let (mut sum, mut most, mut least) = (0, i64::MIN, (i64::MAX, -1));
        let expected = values.iter().zip(5..).map(|(&value, i)| {
            let item = (sum + value, most, least.0, least.1);
            (sum, most, least) = (sum + value, most.max(value), least.min((value, i)));
            item
        });
        assert_same(&out.to_vec()?, expected);
        assert_eq!(total, (sum, most, Some(least)));
    }
    Ok(())
}

#[test]
fn a_box_is_scanned_in_row_major_order_with_each_closure_run_once() -> Result<()> {
    let dev = Device::from_env()?;
    let (n, m) = (131_usize, 67);
    let mut out = Array::<usize, 2>::zeros(&dev, "out", [n, m])?;
    let total = parallel_scan!(
        dev,
        "number",
        [0..n, 0..m],
        Sum,
        |[i, j]| {
            out[[i, j]] += 1;
            2_usize
        },
        |[i, j], before, _| out[[i, j]] += before
    )?;
    assert_same(&out.to_vec()?, (0..n * m).map(|k| 2 * k + 1));
    assert_eq!(total, 2 * n * m);
    Ok(())
}

#[test]
fn a_float_scan_gives_the_same_bits_every_time() -> Result<()> {
    let dev = Device::from_env()?;
    let values: Vec<f64> = noise(300_007, 1 << 30).map(|value| value as f64 / 7.0).collect();
    let a = vector(&dev, "a", &values)?;
    let scan = || -> Result<_> {
        let mut out = Array::<f64, 1>::zeros(&dev, "out", [a.len()])?;
        let total = parallel_scan!(dev, "floats", 0..a.len(), Sum, |i| a[i], |i, before, _| out[i] = before)?;
        Ok((out.to_vec()?, total))
    };
    let ((first, total), (expected, _)) = (scan()?, prefixes(values, 0.0, |a, b| a + b));
    assert!(first.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= 1e-11 * expected));
    for _ in 0..5 {
        let (again, total_again) = scan()?;
        assert_same(&first, again);
        assert_eq!(total_again, total);
    }
    Ok(())
}
