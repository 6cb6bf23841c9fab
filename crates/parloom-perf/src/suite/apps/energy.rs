//! LULESH's update of internal energy and artificial viscosity, in six passes. The work of compression is predicted at
//! the middle of the step, and corrected by Simpson's rule.

use crate::suite::prelude::*;

#[derive(Clone, Copy, Portable)]
struct Material {
    density: f64,
    negligible_energy: f64,
    least_energy: f64,
    negligible_viscosity: f64,
}

#[portable]
fn flush(value: f64, negligible: f64) -> f64 {
    if value.abs() < negligible { 0.0 } else { value }
}

#[portable]
impl Material {
    fn limit(self, energy: f64) -> f64 {
        flush(energy, self.negligible_energy).max(self.least_energy)
    }

    /// The artificial viscosity of a zone that is being compressed.
    fn viscosity(self, [energy, volume, pressure]: [f64; 3], terms: [f64; 4]) -> f64 {
        let [by_energy, by_volume, linear, quadratic] = terms;
        let squared = (by_energy * energy + by_volume * volume * volume * pressure) / self.density;
        let sound_speed = if squared > 1.111111e-37 { squared.sqrt() } else { 3.333333e-19 };
        linear * sound_speed + quadratic
    }
}

pub struct Energy {
    energy: Array<f64, 1>,
    old_energy: Array<f64, 1>,
    /// The change of volume.
    expansion: Array<f64, 1>,
    pressure: Array<f64, 1>,
    old_pressure: Array<f64, 1>,
    viscosity: Array<f64, 1>,
    old_viscosity: Array<f64, 1>,
    heat: Array<f64, 1>,
    mid_compression: Array<f64, 1>,
    mid_pressure: Array<f64, 1>,
    /// The terms of the speed of sound.
    by_volume: Array<f64, 1>,
    by_energy: Array<f64, 1>,
    /// The terms of the viscosity.
    linear: Array<f64, 1>,
    quadratic: Array<f64, 1>,
    volume: Array<f64, 1>,
    material: Material,
}

impl Kernel for Energy {
    const NAME: &str = "Apps_ENERGY";
    const DEFAULT_REPS: usize = 130;

    fn work(n: usize) -> Work {
        // Every zone of these inputs expands, so none has viscosity to compute.
        Work { problem_size: n, bytes: 216 * n, flops: (5 + 7 + 2 + 9) * n, memory: 120 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self {
            energy: inputs.constant("energy", [n], 0.0)?,
            old_energy: inputs.ramp("old_energy", [n])?,
            expansion: inputs.ramp("expansion", [n])?,
            pressure: inputs.ramp("pressure", [n])?,
            old_pressure: inputs.ramp("old_pressure", [n])?,
            viscosity: inputs.constant("viscosity", [n], 0.0)?,
            old_viscosity: inputs.ramp("old_viscosity", [n])?,
            heat: inputs.ramp("heat", [n])?,
            mid_compression: inputs.ramp("mid_compression", [n])?,
            mid_pressure: inputs.ramp("mid_pressure", [n])?,
            by_volume: inputs.ramp("by_volume", [n])?,
            by_energy: inputs.ramp("by_energy", [n])?,
            linear: inputs.ramp("linear", [n])?,
            quadratic: inputs.ramp("quadratic", [n])?,
            volume: inputs.ramp("volume", [n])?,
            material: Material {
                density: inputs.scalar(),
                negligible_energy: inputs.scalar(),
                least_energy: inputs.scalar(),
                negligible_viscosity: inputs.scalar(),
            },
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read old_energy, expansion, pressure, old_pressure, old_viscosity, heat, mid_compression);
        slices!(self; read mid_pressure, by_volume, by_energy, linear, quadratic, volume; write energy, viscosity);
        let (n, material) = (energy.len(), self.material);
        for i in 0..n {
            energy[i] = old_energy[i] + 0.5 * (heat[i] - expansion[i] * (old_pressure[i] + old_viscosity[i]));
        }
        for i in 0..n {
            viscosity[i] = if expansion[i] > 0.0 {
                0.0
            } else {
                let state = [energy[i], 1.0 / (1.0 + mid_compression[i]), mid_pressure[i]];
                material.viscosity(state, [by_energy[i], by_volume[i], linear[i], quadratic[i]])
            };
        }
        for i in 0..n {
            let (old, mid) = (old_pressure[i] + old_viscosity[i], mid_pressure[i] + viscosity[i]);
            energy[i] += expansion[i] * (1.5 * old - 2.0 * mid);
        }
        for i in 0..n {
            energy[i] = material.limit(energy[i] + 0.5 * heat[i]);
        }
        for i in 0..n {
            let (old, mid) = (old_pressure[i] + old_viscosity[i], mid_pressure[i] + viscosity[i]);
            let mut new = pressure[i];
            if expansion[i] <= 0.0 {
                new += material.viscosity(
                    [energy[i], volume[i], pressure[i]],
                    [by_energy[i], by_volume[i], linear[i], quadratic[i]],
                );
            }
            energy[i] = material.limit(energy[i] - expansion[i] * (7.0 * old - 8.0 * mid + new) / 6.0);
        }
        for i in 0..n {
            if expansion[i] <= 0.0 {
                let new = material.viscosity(
                    [energy[i], volume[i], pressure[i]],
                    [by_energy[i], by_volume[i], linear[i], quadratic[i]],
                );
                viscosity[i] = flush(new, material.negligible_viscosity);
            }
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let (n, material) = (self.energy.len(), self.material);
        let Self { energy, old_energy, expansion, pressure, old_pressure, viscosity, old_viscosity, heat, .. } = self;
        let Self { mid_compression, mid_pressure, by_volume, by_energy, linear, quadratic, volume, .. } = self;
        parallel_for!(dev, "Apps_ENERGY predict", 0..n, |i| {
            energy[i] = old_energy[i] + 0.5 * (heat[i] - expansion[i] * (old_pressure[i] + old_viscosity[i]));
        })?;
        parallel_for!(dev, "Apps_ENERGY mid viscosity", 0..n, |i| {
            viscosity[i] = if expansion[i] > 0.0 {
                0.0
            } else {
                let state = [energy[i], 1.0 / (1.0 + mid_compression[i]), mid_pressure[i]];
                material.viscosity(state, [by_energy[i], by_volume[i], linear[i], quadratic[i]])
            };
        })?;
        parallel_for!(dev, "Apps_ENERGY advance", 0..n, |i| {
            let (old, mid) = (old_pressure[i] + old_viscosity[i], mid_pressure[i] + viscosity[i]);
            energy[i] += expansion[i] * (1.5 * old - 2.0 * mid);
        })?;
        parallel_for!(dev, "Apps_ENERGY heat", 0..n, |i| {
            energy[i] = material.limit(energy[i] + 0.5 * heat[i]);
        })?;
        parallel_for!(dev, "Apps_ENERGY correct", 0..n, |i| {
            let (old, mid) = (old_pressure[i] + old_viscosity[i], mid_pressure[i] + viscosity[i]);
            let mut new = pressure[i];
            if expansion[i] <= 0.0 {
                new += material.viscosity(
                    [energy[i], volume[i], pressure[i]],
                    [by_energy[i], by_volume[i], linear[i], quadratic[i]],
                );
            }
            energy[i] = material.limit(energy[i] - expansion[i] * (7.0 * old - 8.0 * mid + new) / 6.0);
        })?;
        parallel_for!(dev, "Apps_ENERGY viscosity", 0..n, |i| {
            if expansion[i] <= 0.0 {
                let new = material.viscosity(
                    [energy[i], volume[i], pressure[i]],
                    [by_energy[i], by_volume[i], linear[i], quadratic[i]],
                );
                viscosity[i] = flush(new, material.negligible_viscosity);
            }
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.energy)?;
        sum.array(&self.viscosity)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::tests::{MIXED_LEN, check_on, mixed};

    /// RAJAPerf's own inputs leave every zone at the least energy. The checksum is of its kernel on these.
    #[test]
    fn parloom_matches_on_every_branch() -> Result<()> {
        let new = |inputs: &mut Inputs| {
            Ok(Energy {
                old_energy: mixed(inputs, 0)?,
                expansion: mixed(inputs, 1)?,
                pressure: mixed(inputs, 2)?,
                old_pressure: mixed(inputs, 3)?,
                old_viscosity: mixed(inputs, 4)?,
                heat: mixed(inputs, 5)?,
                mid_compression: mixed(inputs, 6)?,
                mid_pressure: mixed(inputs, 7)?,
                by_volume: mixed(inputs, 8)?,
                by_energy: mixed(inputs, 9)?,
                linear: mixed(inputs, 10)?,
                quadratic: mixed(inputs, 11)?,
                volume: mixed(inputs, 12)?,
                material: Material {
                    density: 1.5,
                    negligible_energy: 0.11,
                    least_energy: -1.0,
                    negligible_viscosity: 0.21,
                },
                ..Energy::new(inputs, MIXED_LEN)?
            })
        };
        check_on(new, 331.135_478_392_738)
    }
}
