//! Two explicit steps of the heat equation in 3-D, from one array to the other and back.

use crate::suite::prelude::*;
use crate::suite::sides::cube_side;

/// `pairs` holds the sum of the two neighbours along each axis.
#[portable]
fn diffuse(centre: f64, pairs: [f64; 3]) -> f64 {
    centre + 0.125 * (pairs[0] + pairs[1] + pairs[2] - 6.0 * centre)
}

pub struct Heat3d {
    a: Array<f64, 3>,
    b: Array<f64, 3>,
}

impl Kernel for Heat3d {
    const NAME: &str = "Polybench_HEAT_3D";
    const DEFAULT_REPS: usize = 400;

    fn work(size: usize) -> Work {
        let n = cube_side(size);
        let inner = n.pow(3);
        Work {
            problem_size: inner,
            bytes: 16 * (2 * inner + 6 * n * n),
            flops: 2 * 9 * inner,
            memory: 16 * (n + 2).pow(3),
        }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let shape = [cube_side(size) + 2; 3];
        Ok(Self { a: inputs.ramp("a", shape)?, b: inputs.ramp("b", shape)? })
    }

    fn base_seq(&mut self) -> Result<()> {
        let [n, ..] = self.a.shape();
        let sweep = |old: &[f64], new: &mut [f64]| {
            for i in 1..n - 1 {
                for j in 1..n - 1 {
                    let row = (i * n + j) * n;
                    for at in row + 1..row + n - 1 {
                        new[at] = diffuse(old[at], [n * n, n, 1].map(|stride| old[at - stride] + old[at + stride]));
                    }
                }
            }
        };
        slices!(self; write a, b);
        sweep(a, b);
        sweep(b, a);
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let sweep = |old: &Array<f64, 3>, new: &mut Array<f64, 3>| {
            parallel_for!(dev, Self::NAME, old.shape().map(|n| 1..n - 1), |[i, j, k]| {
                let pairs = [
                    old[[i - 1, j, k]] + old[[i + 1, j, k]],
                    old[[i, j - 1, k]] + old[[i, j + 1, k]],
                    old[[i, j, k - 1]] + old[[i, j, k + 1]],
                ];
                new[[i, j, k]] = diffuse(old[[i, j, k]], pairs);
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
