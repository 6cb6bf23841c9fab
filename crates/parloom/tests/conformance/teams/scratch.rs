//! Scratch that is atomic, is not zeroed, or has a computed shape.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, noise, vector};

#[test]
fn any_iteration_may_update_atomic_scratch() -> Result<()> {
    let (dev, teams, len) = (Device::from_env()?, 9, 500_usize);
    let values: Vec<_> = noise(teams * len, 5).collect();
    let keys = vector(&dev, "keys", &values)?;
    let mut out = Array::<(u16, f32, i64), 2>::zeros(&dev, "out", [teams, 5])?;
    let mut tally = |dev: &Device, size: usize, bins: usize| {
        parallel_for!(dev, "tally", Teams::new(teams).size(size), |team| {
            let (counts, sums) = (team.atomic_scratch::<u16, 1>([bins]), team.atomic_scratch::<(f32, i64), 1>([5]));
            team.for_each(0..len, |i| {
                let key = keys[team.index() * len + i];
                counts[key].fetch_add(1);
                sums[key].0.fetch_add(0.5);
                let _ = sums[key].1.fetch_update(|most| (most < i as i64).then_some(i as i64));
            });
            team.for_each(0..5, |bin| {
                out[[team.index(), bin]] = (counts[bin].load(), sums[bin].0.load(), sums[bin].1.load())
            });
        })?;
        out.to_vec()
    };
    assert_error(tally(&dev.reproducible(), 0, 5), ErrorKind::Unsupported, &["team scratch"]);
    if dev.is_reproducible() {
        return Ok(());
    }
    // Several teams to a block, a block to a team, and scratch that spills.
    for (size, bins) in [(4, 5), (0, 5), (0, 200_000)] {
        let expected = values.chunks(len).flat_map(|keys| (0..5).map(move |bin| (keys, bin))).map(|(keys, bin)| {
            let count = keys.iter().filter(|key| **key == bin).count() as u16;
            (count, f32::from(count) / 2.0, keys.iter().rposition(|key| *key == bin).unwrap() as i64)
        });
        assert_same(&tally(&dev, size, bins)?, expected);
    }
    Ok(())
}

#[test]
fn unfilled_scratch_of_a_computed_shape_holds_what_is_written() -> Result<()> {
    let (dev, n) = (Device::from_env()?, 3_usize);
    let total = parallel_reduce!(dev, "cube", Teams::new(4), Sum, |team| {
        let mut cube = team.unfilled_scratch::<usize, 3>([n + 1, n + 2, n + 3]);
        team.for_each([0..n, 0..n, 0..n], |[i, j, k]| cube[[i, j, k]] = 100 * i + 10 * j + k + team.index());
        team.reduce(0..n, Sum, |i| cube[[i, n - 1, 1]])
    })?;
    assert_eq!(total, 4 * (21 + 121 + 221) + 3 * 6);
    Ok(())
}

#[test]
fn whole_values_in_atomic_scratch_take_locks_where_there_are_any() -> Result<()> {
    let dev = Device::from_env()?;
    let total = parallel_reduce!(dev, "pairs", Teams::new(50), Sum, |team| {
        let cells = team.atomic_scratch::<(u32, i64), 1>([2]);
        team.for_each(0..70_usize, |k| _ = cells[k % 2].fetch_update(|(count, sum)| Some((count + 1, sum + k as i64))));
        team.reduce(0..2_usize, Sum, |k| {
            let (count, sum) = cells[k].load();
            i64::from(count) * sum
        })
    });
    match total {
        Err(error) if dev.name().starts_with("opencl") => assert_eq!(error.kind(), parloom::ErrorKind::Unsupported),
        total => assert_eq!(total?, 50 * 35 * 2415),
    }
    Ok(())
}
