//! y += αx, with plain or atomic additions

use crate::suite::prelude::*;

pub struct Daxpy<const ATOMIC: bool> {
    y: Array<f64, 1>,
    x: Array<f64, 1>,
    alpha: f64,
}

impl<const ATOMIC: bool> Kernel for Daxpy<ATOMIC> {
    const NAME: &str = if ATOMIC { "Basic_DAXPY_ATOMIC" } else { "Basic_DAXPY" };
    const DEFAULT_REPS: usize = 500;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 24 * n, flops: 2 * n, memory: 16 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { y: inputs.constant("y", [n], 0.0)?, x: inputs.ramp("x", [n])?, alpha: inputs.scalar() })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read x; write y);
        for (y, x) in y.iter_mut().zip(x) {
            *y += self.alpha * x;
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        if ATOMIC {
            let y = self.y.atomic();
            parallel_for!(dev, Self::NAME, 0..self.x.len(), |i| {
                y[i].fetch_add(self.alpha * self.x[i]);
            })
        } else {
            parallel_for!(dev, Self::NAME, 0..self.x.len(), |i| self.y[i] += self.alpha * self.x[i])
        }
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.y)
    }
}
