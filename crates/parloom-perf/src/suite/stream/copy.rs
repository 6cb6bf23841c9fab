//! c = a

use crate::suite::prelude::*;

pub struct CopyLoop {
    a: Array<f64, 1>,
    c: Array<f64, 1>,
}

impl Kernel for CopyLoop {
    const NAME: &str = "Stream_COPY";
    const DEFAULT_REPS: usize = 1800;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 16 * n, flops: 0, memory: 16 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { a: inputs.ramp("a", [n])?, c: inputs.constant("c", [n], 0.0)? })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read a; write c);
        c.copy_from_slice(a);
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.c.len(), |i| self.c[i] = self.a[i])
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.c)
    }
}
