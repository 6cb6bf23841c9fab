//! Warp operations, on warps that are whole, partial, and wider than the device's.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, vector};

#[test]
fn only_the_lanes_that_exist_take_part() -> Result<()> {
    let dev = Device::from_env()?;
    // Each team is one warp of `width` over the first `live` numbers.
    for (live, width) in [(5_usize, 32_usize), (40, 32), (64, 64), (41, 64), (23, 4)] {
        let teams = live.div_ceil(width);
        let mut warps = Array::<(usize, u64, f64), 1>::zeros(&dev, "warps", [teams])?;
        let mut each = Array::<(usize, i8, f64), 1>::zeros(&dev, "each", [teams * width])?;
        parallel_for!(dev, "warps", Teams::new(teams), |team| {
            let first = team.index() * width;
            let len = width.min(live - first);
            let numbers = team.lanes(len, |lane| 20 + first + lane);
            let votes = numbers.enumerate().map(|(lane, _)| lane == 3 || lane == 40).ballot();
            let mut passed = numbers.map(|number| (-(number as i8), number as f64 / 3.0));
            for _ in 0..2 {
                passed = passed.shuffle(|lane| (lane + 1) % len);
            }
            let summary = (numbers.reduce(Min), votes, passed.get(len - 1).1);
            team.single(|| warps[team.index()] = summary);
            numbers
                .scan(Sum)
                .zip(passed)
                .for_each(|lane, (before, (byte, third))| each[first + lane] = (before, byte, third));
        })?;
        let numbers: Vec<_> = (20..20 + live).collect();
        let votes = |len: usize| [3, 40].into_iter().filter(|lane| *lane < len).map(|lane| 1 << lane).sum();
        let summaries =
            numbers.chunks(width).map(|warp| (warp[0], votes(warp.len()), warp[1 % warp.len()] as f64 / 3.0));
        assert_same(&warps.to_vec()?, summaries);
        let lanes = numbers.chunks(width).flat_map(|warp| (0..warp.len()).map(move |lane| (warp, lane)));
        let lanes = lanes.map(|(warp, lane)| (warp[..lane].iter().sum(), warp[(lane + 2) % warp.len()]));
        assert_same(&each.to_vec()?[..live], lanes.map(|(before, from)| (before, -(from as i8), from as f64 / 3.0)));
    }
    Ok(())
}

#[test]
fn lanes_that_do_not_exist_and_shared_elements_are_errors() -> Result<()> {
    let dev = Device::from_env()?;
    let reversed = |len: usize, last: usize| {
        parallel_reduce!(dev, "reverse", Teams::new(3), Sum, |team| {
            team.lanes(len, |lane| lane).shuffle(|lane| last - lane).get(0)
        })
    };
    assert_eq!(reversed(64, 63)?, 3 * 63);
    assert_error(reversed(8, 8), ErrorKind::OutOfBounds, &["8"]);
    assert_error(reversed(65, 64), ErrorKind::KernelPanic, &["64 lanes"]);
    let mut a = vector(&dev, "a", &[0; 16])?;
    let race = parallel_for!(dev, "race", Teams::new(1), |team| {
        team.lanes(8, |lane| 8 - lane).for_each(|lane, own| a[lane + own] = 1);
    });
    assert_error(race, ErrorKind::Race, &["`a`"]);
    let inside = parallel_for!(dev, "inside", Teams::new(1), |team| {
        let lanes = team.lanes(8, |lane| lane as i32);
        team.for_each(0..8, |k| a[k] = lanes.get(7 - k));
    });
    assert_error(inside, ErrorKind::InvalidKernel, &["whole team"]);
    Ok(())
}
