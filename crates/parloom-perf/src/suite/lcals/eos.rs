//! A fragment of an equation of state: a polynomial in three constants, over a window of seven values.

use std::array::from_fn;

use crate::suite::prelude::*;

#[portable]
fn quadratic([a, b, c]: [f64; 3], at: f64) -> f64 {
    (a * at + b) * at + c
}

#[portable]
fn state([q, r, t]: [f64; 3], y: f64, z: f64, u: [f64; 7]) -> f64 {
    quadratic([quadratic([u[4], u[5], u[6]], q), quadratic([u[1], u[2], u[3]], r), quadratic([y, z, u[0]], r)], t)
}

pub struct Eos {
    x: Array<f64, 1>,
    y: Array<f64, 1>,
    z: Array<f64, 1>,
    u: Array<f64, 1>,
    constants: [f64; 3],
}

impl Kernel for Eos {
    const NAME: &str = "Lcals_EOS";
    const DEFAULT_REPS: usize = 500;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 32 * n + 48, flops: 16 * n, memory: 32 * n + 48 }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self {
            x: inputs.constant("x", [n], 0.0)?,
            y: inputs.ramp("y", [n])?,
            z: inputs.ramp("z", [n])?,
            u: inputs.ramp("u", [n + 6])?,
            constants: from_fn(|_| inputs.scalar()),
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read y, z, u; write x);
        for (((x, &y), &z), window) in x.iter_mut().zip(y).zip(z).zip(u.windows(7)) {
            *x = state(self.constants, y, z, from_fn(|k| window[k]));
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.x.len(), |i| {
            self.x[i] = state(self.constants, self.y[i], self.z[i], std::array::from_fn(|k| self.u[i + k]));
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.x)
    }
}
