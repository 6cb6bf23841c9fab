//! Takes a new sample into a table of backward differences, of orders 0 to 9.

use crate::suite::prelude::*;

const ORDERS: usize = 10;

pub struct DiffPredict {
    table: Array<f64, 2>,
    samples: Array<f64, 1>,
}

impl Kernel for DiffPredict {
    const NAME: &str = "Lcals_DIFF_PREDICT";
    const DEFAULT_REPS: usize = 200;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 160 * n, flops: 9 * n, memory: 88 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self { table: inputs.constant("table", [ORDERS, n], 0.0)?, samples: inputs.ramp("samples", [n])? })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read samples; write table);
        let n = samples.len();
        for (i, &sample) in samples.iter().enumerate() {
            let mut difference = sample;
            for order in 0..ORDERS - 1 {
                difference -= std::mem::replace(&mut table[order * n + i], difference);
            }
            table[(ORDERS - 1) * n + i] = difference;
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.samples.len(), |i| {
            let mut difference = self.samples[i];
            for order in 0..ORDERS - 1 {
                difference -= std::mem::replace(&mut self.table[[order, i]], difference);
            }
            self.table[[ORDERS - 1, i]] = difference;
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.table)
    }
}
