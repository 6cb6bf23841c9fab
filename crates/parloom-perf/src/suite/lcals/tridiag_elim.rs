//! Elimination below the diagonal of a tridiagonal system, from old values, so that the rows are independent.

use crate::suite::prelude::*;

pub struct TridiagElim {
    new: Array<f64, 1>,
    old: Array<f64, 1>,
    right: Array<f64, 1>,
    scale: Array<f64, 1>,
}

impl Kernel for TridiagElim {
    const NAME: &str = "Lcals_TRIDIAG_ELIM";
    const DEFAULT_REPS: usize = 1000;

    fn work(size: usize) -> Work {
        let n = size.max(2);
        Work { problem_size: n, bytes: 32 * (n - 1), flops: 2 * (n - 1), memory: 32 * n }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let n = size.max(2);
        Ok(Self {
            new: inputs.constant("new", [n], 0.0)?,
            old: inputs.ramp("old", [n])?,
            right: inputs.ramp("right", [n])?,
            scale: inputs.ramp("scale", [n])?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read old, right, scale; write new);
        for (((new, scale), right), above) in new[1..].iter_mut().zip(&scale[1..]).zip(&right[1..]).zip(old) {
            *new = scale * (right - above);
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 1..self.new.len(), |i| {
            self.new[i] = self.scale[i] * (self.right[i] - self.old[i - 1]);
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.new)
    }
}
