//! The library's fill.

use crate::suite::prelude::*;

pub struct Memset {
    x: Array<f64, 1>,
    value: f64,
}

impl Kernel for Memset {
    const NAME: &str = "Algorithm_MEMSET";
    const DEFAULT_REPS: usize = 100;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 8 * n, flops: 0, memory: 8 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { x: inputs.constant("x", [n], super::UNWRITTEN)?, value: 0.0 })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; write x);
        x.fill(self.value);
        Ok(())
    }

    fn parloom(&mut self, _: &Device) -> Result<()> {
        self.x.fill(self.value)
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.x)
    }
}
