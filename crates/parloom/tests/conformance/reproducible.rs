//! Reproducible mode, against plain serial Rust, bit for bit.

use std::ops::Add;

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, noise, rough, vector};

// The order that the manual states, written apart from the library's.

fn pairwise<T: Real>(values: &[T]) -> T {
    match values {
        [] => -T::ZERO,
        [only] => *only,
        _ => {
            let (left, right) = values.split_at(values.len().next_power_of_two() / 2);
            pairwise(left) + pairwise(right)
        }
    }
}

fn in_tiles<T: Real>(values: &[T], tile_len: usize) -> T {
    let lane = |tile: &[T], lane| tile.iter().copied().skip(lane).step_by(64).fold(-T::ZERO, Add::add);
    let lanes = values.chunks(tile_len.max(1)).flat_map(|tile| (0..64).map(move |number| lane(tile, number)));
    pairwise(&lanes.collect::<Vec<_>>())
}

fn model_sum<T: Real>(values: &[T]) -> T {
    let depth = match values.len() {
        len @ ..0x10_0000 => len.div_ceil(1 << 16),
        ..0x40_0000 => 16,
        len => len.div_ceil(1 << 18),
    };
    in_tiles(values, 64 * depth)
}

/// Every prefix, and then the total.
fn model_scan<T: Real>(values: &[T]) -> Vec<T> {
    let mut prefixes = vec![-T::ZERO];
    for position in 1..values.len() {
        let last_run = position & (position - 1);
        prefixes.push(prefixes[last_run] + pairwise(&values[last_run..position]));
    }
    prefixes.extend(values.last().map(|last| prefixes[values.len() - 1] + *last));
    prefixes
}

fn singles(values: &[f64]) -> Vec<f32> {
    values.iter().map(|value| *value as f32).collect()
}

/// The device under test, and several thread counts.
fn devices() -> Result<Vec<Device>> {
    let others = ["threads:2", "threads:3", "threads:7"].map(Device::open);
    [Device::from_env()].into_iter().chain(others).map(|dev| Ok(dev?.reproducible())).collect()
}

/// On both sides of a tile's lanes, a block, a scan's tiles, and the size at which a lane first has two values.
const LENS: [usize; 16] = [0, 1, 2, 3, 63, 65, 511, 513, 2048, 2049, 8192, 8193, 24_577, 65_536, 65_537, 200_003];

const BOXES: [[usize; 3]; 6] = [[1, 1, 1], [3, 0, 5], [7, 11, 3], [5, 3, 67], [4099, 2, 1], [29, 71, 131]];

/// Heavy enough for other schedules than a plain load's, and for a few iterations to be shared among threads.
#[portable]
fn worked(mut value: f64, steps: u32) -> f64 {
    for _ in 0..steps {
        value = 0.999 * value + 1e-3;
    }
    value
}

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

fn check_dots(lens: &[usize]) -> Result<()> {
    for &n in lens {
        let values = rough(n + 1);
        let expected = model_sum(&values.windows(2).map(|pair| pair[0] * pair[1]).collect::<Vec<_>>());
        for dev in devices()? {
            let a = vector(&dev, "a", &values)?;
            let dot = parallel_reduce!(dev, "dot", 1..=n, Sum, |i| a[i - 1] * a[i])?;
            assert_eq!(dot.to_bits(), expected.to_bits(), "{n} on {dev}");
        }
    }
    Ok(())
}

#[test]
fn a_sum_over_a_range_has_one_order() -> Result<()> {
    check_dots(&LENS)
}

#[test]
fn large_sum_has_one_order() -> Result<()> {
    check_dots(&[1_000_003, 1 << 22, 4_500_007])
}

#[test]
fn sums_in_a_tuple_over_a_box_have_the_same_order() -> Result<()> {
    for ([n, m, l], steps) in BOXES.map(|shape| (shape, 2)).into_iter().chain([([3, 5, 7], 4000), ([1, 1, 9], 9000)]) {
        let values = rough(n * m * l);
        let terms: Vec<_> = values.iter().map(|value| worked(*value, steps)).collect();
        let expected = (model_sum(&singles(&terms)).to_bits(), n * m * l, model_sum(&terms).to_bits());
        for dev in devices()? {
            let a = Array::from_slice(&dev, "a", [n, m, l], &values)?;
            let (single, count, double) =
                parallel_reduce!(dev, "box", [0..n, 2..m + 2, 0..l], (Sum, Sum, Sum), |[i, j, k]| {
                    let term = worked(a[[i, j - 2, k]], steps);
                    (term as f32, 1_usize, term)
                })?;
            assert_eq!((single.to_bits(), count, double.to_bits()), expected, "{:?} on {dev}", [n, m, l]);
        }
    }
    Ok(())
}

#[test]
fn a_sparse_space_is_summed_in_the_order_of_its_visits() -> Result<()> {
    let (n, m) = (37_usize, 2001_usize);
    let values = rough(n * m);
    let stepped: Vec<_> = values.iter().copied().rev().step_by(3).collect();
    let odd: Vec<_> = (0..n * m).filter(|at| (at / m + at % m) % 2 == 1).map(|at| values[at]).collect();
    for dev in devices()? {
        let a = vector(&dev, "a", &values)?;
        let down = parallel_reduce!(dev, "down", (0..n * m).rev().step_by(3), Sum, |i| a[i])?;
        let board = parallel_reduce!(dev, "board", Checkerboard::new([0..n, 0..m], 1), Sum, |[i, j]| a[i * m + j])?;
        assert_eq!([down, board].map(f64::to_bits), [&stepped, &odd].map(|terms| model_sum(terms).to_bits()), "{dev}");
    }
    Ok(())
}

#[test]
fn a_sum_keeps_its_order_beside_tokens_and_gathered_atomics() -> Result<()> {
    let (n, values) = (300_007, singles(&rough(300_007)));
    for dev in devices()? {
        let (a, tokens) = (vector(&dev, "a", &values)?, UniqueToken::new(&dev)?);
        let (mut visits, mut counts) =
            (Array::<usize, 1>::zeros(&dev, "visits", [tokens.len()])?, vector(&dev, "counts", &[0; 3])?);
        let bins = counts.atomic();
        let sum = parallel_reduce!(dev, "busy", 0..n, Sum, |i| {
            tokens.with(|token| visits[token] += 1);
            bins[i % 3].fetch_add(1_u32);
            a[i]
        })?;
        assert_eq!(sum.to_bits(), model_sum(&values).to_bits(), "on {dev}");
        assert_eq!((visits.to_vec()?.iter().sum::<usize>(), counts.to_vec()?), (n, vec![100_003, 100_002, 100_002]));
    }
    Ok(())
}

fn scan_in_place(dev: &Device, values: &[f32], n: usize) -> Result<Vec<u32>> {
    let mut a = vector(dev, "a", values)?;
    let total = parallel_scan!(dev, "in_place", 0..n, Sum, |i| a[i], |i, before, _| a[i] = before)?;
    Ok(a.to_vec()?.into_iter().chain([total]).map(f32::to_bits).collect())
}

fn check_scans(lens: &[usize]) -> Result<()> {
    for &n in lens {
        let values = singles(&rough(n));
        let expected = model_scan(&values);
        for dev in devices()? {
            assert_same(&scan_in_place(&dev, &values, n)?, expected.iter().map(|prefix| prefix.to_bits()));
        }
    }
    Ok(())
}

#[test]
fn a_scan_over_a_range_has_one_order() -> Result<()> {
    check_scans(&LENS)
}

#[test]
fn large_scan_has_one_order() -> Result<()> {
    check_scans(&[2_100_001])
}

#[test]
fn a_scan_whose_last_iterations_fail_still_ends() -> Result<()> {
    for dev in devices()? {
        assert_error(scan_in_place(&dev, &[1.0; 20_000], 30_000), ErrorKind::OutOfBounds, &["`in_place`", "`a`"]);
        assert_same(&scan_in_place(&dev, &[1.0; 2], 2)?, [-0.0, 1.0, 2.0].map(f32::to_bits));
    }
    Ok(())
}

#[test]
fn a_scan_of_a_tuple_over_a_box_has_the_same_order() -> Result<()> {
    for [n, m, l] in BOXES.into_iter().take(5).chain([[29, 7, 131]]) {
        let (values, steps) = (rough(n * m * l), 2);
        let terms: Vec<_> = values.iter().map(|value| worked(*value, steps)).collect();
        let most = terms.iter().scan(f64::NEG_INFINITY, |most, term| Some(std::mem::replace(most, most.max(*term))));
        let most = most.chain([terms.iter().copied().fold(f64::NEG_INFINITY, f64::max)]);
        let expected: Vec<_> = model_scan(&terms).into_iter().map(f64::to_bits).zip(most).collect();
        for dev in devices()? {
            let a = Array::from_slice(&dev, "a", [n, m, l], &values)?;
            let mut out = Array::<(f64, f64), 3>::zeros(&dev, "out", [n, m, l])?;
            let total = parallel_scan!(
                dev,
                "box",
                [0..n, 0..m, 0..l],
                (Sum, Max),
                |at| {
                    let term = worked(a[at], steps);
                    (term, term)
                },
                |at, before, _| out[at] = before
            )?;
            let found = out.to_vec()?.into_iter().chain([total]).map(|(sum, most)| (sum.to_bits(), most));
            assert_same(&expected, found);
        }
    }
    Ok(())
}

#[test]
fn a_team_sums_in_one_order_at_any_size() -> Result<()> {
    let dev = Device::from_env()?.reproducible();
    let (values, teams) = (rough(3000), 40);
    let (a, mut out) = (vector(&dev, "a", &values)?, Array::<(u64, u32), 1>::zeros(&dev, "out", [teams])?);
    // Each team has a range and a box of its own, from empty to many times the lanes.
    let expected: Vec<_> = (0..teams)
        .map(|t| (in_tiles(&values[..t * t], t * t).to_bits(), in_tiles(&singles(&values[..t * 71]), t * 71).to_bits()))
        .collect();
    for size in [0, 1, 45, 96, 1000] {
        parallel_for!(dev, "teams", Teams::new(teams).size(size), |team| {
            let t = team.index();
            let double = team.reduce(0..t * t, Sum, |k| a[k]);
            let (single, _) = team.reduce([0..71, 0..t], (Sum, Max), |[p, q]| (a[p * t + q] as f32, p));
            team.single(|| out[t] = (double.to_bits(), single.to_bits()));
        })?;
        assert_eq!(out.to_vec()?, expected, "teams of {size}");
    }
    Ok(())
}

#[test]
fn the_least_zero_is_negative_and_the_greatest_positive_wherever_they_stand() -> Result<()> {
    let ordinary = Device::from_env()?;
    for dev in [ordinary.reproducible(), ordinary] {
        for (n, odd_one) in [(2, 0), (2, 1), (65, 64), (700, 0), (700, 333), (70_001, 70_000)] {
            for zero in [0.0_f64, -0.0] {
                let mut values = vec![zero; n];
                values[odd_one] = -zero;
                let (a, mut extremes) = (vector(&dev, "a", &values)?, vector(&dev, "extremes", &[1.0, -1.0_f32])?);
                let cells = extremes.atomic();
                let (least, most) = parallel_reduce!(dev, "zeros", 0..n, (Min, Max), |i| {
                    cells[0].fetch_min(a[i] as f32);
                    cells[1].fetch_max(a[i] as f32);
                    (a[i], a[i] as f32)
                })?;
                let found = [least as f32, most, extremes.get([0])?, extremes.get([1])?];
                assert_eq!(found.map(f32::to_bits), [-0.0, 0.0, -0.0, 0.0].map(f32::to_bits), "{odd_one} of {n}");
            }
        }
    }
    Ok(())
}
