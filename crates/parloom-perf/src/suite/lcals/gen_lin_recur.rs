//! Two steps of many independent linear recurrences: the first visits them forwards, and the second backwards.

use crate::suite::prelude::*;

/// The output and the next state.
#[portable]
fn step(state: f64, gain: f64, offset: f64) -> (f64, f64) {
    let output = gain * state + offset;
    (output, output - state)
}

pub struct GenLinRecur {
    output: Array<f64, 1>,
    state: Array<f64, 1>,
    offset: Array<f64, 1>,
    gain: Array<f64, 1>,
}

impl Kernel for GenLinRecur {
    const NAME: &str = "Lcals_GEN_LIN_RECUR";
    const DEFAULT_REPS: usize = 500;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 80 * n, flops: 6 * n, memory: 32 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self {
            output: inputs.constant("output", [n], 0.0)?,
            state: inputs.ramp("state", [n])?,
            offset: inputs.ramp("offset", [n])?,
            gain: inputs.ramp("gain", [n])?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read offset, gain; write output, state);
        let n = output.len();
        let mut advance = |i: usize| (output[i], state[i]) = step(state[i], gain[i], offset[i]);
        (0..n).for_each(&mut advance);
        (0..n).rev().for_each(advance);
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let n = self.output.len();
        parallel_for!(dev, "Lcals_GEN_LIN_RECUR forwards", 0..n, |i| {
            (self.output[i], self.state[i]) = step(self.state[i], self.gain[i], self.offset[i]);
        })?;
        parallel_for!(dev, "Lcals_GEN_LIN_RECUR backwards", (0..n).rev(), |i| {
            (self.output[i], self.state[i]) = step(self.state[i], self.gain[i], self.offset[i]);
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.output)
    }
}
