//! π by the midpoint rule on 4 / (1 + x²), summed by atomic additions or by a reduction.

use crate::suite::blocked::sum_of;
use crate::suite::prelude::*;

#[portable]
fn strip(i: usize, width: f64) -> f64 {
    let x = (i as f64 + 0.5) * width;
    width / (1.0 + x * x)
}

pub struct Pi<const ATOMIC: bool> {
    n: usize,
    cell: Array<f64, 0>,
    pi: f64,
}

impl<const ATOMIC: bool> Kernel for Pi<ATOMIC> {
    const NAME: &str = if ATOMIC { "Basic_PI_ATOMIC" } else { "Basic_PI_REDUCE" };
    const DEFAULT_REPS: usize = 50;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: if ATOMIC { 16 } else { 0 }, flops: 6 * n + 1, memory: 8 }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { n, cell: inputs.constant("cell", [], 0.0)?, pi: 0.0 })
    }

    fn base_seq(&mut self) -> Result<()> {
        let width = 1.0 / self.n as f64;
        self.pi = 4.0 * sum_of(self.n, |i| strip(i, width));
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let width = 1.0 / self.n as f64;
        let quarter = if ATOMIC {
            self.cell.fill(0.0)?;
            let cell = self.cell.atomic();
            parallel_for!(dev, Self::NAME, 0..self.n, |i| {
                cell[[]].fetch_add(strip(i, width));
            })?;
            self.cell.get([])?
        } else {
            parallel_reduce!(dev, Self::NAME, 0..self.n, Sum, |i| strip(i, width))?
        };
        self.pi = 4.0 * quarter;
        Ok(())
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.scalar(self.pi);
        Ok(())
    }
}
