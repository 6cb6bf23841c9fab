//! a = b + αc

use crate::suite::prelude::*;

pub struct Triad {
    a: Array<f64, 1>,
    b: Array<f64, 1>,
    c: Array<f64, 1>,
    alpha: f64,
}

impl Kernel for Triad {
    const NAME: &str = "Stream_TRIAD";
    const DEFAULT_REPS: usize = 1000;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 24 * n, flops: 2 * n, memory: 24 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        let a = inputs.constant("a", [n], 0.0)?;
        Ok(Self { a, b: inputs.ramp("b", [n])?, c: inputs.ramp("c", [n])?, alpha: inputs.scalar() })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read b, c; write a);
        for ((a, b), c) in a.iter_mut().zip(b).zip(c) {
            *a = b + self.alpha * c;
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.a.len(), |i| self.a[i] = self.b[i] + self.alpha * self.c[i])
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.a)
    }
}
