//! The real roots of ax² + bx + c, or zeros where there are none.

use crate::suite::prelude::*;

#[portable]
fn roots(a: f64, b: f64, c: f64) -> (f64, f64) {
    let discriminant = b * b - 4.0 * a * c;
    if discriminant >= 0.0 {
        let root = discriminant.sqrt();
        ((-b - root) / (2.0 * a), (-b + root) / (2.0 * a))
    } else {
        (0.0, 0.0)
    }
}

pub struct IfQuad {
    a: Array<f64, 1>,
    b: Array<f64, 1>,
    c: Array<f64, 1>,
    x1: Array<f64, 1>,
    x2: Array<f64, 1>,
}

impl Kernel for IfQuad {
    const NAME: &str = "Basic_IF_QUAD";
    const DEFAULT_REPS: usize = 180;

    fn work(n: usize) -> Work {
        // Half of the equations have roots.
        Work { problem_size: n, bytes: 40 * n, flops: 4 * n + 7 * n / 2, memory: 40 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self {
            a: inputs.signed_ramp("a", [n])?,
            b: inputs.ramp("b", [n])?,
            c: inputs.ramp("c", [n])?,
            x1: inputs.constant("x1", [n], 0.0)?,
            x2: inputs.constant("x2", [n], 0.0)?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read a, b, c; write x1, x2);
        for i in 0..a.len() {
            (x1[i], x2[i]) = roots(a[i], b[i], c[i]);
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.a.len(), |i| {
            (self.x1[i], self.x2[i]) = roots(self.a[i], self.b[i], self.c[i]);
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.x1)?;
        sum.array(&self.x2)
    }
}
