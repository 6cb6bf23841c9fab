//! Random numbers: the published values, the distributions, and the same bits on the device as on the host.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use parloom::math::erfc;
use parloom::prelude::*;
use parloom::random::{Random, fill_normal, fill_range, fill_uniform};
use parloom::{ErrorKind, Result};

use crate::inputs::{assert_error, assert_same, vector};

/// Holds the Kolmogorov-Smirnov distance to what one ideal sample in a million exceeds.
#[track_caller]
fn assert_follows(sample: impl IntoIterator<Item = f64>, cdf: impl Fn(f64) -> f64) {
    let mut shares: Vec<_> = sample.into_iter().map(cdf).collect();
    shares.sort_by(f64::total_cmp);
    let len = shares.len() as f64;
    let distance = shares.iter().enumerate().map(|(at, share)| (share - at as f64 / len).abs()).fold(0.0, f64::max);
    assert!(distance * len.sqrt() < 2.7, "the distance is {distance} in {len} values");
}

fn normal_cdf(x: f64) -> f64 {
    0.5 * erfc(-x * FRAC_1_SQRT_2)
}

/// The rows for `philox4x32 10` in Random123's `kat_vectors`.
#[test]
fn philox_gives_its_published_values() -> Result<()> {
    let dev = Device::from_env()?;
    let pi = Random::at(0x299f31d0_a4093822, 0x03707344_13198a2e_u64, 0x85a308d3_243f6a88);
    let mut streams = vector(&dev, "streams", &[Random::new(0, 0), Random::at(u64::MAX, u64::MAX, u64::MAX), pi])?;
    let mut words = Array::<u32, 2>::zeros(&dev, "words", [3, 4])?;
    // Two launches, between which the array keeps each stream's place.
    for half in [0, 2_usize] {
        parallel_for!(dev, "philox", 0..3, |row| {
            words[[row, half]] = (&mut streams[row]).next_u32();
            words[[row, half + 1]] = (&mut streams[row]).next_u32();
        })?;
    }
    let published = [
        [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
        [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ];
    assert_eq!(words.to_vec()?, published.as_flattened());
    assert_eq!(streams.get([1])?.next_u64(), Random::new(u64::MAX, -1).next_u64(), "the counter wraps");

    let mut random = Random::new(0, 0);
    assert_eq!((random.next_u32(), random.next_u64()), (0x6627e8d5, 0xbc57ac4c_e169c58d));
    assert_eq!(random.next_u64(), Random::at(0, 0, 1).next_u64());
    Ok(())
}

#[test]
fn every_kind_of_draw_has_the_hosts_bits() -> Result<()> {
    #[portable]
    fn draws(stream: usize) -> (i8, i64, [f32; 2], [f64; 2]) {
        let mut random = Random::new(11, stream);
        let (mut singles, mut doubles) = ([random.uniform(), 0.0], [random.uniform(), 0.0]);
        for _ in 0..=stream % 3 {
            singles[1] = random.normal();
        }
        for _ in 0..=stream % 4 {
            doubles[1] = random.normal();
        }
        (random.range(-100..101), random.range(-3..1 << (stream % 63)), singles, doubles)
    }

    let (dev, n) = (Device::from_env()?, 20_000);
    let mut out = Array::zeros(&dev, "out", [n])?;
    parallel_for!(dev, "draws", 0..n, |i| out[i] = draws(i))?;
    assert_same(out.to_vec()?, (0..n).map(draws));
    Ok(())
}

/// The transform by the standard library's functions, from the same bits.
fn box_muller(length: u64, turn: u64) -> [f64; 2] {
    let whole = 2_f64.powi(64);
    let ln = if length >> 63 == 0 { (length as f64 / whole).ln() } else { (length as i64 as f64 / whole).ln_1p() };
    let radius = if turn >> 63 == 0 { (-2.0 * ln).sqrt() } else { -(-2.0 * ln).sqrt() };
    let (sin, cos) = ((turn << 2) as i64 as f64 / whole * FRAC_PI_2).sin_cos();
    if turn >> 62 & 1 == 0 { [radius * cos, radius * sin] } else { [radius * sin, radius * cos] }
}

#[test]
fn normal_values_are_the_box_muller_transform_to_a_few_last_places() {
    for stream in 0..50_000 {
        let [mut bits, mut singles, mut doubles] = [Random::new(5, stream); 3];
        let (first, second) = (bits.next_u64(), bits.next_u64());
        for exact in box_muller(first | 1, second) {
            let found: f64 = doubles.normal();
            assert!((found / exact - 1.0).abs() < 5.0 * f64::EPSILON, "{found} is not {exact}");
        }
        for exact in box_muller(first << 32 | 1 << 31, first >> 32 << 32 | 1 << 31) {
            let found = f64::from(singles.normal::<f32>());
            assert!((found / exact - 1.0).abs() < 5.0 * f64::from(f32::EPSILON), "{found} is not {exact}");
        }
    }
}

#[test]
fn ranges_have_no_bias_and_do_not_overflow() -> Result<()> {
    // A remainder would favour the first third of these, and a scaled product without rejection every third value.
    let mut random = Random::new(3, 0);
    let narrow: Vec<_> = (0..30_000).map(|_| random.range(0..3_u32 << 30)).collect();
    let wide: Vec<_> = (0..30_000).map(|_| random.range(0..3_u64 << 62)).collect();
    assert_follows(narrow.iter().map(|value| f64::from(*value)), |x| x / (3.0 * 2_f64.powi(30)));
    assert_follows(wide.iter().map(|value| *value as f64), |x| x / (3.0 * 2_f64.powi(62)));
    assert!(narrow.iter().filter(|value| *value % 3 == 0).count().abs_diff(10_000) < 410);
    assert_eq!((random.range(i64::MIN..i64::MIN + 1), random.range(254..255_u8)), (i64::MIN, 254));

    let dev = Device::from_env()?;
    let mut values = Array::<i32, 1>::zeros(&dev, "values", [100_000])?;
    fill_range(values.view_mut(), 1, -2_000_000_000..2_000_000_000)?;
    let values = values.to_vec()?;
    assert!(values.iter().all(|value| (-2_000_000_000..2_000_000_000).contains(value)));
    assert!(values.iter().filter(|value| **value < 0).count().abs_diff(50_000) <= 791);
    Ok(())
}

#[test]
fn fills_follow_their_distributions_whatever_the_layout() -> Result<()> {
    let (dev, shape) = (Device::from_env()?, [301, 167]);
    let mut rows = Array::<f64, 2>::zeros(&dev, "rows", shape)?;
    let mut columns = Array::<f64, 2>::zeros(&dev, "columns", Layout::column_major(shape))?;
    fill_normal(rows.view_mut(), 9, 3.0, 2.0)?;
    fill_normal(columns.view_mut(), 9, 3.0, 2.0)?;
    assert_follows(rows.to_vec()?, |x| normal_cdf((x - 3.0) / 2.0));
    assert_same(columns.to_vec()?, rows.to_vec()?);
    let on_host = |at: usize| {
        let mut random = Random::new(9, at / 256 * 64 + at % 64);
        [(); 4].map(|()| random.normal::<f64>())[at / 64 % 4].mul_add(2.0, 3.0)
    };
    assert_same(rows.to_vec()?, (0..301 * 167).map(on_host));

    let mut singles = Array::<f32, 1>::zeros(&dev, "singles", [20_001])?;
    fill_uniform(singles.view_mut(), 2, f32::MIN..f32::MAX)?;
    assert_follows(singles.to_vec()?.into_iter().map(f64::from), |x| 0.5 + 0.5 * x / f64::from(f32::MAX));
    fill_uniform(singles.view_mut(), 2, 1.0..1_f32.next_up())?;
    fill_uniform(singles.slice_mut(0..0), 2, 5.0..6.0)?;
    assert_same(singles.to_vec()?, [1.0; 20_001]);
    Ok(())
}

#[test]
fn bad_distributions_are_errors() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut integers, mut singles) = (vector(&dev, "integers", &[1])?, vector(&dev, "singles", &[1_f32])?);
    let invalid = ErrorKind::InvalidArgument;
    assert_error(fill_range(integers.view_mut(), 0, 4..4), invalid, "array `integers`: cannot draw from 4..4");
    for range in [1.0..0.0, 0.0..f32::INFINITY, f32::NAN..1.0] {
        assert_error(fill_uniform(singles.view_mut(), 0, range), invalid, "give a finite range");
    }
    assert_error(fill_normal(Array::<f64, 0>::zeros(&dev, "x", [])?.view_mut(), 0, 0.0, -1.0), invalid, "deviation -1");
    assert_error(fill_range(integers.slice_mut(0..2), 0, 0..4), ErrorKind::OutOfBounds, "`integers`");
    assert_eq!((integers.to_vec()?, singles.to_vec()?), (vec![1], vec![1.0]));

    let drawn = parallel_reduce!(dev, "empty", 0..3, Sum, |end| Random::new(0, end).range(0..end));
    let place = format!("random.rs:{}", line!() - 1);
    assert_error(drawn.clone(), ErrorKind::KernelPanic, "cannot draw from the empty range 0..0");
    assert_error(drawn, ErrorKind::KernelPanic, &place);
    Ok(())
}

fn assert_no_pair_repeats(streams: usize) -> Result<()> {
    let dev = Device::from_env()?;
    let mut pairs = Array::<(u64, u64), 1>::zeros(&dev, "pairs", [streams])?;
    parallel_for!(dev, "pairs", 0..streams, |i| {
        let mut random = Random::new(1, i);
        pairs[i] = (random.next_u64(), random.next_u64());
    })?;
    let mut pairs = pairs.to_vec()?;
    pairs.sort_unstable();
    pairs.dedup();
    assert_eq!(pairs.len(), streams);
    Ok(())
}

#[test]
fn streams_do_not_repeat() -> Result<()> {
    assert_no_pair_repeats(100_000)
}

#[test]
#[ignore = "slow without optimisation"]
fn large_numbers_of_streams_do_not_repeat_and_are_normal() -> Result<()> {
    assert_follows((0..2_000_000).map(|stream| Random::new(4, stream).normal::<f32>().into()), normal_cdf);
    assert_no_pair_repeats(2_000_000)
}
