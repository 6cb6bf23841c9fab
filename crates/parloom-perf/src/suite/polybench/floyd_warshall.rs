//! The sweeps of Floyd and Warshall's algorithm for shortest paths. As in RAJAPerf, every sweep reads the first
//! lengths, so the result is that of the last sweep alone.

use crate::suite::prelude::*;
use crate::suite::sides::square_side;

pub struct FloydWarshall {
    lengths: Array<f64, 2>,
    shortened: Array<f64, 2>,
}

impl Kernel for FloydWarshall {
    const NAME: &str = "Polybench_FLOYD_WARSHALL";
    const DEFAULT_REPS: usize = 8;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(size: usize) -> Work {
        let n = square_side(size);
        Work { problem_size: n * n, bytes: 16 * n * n * n, flops: n * n * n, memory: 16 * n * n }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let shape = [square_side(size); 2];
        Ok(Self {
            lengths: inputs.signed_ramp("lengths", shape)?,
            shortened: inputs.constant("shortened", shape, 0.0)?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        let [n, _] = self.lengths.shape();
        slices!(self; read lengths; write shortened);
        for (via, onward) in lengths.chunks(n).enumerate() {
            for (shortened, direct) in shortened.chunks_mut(n).zip(lengths.chunks(n)) {
                let first_leg = direct[via];
                for ((shortened, direct), onward) in shortened.iter_mut().zip(direct).zip(onward) {
                    *shortened = direct.min(first_leg + onward);
                }
            }
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let Self { lengths, shortened } = self;
        let [n, _] = lengths.shape();
        for via in 0..n {
            parallel_for!(dev, Self::NAME, [0..n, 0..n], |[i, j]| {
                shortened[[i, j]] = lengths[[i, j]].min(lengths[[i, via]] + lengths[[via, j]]);
            })?;
        }
        Ok(())
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.shortened)
    }
}
