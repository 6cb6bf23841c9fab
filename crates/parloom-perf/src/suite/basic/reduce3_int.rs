//! The sum, the least and the greatest of integers, in one pass.

use crate::suite::prelude::*;

pub struct Reduce3Int {
    values: Array<i32, 1>,
    results: (i32, i32, i32),
}

impl Kernel for Reduce3Int {
    const NAME: &str = "Basic_REDUCE3_INT";
    const DEFAULT_REPS: usize = 50;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 4 * n, flops: 0, memory: 4 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { values: inputs.integers("values", n)?, results: (0, 0, 0) })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read values);
        self.results =
            values.iter().fold((0, i32::MAX, i32::MIN), |(sum, least, most), &v| (sum + v, least.min(v), most.max(v)));
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        self.results = parallel_reduce!(dev, Self::NAME, 0..self.values.len(), (Sum, Min, Max), |i| {
            let value = self.values[i];
            (value, value, value)
        })?;
        Ok(())
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        for result in <[i32; 3]>::from(self.results) {
            sum.scalar(result.into());
        }
        Ok(())
    }
}
