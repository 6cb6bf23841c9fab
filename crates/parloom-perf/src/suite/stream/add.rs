//! c = a + b

use crate::suite::prelude::*;

pub struct Add {
    a: Array<f64, 1>,
    b: Array<f64, 1>,
    c: Array<f64, 1>,
}

impl Kernel for Add {
    const NAME: &str = "Stream_ADD";
    const DEFAULT_REPS: usize = 1000;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 24 * n, flops: n, memory: 24 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { a: inputs.ramp("a", [n])?, b: inputs.ramp("b", [n])?, c: inputs.constant("c", [n], 0.0)? })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read a, b; write c);
        for ((c, a), b) in c.iter_mut().zip(a).zip(b) {
            *c = a + b;
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.c.len(), |i| self.c[i] = self.a[i] + self.b[i])
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.c)
    }
}
