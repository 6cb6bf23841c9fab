//! Atomic additions of 1 to a ring of counters.

use crate::suite::prelude::*;

/// As in RAJAPerf's `replicate_4096` tunings.
const COUNTERS: usize = 4096;

pub struct Atomic {
    n: usize,
    counters: Array<f64, 1>,
}

impl Kernel for Atomic {
    const NAME: &str = "Algorithm_ATOMIC";
    const DEFAULT_REPS: usize = 50;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 16 * n.min(COUNTERS), flops: n, memory: 8 * COUNTERS }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { n, counters: inputs.constant("counters", [COUNTERS], 0.0)? })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; write counters);
        for i in 0..self.n {
            counters[i % COUNTERS] += 1.0;
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let counters = self.counters.atomic();
        parallel_for!(dev, Self::NAME, 0..self.n, |i| {
            counters[i % COUNTERS].fetch_add(1.0);
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.scalar(self.counters.to_vec()?.iter().sum());
        Ok(())
    }
}
