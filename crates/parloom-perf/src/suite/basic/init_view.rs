//! The multiples of a step, through a view that starts at index 0 or at index 1.

use crate::suite::prelude::*;

pub struct InitView<const SHIFTED: bool> {
    a: Array<f64, 1>,
    step: f64,
}

impl<const SHIFTED: bool> Kernel for InitView<SHIFTED> {
    const NAME: &str = if SHIFTED { "Basic_INIT_VIEW1D_OFFSET" } else { "Basic_INIT_VIEW1D" };
    const DEFAULT_REPS: usize = 2500;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 8 * n, flops: n, memory: 8 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { a: inputs.constant("a", [n], 0.0)?, step: 0.00000123 })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; write a);
        for (i, a) in a.iter_mut().enumerate() {
            *a = (i + 1) as f64 * self.step;
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let n = self.a.len();
        if SHIFTED {
            let mut a = self.a.view_mut().shifted([1])?;
            parallel_for!(dev, Self::NAME, 1..n + 1, |i| a[i] = i as f64 * self.step)
        } else {
            parallel_for!(dev, Self::NAME, 0..n, |i| self.a[i] = (i + 1) as f64 * self.step)
        }
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.a)
    }
}
