//! a · b, summed over the repetitions

use crate::suite::blocked::sum_of;
use crate::suite::prelude::*;

pub struct Dot {
    a: Array<f64, 1>,
    b: Array<f64, 1>,
    total: f64,
}

impl Kernel for Dot {
    const NAME: &str = "Stream_DOT";
    const DEFAULT_REPS: usize = 2000;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 16 * n, flops: 2 * n, memory: 16 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { a: inputs.ramp("a", [n])?, b: inputs.ramp("b", [n])?, total: 0.0 })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read a, b);
        self.total += sum_of(a.len(), |i| a[i] * b[i]);
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        self.total += parallel_reduce!(dev, Self::NAME, 0..self.a.len(), Sum, |i| self.a[i] * self.b[i])?;
        Ok(())
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.scalar(self.total);
        Ok(())
    }
}
