//! (A B) (C D)

use super::matrix_product::{MatrixProduct, inner_extent};
use crate::suite::prelude::*;
use crate::suite::sides::square_side;

pub struct ThreeMm {
    a: Array<f64, 2>,
    b: Array<f64, 2>,
    c: Array<f64, 2>,
    d: Array<f64, 2>,
    ab: Array<f64, 2>,
    cd: Array<f64, 2>,
    abcd: Array<f64, 2>,
}

impl Kernel for ThreeMm {
    const NAME: &str = "Polybench_3MM";
    const DEFAULT_REPS: usize = 2;

    fn work(size: usize) -> Work {
        let n = square_side(size);
        let (k, m) = (inner_extent(1010, n), inner_extent(1200, n));
        Work {
            problem_size: n * n,
            bytes: 8 * n * (2 * k + 2 * m + 5 * n),
            flops: 2 * n * n * (k + m + n),
            memory: 8 * n * (2 * k + 2 * m + 3 * n),
        }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let n = square_side(size);
        let (k, m) = (inner_extent(1010, n), inner_extent(1200, n));
        Ok(Self {
            a: inputs.ramp("a", [n, k])?,
            b: inputs.ramp("b", [k, n])?,
            c: inputs.ramp("c", [n, m])?,
            d: inputs.ramp("d", [m, n])?,
            ab: inputs.constant("ab", [n, n], 0.0)?,
            cd: inputs.constant("cd", [n, n], 0.0)?,
            abcd: inputs.constant("abcd", [n, n], 0.0)?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        MatrixProduct::of(&self.a, &self.b).base_seq(&mut self.ab)?;
        MatrixProduct::of(&self.c, &self.d).base_seq(&mut self.cd)?;
        MatrixProduct::of(&self.ab, &self.cd).base_seq(&mut self.abcd)
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        MatrixProduct::of(&self.a, &self.b).parloom(dev, Self::NAME, &mut self.ab)?;
        MatrixProduct::of(&self.c, &self.d).parloom(dev, Self::NAME, &mut self.cd)?;
        MatrixProduct::of(&self.ab, &self.cd).parloom(dev, Self::NAME, &mut self.abcd)
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.abcd)
    }
}
