//! Teams, their collectives and their scratch.

mod lanes;
mod levels;
mod scratch;

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, noise, vector};

const TEAM_SIZES: [usize; 8] = [0, 1, 3, 33, 45, 100, 1024, 7];

#[test]
fn a_team_of_any_size_reduces_any_length() -> Result<()> {
    let dev = Device::from_env()?;
    for size in TEAM_SIZES {
        let mut out = Array::<(usize, usize), 1>::zeros(&dev, "out", [131])?;
        parallel_for!(dev, "triangles", Teams::new(131).size(size), |team| {
            let n = team.index();
            let sum = team.reduce(1..=n, Sum, |k| k);
            team.single(|| out[n] = (sum, team.count()));
        })?;
        assert_same(&out.to_vec()?, (0..131).map(|n| (n * (n + 1) / 2, 131)));
    }
    for teams in [Teams::new(1).size(1025), Teams::new(1).size(64).vector_length(32)] {
        assert_error(parallel_for!(dev, "huge", teams, |_| {}), ErrorKind::TooLarge, &["huge", "1024"]);
    }
    Ok(())
}

#[test]
fn no_teams_sum_to_nothing() -> Result<()> {
    let dev = Device::from_env()?;
    for (count, expected) in [(1, 210), (0, 0)] {
        let sum = parallel_reduce!(dev, "league", Teams::new(count), Sum, |team| team.reduce(1..=20, Sum, |k| k))?;
        assert_eq!(sum, expected);
    }
    Ok(())
}

#[test]
fn every_lane_gets_a_tuple_reduction_and_a_single_value() -> Result<()> {
    let dev = Device::from_env()?;
    let (n, m) = (9, 1031);
    let values: Vec<i64> = noise(n * m, 500).collect();
    let a = Array::from_slice(&dev, "a", [n, m], &values)?;
    for size in [0, 32, 100] {
        let mut out = Array::<(i64, usize, u8), 2>::zeros(&dev, "out", [n, m])?;
        let mut calls = vector(&dev, "calls", &[0_u8; 9])?;
        parallel_for!(dev, "broadcast", Teams::new(n).size(size), |team| {
            let row = team.index();
            let (most, least) = team.reduce(0..m, (Max, MinLoc), |k| (a[[row, k]], a[[row, k]]));
            let at = if let Some((_, at)) = least { at } else { m };
            let (call, first) = team.single(|| {
                calls[row] += 1;
                (calls[row], a[[row, 0]])
            });
            team.for_each(0..m, |k| out[[row, k]] = (most - a[[row, k]] + first, at, call));
        })?;
        let expected = values.chunks(m).flat_map(|row| {
            let (most, at) = (row.iter().max().unwrap(), row.iter().zip(0..).min().unwrap().1);
            row.iter().map(move |value| (most - value + row[0], at, 1))
        });
        assert_same(&out.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn scratch_of_mixed_types_is_aligned_and_zeroed() -> Result<()> {
    let dev = Device::from_env()?;
    let mut out = Array::<f64, 1>::zeros(&dev, "out", [3001])?;
    parallel_for!(dev, "mixed", Teams::new(3001).size(96), |team| {
        let mut byte = team.scratch::<u8, 1>([1]);
        let mut wide = team.scratch::<f64, 1>([96]);
        let mut far = team.global_scratch::<u8, 1>([3]);
        team.single(|| far[2] += 1);
        team.single(|| byte[0] += far[2]);
        team.for_each(0..96, |k| wide[k] += 0.25);
        let sum = team.reduce(0..96, Sum, |k| wide[95 - k] * byte[0] as f64);
        team.single(|| out[team.index()] = sum);
    })?;
    assert_same(&out.to_vec()?, vec![24.0; 3001]);
    Ok(())
}

/// Each team writes every `stride`th of `len` scratch elements, and sums them all backwards.
fn through_scratch(dev: &Device, teams: usize, len: usize, stride: usize) -> Result<()> {
    let mut total = vector(dev, "total", &[0_usize])?;
    let cell = total.atomic();
    parallel_for!(dev, "scratch", Teams::new(teams), |team| {
        let mut work = team.scratch::<usize, 1>([len]);
        team.for_each(0..len / stride, |k| work[k * stride] += team.index() + k);
        let sum = team.reduce(0..len / stride, Sum, |k| work[(len / stride - 1 - k) * stride]);
        team.single(|| {
            cell[0].fetch_add(sum);
        });
    })?;
    assert_eq!(total.get([0])?, (0..teams).flat_map(|team| team..team + len / stride).sum::<usize>());
    Ok(())
}

#[test]
fn scratch_of_any_size_is_private_to_its_team() -> Result<()> {
    let dev = Device::from_env()?;
    // Within the default shared memory, beyond it, and beyond any.
    [0, 1, 100, 10_000, 40_000, 100].into_iter().try_for_each(|len| through_scratch(&dev, 13, len, 1))
}

#[test]
fn large_leagues_take_turns_with_scratch() -> Result<()> {
    let dev = Device::from_env()?;
    (0..2)
        .try_for_each(|_| through_scratch(&dev, 100_000, 4, 1).and_then(|()| through_scratch(&dev, 3001, 40_000, 999)))
}

#[test]
fn large_leagues_take_turns_with_global_scratch() -> Result<()> {
    let dev = Device::from_env()?;
    let mut count = Array::<u32, 1>::zeros(&dev, "count", [1])?;
    let counter = count.atomic();
    for _ in 0..2 {
        parallel_for!(dev, "slots", Teams::new(100_000), |team| {
            let mut slot = team.global_scratch::<u32, 1>([2]);
            team.for_each(0..2_usize, |k| slot[k] += k as u32);
            team.single(|| counter[0].fetch_add(slot[0] + slot[1]));
        })?;
    }
    assert_eq!(count.to_vec()?, [200_000]);
    Ok(())
}

#[test]
fn regions_in_a_loop_see_each_other() -> Result<()> {
    let dev = Device::from_env()?;
    let (n, m) = (7, 211_usize);
    let values: Vec<i64> = noise(n * m, 100).collect();
    let mut expected = values.clone();
    for (team, row) in expected.chunks_mut(m).enumerate() {
        for step in 0..team {
            let (old, pivot) = (row.to_vec(), row[step]);
            (0..m).for_each(|k| row[k] = (old[(k + 1) % m] + old[m - 1 - k] + pivot) % 1009);
        }
    }
    for size in [0, 8, 128] {
        let mut a = Array::from_slice(&dev, "a", [n, m], &values)?;
        parallel_for!(dev, "steps", Teams::new(n).size(size), |team| {
            let row = team.index();
            let mut old = team.scratch::<i64, 1>([m]);
            for step in 0..row {
                team.for_each(0..m, |k| old[k] = a[[row, k]]);
                let pivot = a[[row, step]];
                team.for_each(0..m, |k| a[[row, k]] = (old[(k + 1) % m] + old[m - 1 - k] + pivot) % 1009);
            }
        })?;
        assert_same(&a.to_vec()?, expected.clone());
    }
    Ok(())
}

#[test]
fn a_team_may_leave_early_or_loop_until_it_agrees() -> Result<()> {
    let dev = Device::from_env()?;
    let mut steps = Array::<u32, 1>::zeros(&dev, "steps", [40])?;
    parallel_for!(dev, "halve", Teams::new(40).size(64), |team| {
        if team.index() % 3 == 0 {
            return;
        }
        let mut work = team.scratch::<usize, 2>([9, 11]);
        team.for_each([0..9_usize, 0..11], |[p, q]| work[[p, q]] = p * q * team.index());
        let mut count = 0;
        while team.reduce([0..9, 0..11], Max, |[p, q]| work[[p, q]]) > 0 {
            team.for_each([0..9, 0..11], |[p, q]| work[[p, q]] /= 2);
            count += 1;
        }
        team.single(|| steps[team.index()] = count);
    })?;
    assert_same(&steps.to_vec()?, (0..40_u32).map(|t| if t.is_multiple_of(3) { 0 } else { (80 * t).ilog2() + 1 }));
    Ok(())
}

#[test]
fn code_that_every_lane_runs_cannot_have_effects() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<u32, 1>::zeros(&dev, "a", [4])?;
    let teams = Teams::new(4);
    assert_error(
        parallel_for!(dev, "write", teams, |team| a[team.index()] += 1),
        ErrorKind::InvalidKernel,
        &["single"],
    );
    let cells = a.atomic();
    let atomic = parallel_for!(dev, "atomic", teams, |team| {
        cells[team.index()].fetch_add(1);
    });
    assert_error(atomic, ErrorKind::InvalidKernel, &["single"]);
    let outer = parallel_for!(dev, "outer", teams, |team| {
        let mut sum = 0;
        team.for_each(0..9, |k| sum += k);
        team.single(|| a[team.index()] = sum);
    });
    assert_error(outer, ErrorKind::InvalidKernel, &["outer"]);
    let uneven = parallel_for!(dev, "uneven", teams, |team| {
        let work = team.scratch::<u32, 1>([team.index() + 1]);
        team.single(|| a[team.index()] = work[0] + 1);
    });
    assert_error(uneven, ErrorKind::InvalidKernel, &["scratch"]);
    assert_eq!(a.to_vec()?, [0; 4]);
    Ok(())
}

#[portable]
fn row_sum(team: Team, matrix: View<i64, 2>, len: usize) -> i64 {
    team.reduce(0..len, Sum, |k| matrix[[team.index(), k]])
}

#[test]
fn regions_may_stand_in_helpers_and_in_branches_that_teams_take_differently() -> Result<()> {
    let dev = Device::from_env()?;
    let (n, m) = (67, 130);
    let values: Vec<i64> = noise(n * m, 100).collect();
    let a = Array::from_slice(&dev, "a", [n, m], &values)?;
    for size in [0, 4, 200] {
        let mut out = Array::<i64, 2>::zeros(&dev, "out", [n, m])?;
        parallel_for!(dev, "branches", Teams::new(n).size(size), |team| {
            let row = team.index();
            let mut flag = team.scratch::<i64, 0>([]);
            for round in 0..4 {
                team.single(|| flag[[]] += a[[row, round]]);
                let seen = flag[[]];
                if seen % 3 == 0 {
                    continue;
                }
                let step = if seen % 2 == 0 { row_sum(team, a.view(), m - round) } else { seen };
                team.for_each(round..m, |k| out[[row, k]] += step);
            }
        })?;
        let step = |row: &[i64], round: usize| match row[..=round].iter().sum::<i64>() {
            seen if seen % 3 == 0 => 0,
            seen if seen % 2 == 0 => row[..m - round].iter().sum(),
            seen => seen,
        };
        let expected = values.chunks(m).flat_map(|row| (0..m).map(move |k| (0..=k.min(3)).map(|r| step(row, r)).sum()));
        assert_same(&out.to_vec()?, expected);
    }
    Ok(())
}

#[portable]
fn block_with_halo(team: Team, [n, m]: [usize; 2], far: bool) -> ViewMut<'static, usize, 3> {
    if far {
        return team.global_scratch([2, n + 2, m + 2]);
    }
    team.scratch([2, n + 2, (m + 2).next_multiple_of(4)])
}

#[test]
fn scratch_may_have_a_computed_shape_and_be_chosen_in_a_branch() -> Result<()> {
    let dev = Device::from_env()?;
    let (n, m): (usize, usize) = (3, 5);
    for parity in 0..3 {
        let total = parallel_reduce!(dev, "halo", Teams::new(4), Sum, |team| {
            let mut line = team.scratch::<usize, 1>([n + 2]);
            let mut block = block_with_halo(team, [n, m], team.index() % 2 == parity);
            team.for_each(0..n, |i| line[i + 1] = i + 1);
            team.for_each([0..n, 0..m], |[i, j]| block[[1, i + 1, j + 1]] = line[i + 1] * (j + 1));
            team.reduce([0..2, 0..n + 2, 0..m + 2], Sum, |[k, i, j]| block[[k, i, j]] * (k + 1))
        })?;
        assert_eq!(total, 4 * 2 * 6 * 15);
    }
    Ok(())
}
