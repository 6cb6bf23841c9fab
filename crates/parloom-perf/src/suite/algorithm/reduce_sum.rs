//! The sum of a vector.

use crate::suite::blocked::sum_of;
use crate::suite::prelude::*;

pub struct ReduceSum {
    x: Array<f64, 1>,
    total: f64,
}

impl Kernel for ReduceSum {
    const NAME: &str = "Algorithm_REDUCE_SUM";
    const DEFAULT_REPS: usize = 50;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 8 * n, flops: n, memory: 8 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { x: inputs.ramp("x", [n])?, total: 0.0 })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read x);
        self.total = sum_of(x.len(), |i| x[i]);
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        self.total = parallel_reduce!(dev, Self::NAME, 0..self.x.len(), Sum, |i| self.x[i])?;
        Ok(())
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.scalar(self.total);
        Ok(())
    }
}
