//! The sums of neighbouring values.

use crate::suite::prelude::*;

pub struct FirstSum {
    sums: Array<f64, 1>,
    values: Array<f64, 1>,
}

impl Kernel for FirstSum {
    const NAME: &str = "Lcals_FIRST_SUM";
    const DEFAULT_REPS: usize = 2000;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(size: usize) -> Work {
        let n = size.max(2);
        Work { problem_size: n, bytes: 16 * n - 8, flops: n - 1, memory: 16 * n }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let n = size.max(2);
        Ok(Self { sums: inputs.constant("sums", [n], 0.0)?, values: inputs.ramp("values", [n])? })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read values; write sums);
        for (sum, pair) in sums[1..].iter_mut().zip(values.windows(2)) {
            *sum = pair[0] + pair[1];
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 1..self.sums.len(), |i| self.sums[i] = self.values[i - 1] + self.values[i])
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.sums)
    }
}
