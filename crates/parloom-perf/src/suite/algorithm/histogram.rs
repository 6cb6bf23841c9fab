//! A count for each of a few bins, brought to the host.

use parloom::algorithm::histogram;

use crate::suite::inputs::BINS;
use crate::suite::prelude::*;

pub struct Histogram {
    bins: Array<usize, 1>,
    counts: Array<u64, 1>,
    on_host: Vec<u64>,
}

impl Kernel for Histogram {
    const NAME: &str = "Algorithm_HISTOGRAM";
    const DEFAULT_REPS: usize = 50;
    const TOLERANCE: Tolerance = Tolerance::Tight;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 8 * n + 16 * BINS, flops: 0, memory: 8 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { bins: inputs.bins(n)?, counts: inputs.constant("counts", [BINS], 0)?, on_host: vec![0; BINS] })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read bins);
        self.on_host.fill(0);
        for bin in bins {
            self.on_host[*bin] += 1;
        }
        Ok(())
    }

    fn parloom(&mut self, _: &Device) -> Result<()> {
        self.counts.fill(0)?;
        histogram!(self.bins, self.counts, |bin| bin)?;
        self.on_host = self.counts.to_vec()?;
        Ok(())
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.values(self.on_host.iter().map(|count| *count as f64));
        Ok(())
    }
}
