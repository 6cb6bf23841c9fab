//! The sum of 26 vectors, which reach the kernel as an array of views.

use crate::suite::prelude::*;

const TERMS: usize = 26;

pub struct ArrayOfViews {
    y: Array<f64, 1>,
    x: Array<f64, 2>,
}

impl Kernel for ArrayOfViews {
    const NAME: &str = "Basic_ARRAY_OF_PTRS";
    const DEFAULT_REPS: usize = 50;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 8 * (TERMS + 1) * n, flops: TERMS * n, memory: 8 * (TERMS + 1) * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { y: inputs.constant("y", [n], 0.0)?, x: inputs.ramp("x", [TERMS, n])? })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read x; write y);
        let terms: [&[f64]; TERMS] = std::array::from_fn(|k| &x[k * y.len()..][..y.len()]);
        for (i, y) in y.iter_mut().enumerate() {
            *y = terms.iter().map(|term| term[i]).sum();
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let terms: [View<f64, 1>; TERMS] = std::array::from_fn(|k| self.x.row(k));
        parallel_for!(dev, Self::NAME, 0..self.y.len(), |i| {
            let mut sum = 0.0;
            for k in 0..TERMS {
                sum += terms[k][i];
            }
            self.y[i] = sum;
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.y)
    }
}
