//! C = α A B. In RAJAPerf's form of it, the old C has no part in the result.

use super::matrix_product::{MatrixProduct, inner_extent};
use crate::suite::prelude::*;
use crate::suite::sides::square_side;

const ALPHA: f64 = 0.62;

pub struct Gemm {
    a: Array<f64, 2>,
    b: Array<f64, 2>,
    c: Array<f64, 2>,
}

impl Kernel for Gemm {
    const NAME: &str = "Polybench_GEMM";
    const DEFAULT_REPS: usize = 4;

    fn work(size: usize) -> Work {
        let n = square_side(size);
        let k = inner_extent(1200, n);
        let bytes = 8 * n * (2 * k + n);
        Work { problem_size: n * n, bytes, flops: n * n * (2 * k + 1), memory: bytes }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let n = square_side(size);
        let k = inner_extent(1200, n);
        Ok(Self { a: inputs.ramp("a", [n, k])?, b: inputs.ramp("b", [k, n])?, c: inputs.constant("c", [n, n], 0.0)? })
    }

    fn base_seq(&mut self) -> Result<()> {
        MatrixProduct { scale: ALPHA, ..MatrixProduct::of(&self.a, &self.b) }.base_seq(&mut self.c)
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        MatrixProduct { scale: ALPHA, ..MatrixProduct::of(&self.a, &self.b) }.parloom(dev, Self::NAME, &mut self.c)
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.c)
    }
}
