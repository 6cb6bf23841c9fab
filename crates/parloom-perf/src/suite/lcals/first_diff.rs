//! The differences of neighbouring values.

use crate::suite::prelude::*;

pub struct FirstDiff {
    differences: Array<f64, 1>,
    values: Array<f64, 1>,
}

impl Kernel for FirstDiff {
    const NAME: &str = "Lcals_FIRST_DIFF";
    const DEFAULT_REPS: usize = 2000;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 16 * n + 8, flops: n, memory: 16 * n + 8 }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { differences: inputs.constant("differences", [n], 0.0)?, values: inputs.random("values", [n + 1])? })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read values; write differences);
        for (difference, pair) in differences.iter_mut().zip(values.windows(2)) {
            *difference = pair[1] - pair[0];
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.differences.len(), |i| {
            self.differences[i] = self.values[i + 1] - self.values[i];
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.differences)
    }
}
