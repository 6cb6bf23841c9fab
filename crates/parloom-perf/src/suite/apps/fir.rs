//! A finite impulse response filter of 16 taps.

use crate::suite::prelude::*;

const TAPS: usize = 16;

pub struct Fir {
    taps: [f64; TAPS],
    signal: Array<f64, 1>,
    filtered: Array<f64, 1>,
}

impl Kernel for Fir {
    const NAME: &str = "Apps_FIR";
    const DEFAULT_REPS: usize = 160;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 8 * (2 * n + TAPS - 1), flops: 2 * TAPS * n, memory: 8 * (2 * n + TAPS - 1) }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self {
            taps: std::array::from_fn(|k| if k % 5 == 0 { 3.0 } else { -1.0 }),
            signal: inputs.random("signal", [n + TAPS - 1])?,
            filtered: inputs.constant("filtered", [n], 0.0)?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read signal; write filtered);
        for (filtered, window) in filtered.iter_mut().zip(signal.windows(TAPS)) {
            *filtered = self.taps.iter().zip(window).map(|(tap, value)| tap * value).sum();
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.filtered.len(), |i| {
            self.filtered[i] = (0..TAPS).map(|k| self.taps[k] * self.signal[i + k]).sum();
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.filtered)
    }
}
