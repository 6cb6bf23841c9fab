//! Reproducible mode, against plain serial Rust, bit for bit.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, noise, vector};

#[portable]
fn arithmetic<T: Real>(a: T, b: T, c: T) -> [T; 7] {
    [a * b + c, c - a * b, a * c - b * c, a / b, a / T::from_f64(3.0), b.recip(), a.abs().sqrt()]
}

fn check_arithmetic<T: Real>(dev: &Device, values: &[T], bits: impl Fn(T) -> u64) -> Result<()> {
    let (a, n) = (vector(dev, "a", values)?, values.len() - 2);
    let mut out = Array::<[T; 7], 1>::zeros(dev, "out", [n])?;
    parallel_for!(dev, "arithmetic", 0..n, |i| out[i] = arithmetic(a[i], a[i + 1], a[i + 2]))?;
    let exactly = |results: [T; 7]| results.map(|result| (!result.is_nan()).then(|| bits(result)));
    let found: Vec<_> = out.to_vec()?.into_iter().map(exactly).collect();
    assert_same(&found, values.windows(3).map(|abc| exactly(arithmetic(abc[0], abc[1], abc[2]))));
    Ok(())
}

#[test]
fn arithmetic_is_rounded_as_on_the_host_down_to_subnormals() -> Result<()> {
    let dev = Device::from_env()?.reproducible();
    // Numbers of one size show fusing. The others overflow, or are subnormal, or have subnormal products.
    let scaled = |scales: [f64; 4]| {
        let near_one = || noise(3000, 1 << 40).map(|value| value as f64 / 3e11 - 1.7);
        scales.into_iter().flat_map(move |scale| near_one().map(move |value| value * scale))
    };
    let special = [0.0, -0.0, 1.0, f64::INFINITY, -0.0, 0.0, 0.0];
    let singles = scaled([1.0, 1e-20, 1e-40, 1e19]).chain(special).map(|value| value as f32);
    let any_single = noise(9000, 1 << 32).map(|bits| f32::from_bits(bits as u32));
    check_arithmetic(&dev, &singles.chain(any_single).collect::<Vec<_>>(), |value| value.to_bits().into())?;
    check_arithmetic(&dev, &scaled([1.0, 1e-158, 1e-312, 1e154]).chain(special).collect::<Vec<_>>(), f64::to_bits)
}

#[test]
fn the_mode_belongs_to_a_handle_and_to_the_arrays_made_with_it() -> Result<()> {
    let dev = Device::from_env()?;
    let (was, exact) = (dev.is_reproducible(), dev.reproducible());
    assert!(exact.is_reproducible() && vector(&exact, "a", &[1])?.device().is_reproducible());
    assert_eq!(dev.is_reproducible(), was);
    Ok(())
}

#[test]
fn only_atomic_sums_of_floats_are_refused() -> Result<()> {
    let dev = Device::from_env()?.reproducible();
    let (mut heat, mut counts) = (vector(&dev, "heat", &[1.0_f64])?, vector(&dev, "counts", &[0_i64])?);
    let mut drain = vector(&dev, "drain", &[1.0_f32])?;
    let (cells, bins, sink) = (heat.atomic(), counts.atomic(), drain.atomic());
    let added = parallel_for!(dev, "deposit", 0..9, |_| {
        bins[0].fetch_add(1);
        cells[0].fetch_add(0.1);
    });
    assert_error(added, ErrorKind::Unsupported, &["`deposit`", "`heat`", "reproducible.rs:", "parallel_reduce!"]);
    let taken = parallel_reduce!(dev, "take", 0..0, Max, |_| sink[0].fetch_sub(0.1));
    assert_error(taken, ErrorKind::Unsupported, &["`take`", "`drain`"]);
    parallel_for!(dev, "tally", 0..9, |i| {
        bins[0].fetch_add(1);
        cells[0].fetch_max(i as f64);
    })?;
    assert_eq!((counts.get([0])?, heat.get([0])?), (9, 8.0));
    Ok(())
}
