//! An integration predictor: row 0 of a table becomes a weighted sum of ten other rows.

use crate::suite::prelude::*;

#[portable]
fn predict(weights: [f64; 7], pair_weight: f64, row: impl Fn(usize) -> f64) -> f64 {
    (0..7).fold(row(2) + pair_weight * (row(4) + row(5)), |sum, k| sum + weights[k] * row(6 + k))
}

pub struct IntPredict {
    table: Array<f64, 2>,
    /// Of rows 6 to 12.
    weights: [f64; 7],
    /// Of rows 4 and 5.
    pair_weight: f64,
}

impl Kernel for IntPredict {
    const NAME: &str = "Lcals_INT_PREDICT";
    const DEFAULT_REPS: usize = 400;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 88 * n, flops: 17 * n, memory: 104 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        Ok(Self {
            table: inputs.constant("table", [13, n], 1.0)?,
            weights: std::array::from_fn(|_| inputs.scalar()),
            pair_weight: inputs.scalar(),
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        let [_, n] = self.table.shape();
        slices!(self; write table);
        let (first, rest) = table.split_at_mut(n);
        let rows: [&[f64]; 12] = std::array::from_fn(|k| &rest[k * n..][..n]);
        for (i, prediction) in first.iter_mut().enumerate() {
            *prediction = predict(self.weights, self.pair_weight, |row| rows[row - 1][i]);
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.table.shape()[1], |i| {
            self.table[[0, i]] = predict(self.weights, self.pair_weight, |row| self.table[[row, i]]);
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.values(self.table.row(0).to_vec()?);
        Ok(())
    }
}
