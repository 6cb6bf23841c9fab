//! Forms each element's mass matrix, with a sum over all quadrature points for every entry.

use super::elements;
use super::tensor::Basis;
use crate::suite::prelude::*;

const D: usize = 4;
const Q: usize = 5;
const NODES: usize = D * D * D;
const POINTS: usize = Q * Q * Q;

/// The integral of the product of two nodes' shape functions.
#[portable]
fn entry(a: usize, b: usize, basis: impl Fn([usize; 2]) -> f64, weight: impl Fn([usize; 3]) -> f64) -> f64 {
    let [x, y, z]: [[f64; Q]; 3] =
        [1, D, D * D].map(|stride| std::array::from_fn(|q| basis([q, a / stride % D]) * basis([q, b / stride % D])));
    let line = |k: usize, j: usize| (0..Q).map(|i| x[i] * weight([k, j, i])).sum::<f64>();
    (0..Q).map(|k| z[k] * (0..Q).map(|j| y[j] * line(k, j)).sum::<f64>()).sum()
}

pub struct MassAssembly {
    pub(super) basis: Basis<D, Q>,
    pub(super) weights: Array<f64, 4>,
    pub(super) matrices: Array<f64, 3>,
}

impl Kernel for MassAssembly {
    const NAME: &str = "Apps_MASS3DEA";
    const DEFAULT_SIZE: usize = 8000 * NODES;
    const DEFAULT_REPS: usize = 1;

    fn work(size: usize) -> Work {
        let n = elements(size, NODES * NODES);
        let (entries, bytes) = (n * NODES * NODES, 8 * n * (POINTS + NODES * NODES));
        Work { problem_size: entries, bytes, flops: entries * (2 * POINTS + 2 * Q * Q + 5 * Q), memory: bytes }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let n = elements(size, NODES * NODES);
        Ok(Self {
            basis: Basis::new(inputs, |_, _| 1.0)?,
            weights: inputs.constant("weights", [n, Q, Q, Q], 1.0)?,
            matrices: inputs.constant("matrices", [n, NODES, NODES], 0.0)?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        let basis = self.basis.on_host()?.to_points;
        slices!(self; read weights; write matrices);
        for (matrix, weights) in matrices.chunks_mut(NODES * NODES).zip(weights.chunks(POINTS)) {
            for (at, value) in matrix.iter_mut().enumerate() {
                *value = entry(at / NODES, at % NODES, |[q, d]| basis[q][d], |[k, j, i]| weights[(k * Q + j) * Q + i]);
            }
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let basis = self.basis.to_points.view();
        parallel_for!(dev, Self::NAME, self.matrices.shape().map(|len| 0..len), |[e, row, column]| {
            self.matrices[[e, row, column]] =
                entry(row, column, |at| basis[at], |[k, j, i]| self.weights[[e, k, j, i]]);
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.matrices)
    }
}
