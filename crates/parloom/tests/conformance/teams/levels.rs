//! Loops within a team's loops, scans, and teams that give a value.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, noise, rough, vector};

/// Sizes and vector lengths: automatic, several teams to a warp, no lanes, and a block of warps.
const SHAPES: [(usize, usize); 4] = [(0, 0), (2, 4), (33, 1), (5, 32)];

fn shaped(count: usize) -> impl Iterator<Item = Teams> {
    SHAPES.into_iter().map(move |(size, lanes)| Teams::new(count).size(size).vector_length(lanes))
}

#[test]
fn vector_lanes_share_the_loops_within_a_threads_iteration() -> Result<()> {
    let (dev, [n, rows, m]) = (Device::from_env()?, [7, 11_usize, 45]);
    let values: Vec<i64> = noise(n * rows * m, 100).collect();
    for teams in shaped(n) {
        let mut a = Array::from_slice(&dev, "a", [n, rows, m], &values)?;
        let (mut firsts, mut visits) =
            (Array::<i64, 2>::zeros(&dev, "firsts", [n, rows])?, vector(&dev, "visits", &[0])?);
        let visited = visits.atomic();
        let (total, least) = parallel_reduce!(dev, "levels", teams, (Sum, MinLoc), |team| {
            let t = team.index();
            let sum = team.reduce(0..rows, Sum, |r| {
                let len = m - 4 * r;
                firsts[[t, r]] += a[[t, r, 0]];
                let most = team.reduce([0..len, 0..2], Max, |[k, sign]| a[[t, r, k]] * sign as i64);
                let step = team.single(|| team.reduce(0..3_usize, Sum, |k| a[[t, r, k]]));
                team.for_each(0..len, |k| a[[t, r, k]] = most - a[[t, r, k]] + step);
                let ticket = visited[0].fetch_add(1_usize);
                team.scan(0..len, Sum, |k| a[[t, r, k]], |k, before, _| a[[t, r, k]] = before)
                    + i64::from(ticket >= n * rows)
            });
            (sum, sum)
        })?;
        let (mut expected, mut sums) = (values.clone(), vec![0; n]);
        for (number, row) in expected.chunks_mut(m).enumerate() {
            let (step, row) = (row[..3].iter().sum::<i64>(), &mut row[..m - 4 * (number % rows)]);
            let (most, mut before) = (*row.iter().max().unwrap(), 0);
            row.iter_mut().for_each(|value| (*value, before) = (before, before + most - *value + step));
            sums[number / rows] += before;
        }
        assert_same(&a.to_vec()?, expected);
        assert_same(&firsts.to_vec()?, values.iter().copied().step_by(m));
        assert_eq!(
            (total, least, visits.get([0])?),
            (sums.iter().sum(), sums.iter().copied().zip(0..).min(), n * rows)
        );
    }
    Ok(())
}

#[test]
fn nested_loops_are_checked_for_races_and_bad_indices() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<u32, 2>::zeros(&dev, "a", [2, 60])?;
    let mut fill = |teams: Teams, row_pitch: usize, pitch: usize| {
        parallel_for!(dev, "nested", teams, |team| {
            team.for_each(0..6, |r| team.for_each(0..10, |k| a[[team.index(), r * row_pitch + k * pitch]] += 1));
        })?;
        dev.fence()
    };
    for (row_pitch, pitch) in [(10, 0), (9, 1), (0, 1)] {
        assert_error(fill(Teams::new(2), row_pitch, pitch), ErrorKind::Race, &["`a`"]);
    }
    shaped(2).try_for_each(|teams| fill(teams, 1, 6))?;
    assert_eq!(a.to_vec()?, [4; 120]);
    let limits = vector(&dev, "limits", &[3_usize, 61, 9])?;
    for teams in shaped(40) {
        let sum = parallel_reduce!(dev, "beyond", teams, Sum, |team| {
            team.reduce(0..3_usize, Sum, |r| team.scan(0..limits[r], Sum, |k| a[[0, k]], |_, _, _| {}))
        });
        assert_error(sum, ErrorKind::OutOfBounds, &["`a`", "60"]);
    }
    Ok(())
}

#[test]
fn a_team_scans_any_length_in_place_and_in_segments() -> Result<()> {
    let (dev, n) = (Device::from_env()?, 300_usize);
    for size in [0, 1, 8, 100] {
        let mut out = Array::<(u32, usize), 2>::zeros(&dev, "out", [9, n])?;
        parallel_for!(dev, "scan", Teams::new(9).size(size), |team| {
            let (row, mut work) = (team.index(), team.scratch::<u32, 1>([n]));
            team.for_each(0..n, |k| work[k] = k as u32);
            let both = (Sum, Segmented(Sum));
            let (total, _) = team.scan(
                0..37 * row,
                both,
                |k| (work[k], (k % 50 == 7, 1_usize)),
                |k, before, _| {
                    (work[k], out[[row, k]].1) = before;
                },
            );
            team.for_each(0..37 * row, |k| out[[row, k]].0 = total - work[37 * row - 1 - k]);
        })?;
        let expected = (0..9 * n).map(|at| (37 * (at / n), at % n)).map(|(len, k)| match k < len {
            true => ((len - 1 - k..len).sum::<usize>() as u32, if k < 7 { k } else { (k - 7) % 50 }),
            false => (0, 0),
        });
        assert_same(&out.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn reproducible_teams_give_the_same_bits_in_every_shape() -> Result<()> {
    let run = |dev: Device, teams: Teams| {
        let (dev, values) = (dev.reproducible(), rough(200));
        let values = vector(&dev, "values", &values)?;
        parallel_reduce!(dev, "rough", teams, Sum, |team| {
            let t = team.index();
            let nested = team.reduce(0..3 + t % 70, Sum, |r| team.reduce(r..r + 9, Sum, |k| values[k] * values[t]));
            nested + team.scan(t % 9..70, Sum, |k| values[k], |_, _, _| {})
        })
    };
    let expected = run(Device::open("serial")?, Teams::new(75))?;
    for teams in shaped(75) {
        assert_eq!(run(Device::from_env()?, teams)?.to_bits(), expected.to_bits(), "{teams:?}");
    }
    Ok(())
}
