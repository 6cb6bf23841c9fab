//! a(k, j, i) = 10⁻⁸ ijk, over a cube

use crate::suite::prelude::*;
use crate::suite::sides::cube_side;

pub struct NestedInit {
    a: Array<f64, 3>,
}

impl Kernel for NestedInit {
    const NAME: &str = "Basic_NESTED_INIT";
    const DEFAULT_REPS: usize = 1000;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        let n = cube_side(n).pow(3);
        Work { problem_size: n, bytes: 8 * n, flops: 3 * n, memory: 8 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { a: inputs.constant("a", [cube_side(n); 3], 0.0)? })
    }

    fn base_seq(&mut self) -> Result<()> {
        let [n, ..] = self.a.shape();
        slices!(self; write a);
        for (k, plane) in a.chunks_mut(n * n).enumerate() {
            for (j, row) in plane.chunks_mut(n).enumerate() {
                for (i, a) in row.iter_mut().enumerate() {
                    *a = 1e-8 * i as f64 * j as f64 * k as f64;
                }
            }
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let [n, ..] = self.a.shape();
        parallel_for!(dev, Self::NAME, [0..n, 0..n, 0..n], |[k, j, i]| {
            self.a[[k, j, i]] = 1e-8 * i as f64 * j as f64 * k as f64;
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.a)
    }
}
