//! A sum for each of a few bins, brought to the host.

use crate::suite::inputs::BINS;
use crate::suite::prelude::*;

pub struct MultiReduce {
    values: Array<f64, 1>,
    bins: Array<usize, 1>,
    sums: Array<f64, 1>,
    on_host: Vec<f64>,
}

impl Kernel for MultiReduce {
    const NAME: &str = "Basic_MULTI_REDUCE";
    const DEFAULT_REPS: usize = 50;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 16 * n + 16 * BINS, flops: n, memory: 16 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self {
            values: inputs.random("values", [n])?,
            bins: inputs.bins(n)?,
            sums: inputs.constant("sums", [BINS], 0.0)?,
            on_host: vec![0.0; BINS],
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read values, bins);
        self.on_host.fill(0.0);
        for (bin, value) in bins.iter().zip(values) {
            self.on_host[*bin] += value;
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        self.sums.fill(0.0)?;
        let sums = self.sums.atomic();
        parallel_for!(dev, Self::NAME, 0..self.bins.len(), |i| {
            sums[self.bins[i]].fetch_add(self.values[i]);
        })?;
        self.on_host = self.sums.to_vec()?;
        Ok(())
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.values(self.on_host.iter().copied());
        Ok(())
    }
}
