//! The position of the first least value.

use crate::suite::prelude::*;

pub struct FirstMin {
    values: Array<f64, 1>,
    position: usize,
}

impl Kernel for FirstMin {
    const NAME: &str = "Lcals_FIRST_MIN";
    const DEFAULT_REPS: usize = 100;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 8 * n, flops: 0, memory: 8 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { values: inputs.array("values", [n], |i| if i == n / 2 { -1e10 } else { 0.0 })?, position: 0 })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read values);
        let mut least = f64::INFINITY;
        for (i, &value) in values.iter().enumerate() {
            if value < least {
                (least, self.position) = (value, i);
            }
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let least = parallel_reduce!(dev, Self::NAME, 0..self.values.len(), MinLoc, |i| self.values[i])?;
        self.position = least.map_or(0, |(_, position)| position);
        Ok(())
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.scalar(self.position as f64);
        Ok(())
    }
}
