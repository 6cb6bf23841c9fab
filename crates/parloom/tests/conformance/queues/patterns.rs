//! Every kind of launch gives the same when it is recorded or fused.

use parloom::prelude::*;
use parloom::{Counts, Result};

use super::{is_cuda_or_hip, spent};
use crate::vector;

#[test]
fn conjugate_gradients_replay_with_no_wait() -> Result<()> {
    let dev = Device::from_env()?;
    // -x'' = b with x = 0 beyond both ends, whose solution for b = 2 is (i + 1) (n - i).
    let n: usize = 600;
    let mut x = Array::<f64, 1>::zeros(&dev, "x", [n])?;
    let mut r = vector(&dev, "r", &vec![2.0_f64; n])?;
    let mut p = Array::<f64, 1>::zeros(&dev, "p", [n + 2])?.shifted([-1])?;
    p.slice_mut(0..n as isize).fill(2.0)?;
    let mut q = Array::<f64, 1>::zeros(&dev, "q", [n])?;
    let mut squared = Array::from_slice(&dev, "squared", [], &[4.0 * n as f64])?;
    let mut factor = Array::<f64, 0>::zeros(&dev, "factor", [])?;
    let mut iterate = |dev: &Device| {
        parallel_reduce!(
            dev,
            "apply",
            0..n as isize,
            Sum,
            |i| {
                q[i] = 2.0 * p[i] - p[i - 1] - p[i + 1];
                p[i] * q[i]
            },
            |curvature| factor[[]] = squared[[]] / curvature
        )?;
        parallel_reduce!(
            dev,
            "descend",
            0..n,
            Sum,
            |i| {
                x[i] += factor[[]] * p[i];
                r[i] -= factor[[]] * q[i];
                r[i] * r[i]
            },
            |total| (factor[[]], squared[[]]) = (total / squared[[]], total)
        )?;
        parallel_for!(dev, "turn", 0..n, |i| p[i] = r[i] + factor[[]] * p[i])
    };
    // The right-hand side is symmetric, so n / 2 iterations reach the solution.
    let mut recording = Recording::new(&dev);
    for run in 0..n / 20 {
        let counts = spent(&dev, || recording.run(|dev| (0..10).try_for_each(|_| iterate(dev))))?;
        if run > 1 {
            assert_eq!([counts.graphs, counts.allocations, counts.copies, counts.waits], [0; 4]);
            assert!(!is_cuda_or_hip(&dev) || counts.submissions == 1, "{counts:?}");
        }
    }
    for (i, found) in x.to_vec()?.into_iter().enumerate() {
        assert!((found / ((i + 1) * (n - i)) as f64 - 1.0).abs() < 1e-9, "x[{i}] is {found}");
    }
    Ok(())
}

/// Launches of which each needs what the one before it wrote, in a place that its space alone does not show.
struct Chain {
    grid: Array<u64, 2>,
    line: Array<u64, 1>,
    list: UniqueIndices<u32>,
    tokens: UniqueToken,
    tallies: Array<u64, 1>,
}

impl Chain {
    const SIDE: usize = 6;
    const LEN: usize = 5000;

    fn new(dev: &Device) -> Result<Self> {
        Ok(Self {
            grid: Array::zeros(dev, "grid", Layout::column_major([Self::SIDE; 2]))?,
            line: Array::zeros(dev, "line", [Self::LEN])?,
            list: UniqueIndices::from_slice(dev, "list", &[4999, 3, 2500, 0])?,
            tokens: UniqueToken::with_len(5)?,
            tallies: Array::zeros(dev, "tallies", [5])?,
        })
    }

    fn step(&mut self, dev: &Device, salt: u64) -> Result<()> {
        let Self { grid, line, list, tokens, tallies } = self;
        let (side, len) = (Self::SIDE, Self::LEN);
        for rows in [0..2, 1..side] {
            parallel_for!(dev, "seed", [rows, 0..side], |[i, j]| grid[[i, j]] = (3 * grid[[i, j]] + salt) % 1009)?;
        }
        for plane in Wavefront::new([1..side, 1..side]) {
            parallel_for!(dev, "sweep", plane, |[i, j]| grid[[i, j]] += (grid[[i - 1, j]] + grid[[i, j - 1]]) % 1009)?;
        }
        for corner in [side - 1, 1] {
            parallel_for!(dev, "listed", list.view(), |k| line[k] = (2 * line[k] + grid[[corner, corner]]) % 1009)?;
        }
        parallel_scan!(dev, "prefix", 0..len, Sum, |k| line[k], |k, before, _| line[k] = before % 1009, |total| {
            grid[[0, 1]] = total
        })?;
        parallel_for!(dev, "rows", Teams::new(side).size(4), |team| {
            let mut copy = team.global_scratch::<u64, 1>([side]);
            team.for_each(0..side, |j| copy[j] = grid[[team.index(), j]] + line[len - 1 - j]);
            team.for_each(0..side, |j| grid[[team.index(), j]] = copy[side - 1 - j]);
        })?;
        parallel_for!(dev, "tally", 0..len, |k| tokens.with(|token| tallies[token] += line[k]))?;
        parallel_reduce!(dev, "gather", 0..5, Sum, |k| tallies[k], |total| grid[[1, 0]] = total)
    }
}

#[test]
fn a_chain_of_every_pattern_may_be_recorded_and_fused() -> Result<()> {
    let outcome = |dev: &Device, records: bool, fuses: bool| -> Result<(Vec<u64>, Counts)> {
        let (mut chain, mut recording, mut counts) = (Chain::new(dev)?, Recording::new(dev), dev.counts());
        for salt in 1..5 {
            let mut step =
                |dev: &Device| if fuses { dev.fused(|dev| chain.step(dev, salt)) } else { chain.step(dev, salt) };
            counts = spent(dev, || if records { recording.run(&mut step) } else { step(dev) })?;
        }
        Ok(([chain.grid.to_vec()?, chain.line.to_vec()?].concat(), counts))
    };
    let (expected, _) = outcome(&Device::open("serial")?, false, false)?;
    let dev = Device::from_env()?;
    for (records, fuses) in [(false, false), (true, false), (false, true), (true, true)] {
        let (found, counts) = outcome(&dev, records, fuses)?;
        assert!(found == expected, "recorded: {records}, fused: {fuses}");
        assert_eq!([counts.graphs, counts.allocations, counts.waits], [0; 3], "recorded: {records}, fused: {fuses}");
    }
    Ok(())
}
