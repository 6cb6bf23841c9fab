//! Planck's distribution: intensity = scale / (exp(energy / temperature) − 1).

use crate::suite::prelude::*;

pub struct Planckian {
    scale: Array<f64, 1>,
    ratio: Array<f64, 1>,
    energy: Array<f64, 1>,
    temperature: Array<f64, 1>,
    intensity: Array<f64, 1>,
}

impl Kernel for Planckian {
    const NAME: &str = "Lcals_PLANCKIAN";
    const DEFAULT_REPS: usize = 50;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 40 * n, flops: 4 * n, memory: 40 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self {
            scale: inputs.ramp("scale", [n])?,
            ratio: inputs.ramp("ratio", [n])?,
            energy: inputs.ramp("energy", [n])?,
            temperature: inputs.ramp("temperature", [n])?,
            intensity: inputs.constant("intensity", [n], 0.0)?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read scale, energy, temperature; write ratio, intensity);
        for i in 0..scale.len() {
            ratio[i] = energy[i] / temperature[i];
            intensity[i] = scale[i] / (ratio[i].exp() - 1.0);
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.scale.len(), |i| {
            let ratio = self.energy[i] / self.temperature[i];
            self.ratio[i] = ratio;
            self.intensity[i] = self.scale[i] / (ratio.exp() - 1.0);
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.intensity)
    }
}
