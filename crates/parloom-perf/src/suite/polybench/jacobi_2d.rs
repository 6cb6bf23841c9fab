//! Two sweeps of a 5-point average, from one array to the other and back.

use crate::suite::prelude::*;
use crate::suite::sides::square_side;

pub struct Jacobi2d {
    a: Array<f64, 2>,
    b: Array<f64, 2>,
}

impl Kernel for Jacobi2d {
    const NAME: &str = "Polybench_JACOBI_2D";
    const DEFAULT_REPS: usize = 2000;

    fn work(size: usize) -> Work {
        let n = square_side(size);
        Work { problem_size: n * n, bytes: 32 * n * (n + 2), flops: 10 * n * n, memory: 16 * (n + 2).pow(2) }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let shape = [square_side(size) + 2; 2];
        Ok(Self { a: inputs.ramp("a", shape)?, b: inputs.ramp("b", shape)? })
    }

    fn base_seq(&mut self) -> Result<()> {
        let [n, _] = self.a.shape();
        let sweep = |old: &[f64], new: &mut [f64]| {
            for i in 1..n - 1 {
                for at in i * n + 1..(i + 1) * n - 1 {
                    new[at] = 0.2 * (old[at - n] + old[at - 1] + old[at] + old[at + 1] + old[at + n]);
                }
            }
        };
        slices!(self; write a, b);
        sweep(a, b);
        sweep(b, a);
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let sweep = |old: &Array<f64, 2>, new: &mut Array<f64, 2>| {
            parallel_for!(dev, Self::NAME, old.shape().map(|n| 1..n - 1), |[i, j]| {
                new[[i, j]] =
                    0.2 * (old[[i - 1, j]] + old[[i, j - 1]] + old[[i, j]] + old[[i, j + 1]] + old[[i + 1, j]]);
            })
        };
        sweep(&self.a, &mut self.b)?;
        sweep(&self.b, &mut self.a)
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.a)?;
        sum.array(&self.b)
    }
}
