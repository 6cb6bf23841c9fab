//! A loop with no body: the cost of a launch.

use crate::suite::prelude::*;

pub struct Empty {
    n: usize,
}

impl Kernel for Empty {
    const NAME: &str = "Basic_EMPTY";
    const DEFAULT_REPS: usize = 1000;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 0, flops: 0, memory: 0 }
    }

    fn new(_: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { n })
    }

    fn base_seq(&mut self) -> Result<()> {
        for _ in 0..self.n {}
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.n, |_| {})
    }

    fn checksum(&self, _: &mut Checksum) -> Result<()> {
        Ok(())
    }
}
