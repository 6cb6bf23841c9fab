//! Two sweeps of a 3-point average, from one array to the other and back.

use crate::suite::prelude::*;

/// To PolyBench's five digits.
const THIRD: f64 = 0.33333;

pub struct Jacobi1d {
    a: Array<f64, 1>,
    b: Array<f64, 1>,
}

impl Kernel for Jacobi1d {
    const NAME: &str = "Polybench_JACOBI_1D";
    const DEFAULT_REPS: usize = 1600;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 32 * (n + 1), flops: 6 * n, memory: 16 * (n + 2) }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        let shape = [n + 2];
        Ok(Self { a: inputs.ramp("a", shape)?, b: inputs.ramp("b", shape)? })
    }

    fn base_seq(&mut self) -> Result<()> {
        let sweep = |old: &[f64], new: &mut [f64]| {
            new[1..].iter_mut().zip(old.windows(3)).for_each(|(new, old)| *new = THIRD * (old[0] + old[1] + old[2]));
        };
        slices!(self; write a, b);
        sweep(a, b);
        sweep(b, a);
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let sweep = |old: &Array<f64, 1>, new: &mut Array<f64, 1>| {
            parallel_for!(dev, Self::NAME, 1..old.len() - 1, |i| new[i] = THIRD * (old[i - 1] + old[i] + old[i + 1]))
        };
        sweep(&self.a, &mut self.b)?;
        sweep(&self.b, &mut self.a)
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.a)?;
        sum.array(&self.b)
    }
}
