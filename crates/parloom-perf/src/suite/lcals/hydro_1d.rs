//! A fragment of 1-D hydrodynamics: x = q + y (r z + t z′), where z′ is the next value of z.

use crate::suite::prelude::*;

pub struct Hydro1d {
    x: Array<f64, 1>,
    y: Array<f64, 1>,
    z: Array<f64, 1>,
    constants: [f64; 3],
}

impl Kernel for Hydro1d {
    const NAME: &str = "Lcals_HYDRO_1D";
    const DEFAULT_REPS: usize = 1000;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 24 * n + 8, flops: 5 * n, memory: 24 * n + 8 }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self {
            x: inputs.constant("x", [n], 0.0)?,
            y: inputs.ramp("y", [n])?,
            z: inputs.ramp("z", [n + 1])?,
            constants: std::array::from_fn(|_| inputs.scalar()),
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read y, z; write x);
        let [q, r, t] = self.constants;
        for ((x, y), z) in x.iter_mut().zip(y).zip(z.windows(2)) {
            *x = q + y * (r * z[0] + t * z[1]);
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let [q, r, t] = self.constants;
        parallel_for!(dev, Self::NAME, 0..self.x.len(), |i| {
            self.x[i] = q + self.y[i] * (r * self.z[i] + t * self.z[i + 1]);
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.x)
    }
}
