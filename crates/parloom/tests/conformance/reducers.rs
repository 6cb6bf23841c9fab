//! The reducers beyond sums and extremes, and totals that stay on the device.

use parloom::prelude::*;
use parloom::{BitAnd, BitOr, BitXor, ErrorKind, Result};

use crate::{SIZES, assert_error, assert_same, noise, rough, vector};

#[test]
fn products_bits_and_truths_start_from_their_identities() -> Result<()> {
    let dev = Device::from_env()?;
    let odd: Vec<u32> = noise(70_001, 1 << 32).map(|value| value as u32 | 0x8001).collect();
    for values in SIZES.map(|n| &odd[..n]).into_iter().chain([&[254, 127, 62][..]]) {
        let a = vector(&dev, "a", values)?;
        let reducers = (BitAnd, BitOr, BitXor, Product, Product, All, Any);
        let found = parallel_reduce!(dev, "bits", 0..a.len(), reducers, |i| {
            (a[i], a[i] as i16, a[i], a[i] as i8, if i < 9 { -2.0 } else { 1.0_f32 }, a[i] % 2 == 1, a[i] % 64 == 62)
        })?;
        let fold = |first, join: fn(u32, u32) -> u32| values.iter().copied().fold(first, join);
        let (and, or, xor) = (fold(u32::MAX, |a, b| a & b), fold(0, |a, b| a | b), fold(0, |a, b| a ^ b));
        let (product, power) = (fold(1, u32::wrapping_mul), (-2.0_f32).powi(values.len().min(9) as i32));
        let is_odd = values.len() != 3;
        assert_eq!(found, (and, or as i16, xor, product as i8, power, is_odd, !is_odd));
        assert!(is_odd || and == 62);
    }
    Ok(())
}

#[test]
fn extremes_come_in_pairs_and_ties_go_to_the_first_index() -> Result<()> {
    let dev = Device::from_env()?;
    let extremes = |n: usize| {
        parallel_reduce!(dev, "ties", 0..n, (MinMaxLoc, MinMax, MaxLoc), |i| {
            let value = (3 * i + 2) % 7;
            (value, value as f32, if i % 2 == 0 { f64::NAN } else { value as f64 })
        })
    };
    assert_eq!(extremes(1000)?, ((Some((0, 4)), Some((6, 6))), (0.0, 6.0), Some((6.0, 13))));
    assert_eq!(extremes(0)?, ((None, None), (f32::INFINITY, f32::NEG_INFINITY), None));
    Ok(())
}

#[test]
fn arrays_reduce_item_by_item_and_any_number_of_bins_gather() -> Result<()> {
    let dev = Device::from_env()?;
    let (sums, least) = parallel_reduce!(dev, "items", 0..50_usize, (Sum, Min), |row| {
        (std::array::from_fn::<_, 5, _>(|column| (row + column) as f64), [[row as i8 - 9, 3]; 2])
    })?;
    assert_eq!((sums, least), ([1225.0, 1275.0, 1325.0, 1375.0, 1425.0], [[-9, 3]; 2]));
    let wide = parallel_reduce!(dev, "wide", 0..50, Sum, |_| [1.0_f64; 65]);
    assert_error(wide, ErrorKind::InvalidKernel, &["512 bytes", "bins"]);
    let mut columns = Array::<f64, 1>::zeros(&dev, "columns", [300])?;
    let bins = columns.atomic();
    parallel_for!(dev, "bins", [0..50, 0..bins.shape()[0]], |[row, column]| {
        bins[column].fetch_add((row + column) as f64);
    })?;
    assert_same(&columns.to_vec()?, (0..300).map(|column| f64::from(1225 + 50 * column)));
    Ok(())
}

/// `x -> scale * x + shift`, modulo 2^32.
#[derive(Clone, Copy, Debug, PartialEq, Portable)]
struct Affine {
    shift: u32,
    scale: u32,
}

#[derive(Clone, Copy, Portable)]
struct Compose;

#[portable]
impl Combine for Compose {
    type Value = Affine;
    const IDENTITY: Affine = Affine { scale: 1, shift: 0 };
    const COMMUTATIVE: bool = false;

    fn combine(first: Affine, then: Affine) -> Affine {
        let shift = first.shift.wrapping_mul(then.scale).wrapping_add(then.shift);
        Affine { scale: first.scale.wrapping_mul(then.scale), shift }
    }
}

#[test]
fn a_scan_keeps_the_order_of_an_operator_that_does_not_commute() -> Result<()> {
    let dev = Device::from_env()?;
    // The first launch grows the queue's working memory, which may wait to free a block of another test's.
    for (launch, n) in [300_001].into_iter().chain(SIZES).enumerate() {
        let starts: Vec<bool> = noise(n, 700).map(|value| value == 0).collect();
        let (flags, mut out) = (vector(&dev, "flags", &starts)?, Array::<(u32, u32), 1>::zeros(&dev, "out", [n + 1])?);
        let before = dev.counts();
        parallel_scan!(
            dev,
            "recurrence",
            0..n,
            (Compose, Segmented(Compose)),
            |i| {
                let step = Affine { scale: 2 * i as u32 + 3, shift: i as u32 };
                (step, (flags[i], step))
            },
            |i, (all, part), _| out[i] = (all.shift, part.shift),
            |(all, part)| out[n] = (all.shift, part.shift)
        )?;
        assert!(launch == 0 || dev.counts().waits == before.waits);
        let mut running = (0_u32, 0_u32);
        let expected = (0..=n as u32).map(|i| {
            running.1 *= u32::from(starts.get(i as usize) != Some(&true));
            let step = |x: u32| x.wrapping_mul(2 * i + 3).wrapping_add(i);
            let next = (step(running.0), step(running.1));
            std::mem::replace(&mut running, next)
        });
        assert_same(&out.to_vec()?, expected);
    }
    let unordered = parallel_reduce!(dev, "unordered", 0..9, Segmented(Sum), |i| (i == 4, i));
    assert_error(unordered, ErrorKind::InvalidKernel, &["scan"]);
    let unordered = parallel_reduce!(dev, "unordered", 0..9, (Sum, Compose), |i| (i, Affine { scale: 3, shift: i }));
    assert_error(unordered, ErrorKind::InvalidKernel, &["scan"]);
    Ok(())
}

/// A count and a mean, and a limit on the count that only the whole of a large input exceeds.
#[derive(Clone, Copy, Portable)]
struct Mean;

#[portable]
impl Combine for Mean {
    type Value = (u32, f64);
    const IDENTITY: (u32, f64) = (0, 0.0);
    const COMMUTATIVE: bool = true;

    fn combine((m, x): (u32, f64), (n, y): (u32, f64)) -> (u32, f64) {
        assert!(m + n <= 70_000, "{m} and {n} are too many");
        if m == 0 || n == 0 { (m + n, x + y) } else { (m + n, x + (y - x) * f64::from(n) / f64::from(m + n)) }
    }
}

#[test]
fn a_users_reducer_is_reproducible_and_fails_only_on_what_counts() -> Result<()> {
    let values = rough(70_001);
    let mean = |dev: &Device, n: usize| {
        let a = vector(dev, "a", &values)?;
        parallel_reduce!(dev, "mean", 0..n, Mean, |i| (1, a[i]))
    };
    let (dev, serial) = (Device::from_env()?, Device::open("serial")?.reproducible());
    assert_error(mean(&dev, 70_001), ErrorKind::KernelPanic, &["`mean`"]);
    for n in [0, 33, 70_000] {
        let (expected, (count, found)) = (values[..n].iter().sum::<f64>() / n.max(1) as f64, mean(&dev, n)?);
        assert!(count as usize == n && (found - expected).abs() < 1e-9, "{n}: {count}, {found} against {expected}");
        assert_eq!(mean(&dev.reproducible(), n)?, mean(&serial, n)?);
    }
    Ok(())
}

#[test]
fn a_total_can_stay_on_the_device_and_follows_every_iteration() -> Result<()> {
    let ordinary = Device::from_env()?;
    let cases = [0, 1, 1025, 70_001_usize].map(|n| (ordinary.clone(), n));
    let cases = cases.into_iter().chain([(ordinary.reproducible(), 4097)]);
    // The first round grows the queue's working memory, which may wait to free a block of another test's.
    for (is_warm, (dev, n)) in [false, true].into_iter().flat_map(|warm| cases.clone().map(move |case| (warm, case))) {
        let (mut a, mut calls) = (Array::<f64, 1>::zeros(&dev, "a", [n + 1])?, vector(&dev, "calls", &[0_usize])?);
        let (mut scale, counter) = (vector(&dev, "scale", &[2.0])?, calls.atomic());
        let before = dev.counts();
        parallel_reduce!(
            dev,
            "stay",
            [0..n, 0..1],
            Sum,
            |[i, _]| {
                a[i] = i as f64;
                counter[0].fetch_add(1);
                scale[0] * a[i]
            },
            |total| {
                scale[0] = total + a[n.max(1) - 1];
                counter[0].fetch_add(1);
            }
        )?;
        let spent = dev.counts().since(before);
        assert!(spent.copies == 0 && (spent.waits == 0 || !is_warm), "{spent:?}");
        assert_eq!((scale.get([0])?, calls.get([0])?), (((n + 1) * n.saturating_sub(1)) as f64, n + 1));
    }
    Ok(())
}

#[test]
fn every_space_can_leave_its_total_on_the_device() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut totals, list) = (vector(&dev, "totals", &[9_usize; 4])?, vector(&dev, "list", &[7, 1, 7_usize])?);
    for n in [3, 0_usize] {
        let plane = Wavefront::new([0..n.max(1), 0..n.max(1)]).nth(n).expect("the box has so many planes");
        let board = Checkerboard::new([0..n, 0..n], 1);
        parallel_reduce!(
            dev,
            "teams",
            Teams::new(100 * n),
            Sum,
            |team| team.reduce(0..3_usize, Sum, |k| k),
            |total| totals[0] = total
        )?;
        parallel_reduce!(dev, "list", list.slice(..n), Sum, |k| k, |total| totals[1] = total)?;
        parallel_reduce!(dev, "plane", plane, Sum, |[i, j]| 10 * i + j, |total| totals[2] = total)?;
        parallel_reduce!(dev, "board", board, Sum, |[i, j]| 10 * i + j, |total| totals[3] = total)?;
        assert_eq!(totals.to_vec()?, if n > 0 { [900, 15, 33, 44] } else { [0; 4] });
    }
    let failing = parallel_reduce!(dev, "failing", 0..4_usize, Sum, |k| list[k], |total| totals[0] = total);
    assert_error(failing.and_then(|()| dev.fence()), ErrorKind::OutOfBounds, &["`failing`", "`list`"]);
    Ok(())
}
