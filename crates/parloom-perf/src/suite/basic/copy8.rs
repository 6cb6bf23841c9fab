//! Eight copies in one loop.

use crate::suite::prelude::*;

pub struct Copy8 {
    to: Array<f64, 2>,
    from: Array<f64, 2>,
}

impl Kernel for Copy8 {
    const NAME: &str = "Basic_COPY8";
    const DEFAULT_REPS: usize = 50;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 128 * n, flops: 0, memory: 128 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        let ramps: [_; 8] = std::array::from_fn(|_| inputs.ramp_values());
        Ok(Self {
            to: inputs.constant("to", [8, n], 0.0)?,
            from: inputs.array("from", [8, n], |at| ramps[at / n](at % n))?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read from; write to);
        let n = from.len() / 8;
        for i in 0..n {
            for k in 0..8 {
                to[k * n + i] = from[k * n + i];
            }
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.to.shape()[1], |i| {
            for k in 0..8 {
                self.to[[k, i]] = self.from[[k, i]];
            }
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        for k in 0..8 {
            sum.values(self.to.row(k).to_vec()?);
        }
        Ok(())
    }
}
