//! The library's copy within a device.

use crate::suite::prelude::*;

pub struct Memcpy {
    x: Array<f64, 1>,
    y: Array<f64, 1>,
}

impl Kernel for Memcpy {
    const NAME: &str = "Algorithm_MEMCPY";
    const DEFAULT_REPS: usize = 100;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 16 * n, flops: 0, memory: 16 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { x: inputs.constant("x", [n], 0.0)?, y: inputs.constant("y", [n], super::UNWRITTEN)? })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read x; write y);
        y.copy_from_slice(x);
        Ok(())
    }

    fn parloom(&mut self, _: &Device) -> Result<()> {
        self.y.copy_from(self.x.view())
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.y)
    }
}
