//! D = (α A B) C, with β added to every element

use super::matrix_product::{MatrixProduct, inner_extent};
use crate::suite::prelude::*;
use crate::suite::sides::square_side;

const ALPHA: f64 = 1.5;
const BETA: f64 = 1.2;

pub struct TwoMm {
    a: Array<f64, 2>,
    b: Array<f64, 2>,
    c: Array<f64, 2>,
    ab: Array<f64, 2>,
    d: Array<f64, 2>,
}

impl Kernel for TwoMm {
    const NAME: &str = "Polybench_2MM";
    const DEFAULT_REPS: usize = 2;

    fn work(size: usize) -> Work {
        let n = square_side(size);
        let k = inner_extent(1120, n);
        Work {
            problem_size: n * n,
            bytes: 8 * n * (2 * k + 4 * n),
            flops: 2 * n * n * (k + n + 1),
            memory: 8 * n * (2 * k + 3 * n),
        }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let n = square_side(size);
        let k = inner_extent(1120, n);
        Ok(Self {
            ab: inputs.constant("ab", [n, n], 0.0)?,
            a: inputs.ramp("a", [n, k])?,
            b: inputs.ramp("b", [k, n])?,
            c: inputs.ramp("c", [n, n])?,
            d: inputs.constant("d", [n, n], 0.0)?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        MatrixProduct { scale: ALPHA, ..MatrixProduct::of(&self.a, &self.b) }.base_seq(&mut self.ab)?;
        MatrixProduct { shift: BETA, ..MatrixProduct::of(&self.ab, &self.c) }.base_seq(&mut self.d)
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        MatrixProduct { scale: ALPHA, ..MatrixProduct::of(&self.a, &self.b) }.parloom(dev, Self::NAME, &mut self.ab)?;
        MatrixProduct { shift: BETA, ..MatrixProduct::of(&self.ab, &self.c) }.parloom(dev, Self::NAME, &mut self.d)
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.d)
    }
}
