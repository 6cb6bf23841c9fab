//! Exclusive prefix sums.

use crate::suite::prelude::*;

pub struct Scan {
    x: Array<f64, 1>,
    y: Array<f64, 1>,
}

impl Kernel for Scan {
    const NAME: &str = "Algorithm_SCAN";
    const DEFAULT_REPS: usize = 100;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 16 * n, flops: n, memory: 16 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { x: inputs.random("x", [n])?, y: inputs.constant("y", [n], 0.0)? })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read x; write y);
        let mut before = 0.0;
        for (y, x) in y.iter_mut().zip(x) {
            *y = before;
            before += x;
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        // Nothing needs the total, and a closure that takes it spares the wait for it.
        let n = self.x.len();
        parallel_scan!(dev, Self::NAME, 0..n, Sum, |i| self.x[i], |i, before, _| self.y[i] = before, |_| {})
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.y)
    }
}
