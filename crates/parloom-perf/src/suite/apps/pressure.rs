//! The pressure of an ideal gas, with cut-offs, as in LULESH's equation of state.

use crate::suite::prelude::*;

#[derive(Clone, Copy, Portable)]
struct Limits {
    negligible: f64,
    least: f64,
    void_volume: f64,
}

#[portable]
impl Limits {
    fn apply(self, pressure: f64, volume: f64) -> f64 {
        let vanishes = pressure.abs() < self.negligible || volume >= self.void_volume;
        self.least.max(if vanishes { 0.0 } else { pressure })
    }
}

pub struct Pressure {
    compression: Array<f64, 1>,
    /// The derivative of pressure by energy.
    slope: Array<f64, 1>,
    pressure: Array<f64, 1>,
    energy: Array<f64, 1>,
    volume: Array<f64, 1>,
    gamma_minus_one: f64,
    limits: Limits,
}

impl Kernel for Pressure {
    const NAME: &str = "Apps_PRESSURE";
    const DEFAULT_REPS: usize = 700;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 48 * n, flops: 3 * n, memory: 40 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self {
            compression: inputs.ramp("compression", [n])?,
            slope: inputs.ramp("slope", [n])?,
            pressure: inputs.constant("pressure", [n], 0.0)?,
            energy: inputs.ramp("energy", [n])?,
            volume: inputs.ramp("volume", [n])?,
            gamma_minus_one: inputs.scalar(),
            limits: Limits { negligible: inputs.scalar(), least: inputs.scalar(), void_volume: inputs.scalar() },
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read compression, energy, volume; write slope, pressure);
        for (slope, compression) in slope.iter_mut().zip(compression) {
            *slope = self.gamma_minus_one * (1.0 + compression);
        }
        for (((pressure, slope), energy), &volume) in pressure.iter_mut().zip(&*slope).zip(energy).zip(volume) {
            *pressure = self.limits.apply(slope * energy, volume);
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let n = self.slope.len();
        parallel_for!(dev, "Apps_PRESSURE slope", 0..n, |i| {
            self.slope[i] = self.gamma_minus_one * (1.0 + self.compression[i]);
        })?;
        parallel_for!(dev, "Apps_PRESSURE pressure", 0..n, |i| {
            self.pressure[i] = self.limits.apply(self.slope[i] * self.energy[i], self.volume[i]);
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.pressure)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::tests::{MIXED_LEN, check_on, mixed};

    /// RAJAPerf's own inputs leave every zone at the least pressure. The checksum is of its kernel on these.
    #[test]
    fn parloom_matches_on_every_branch() -> Result<()> {
        let new = |inputs: &mut Inputs| {
            Ok(Pressure {
                compression: mixed(inputs, 0)?,
                energy: mixed(inputs, 1)?,
                volume: mixed(inputs, 2)?,
                gamma_minus_one: 0.4,
                limits: Limits { negligible: 0.11, least: -0.3, void_volume: 1.51 },
                ..Pressure::new(inputs, MIXED_LEN)?
            })
        };
        check_on(new, 83.956_108_017_035)
    }
}
