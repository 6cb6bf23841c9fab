//! b = αc

use crate::suite::prelude::*;

pub struct Mul {
    b: Array<f64, 1>,
    c: Array<f64, 1>,
    alpha: f64,
}

impl Kernel for Mul {
    const NAME: &str = "Stream_MUL";
    const DEFAULT_REPS: usize = 1800;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 16 * n, flops: n, memory: 16 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { b: inputs.constant("b", [n], 0.0)?, c: inputs.ramp("c", [n])?, alpha: inputs.scalar() })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read c; write b);
        for (b, c) in b.iter_mut().zip(c) {
            *b = self.alpha * c;
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.b.len(), |i| self.b[i] = self.alpha * self.c[i])
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.b)
    }
}
