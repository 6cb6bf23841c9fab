//! Sorts of random keys, alone or with a value each. Every repetition sorts a row of its own.

use parloom::sort::{sort, sort_by_key};

use crate::suite::prelude::*;

pub struct Sort<const PAIRS: bool> {
    keys: Array<f64, 2>,
    values: Array<f64, 2>,
    /// The standard library sorts only one slice.
    pairs: Vec<(f64, f64)>,
    sorted_rows: usize,
}

impl<const PAIRS: bool> Kernel for Sort<PAIRS> {
    const NAME: &str = if PAIRS { "Algorithm_SORTPAIRS" } else { "Algorithm_SORT" };
    const DEFAULT_REPS: usize = 20;
    const TOLERANCE: Tolerance = if PAIRS { Tolerance::Normal } else { Tolerance::Tight };
    const MEMORY_GROWS_WITH_REPS: bool = true;

    fn work(n: usize) -> Work {
        // A lower bound for any sort: one read and one write.
        let row = if PAIRS { 16 * n } else { 8 * n };
        Work { problem_size: n, bytes: 2 * row, flops: 0, memory: row }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        let (rows, paired) = (inputs.reps, if PAIRS { n } else { 0 });
        Ok(Self {
            keys: inputs.random("keys", [rows, n])?,
            values: inputs.random("values", [rows, paired])?,
            pairs: vec![(1.0, 1.0); paired],
            sorted_rows: 0,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        let [_, n] = self.keys.shape();
        let row = self.sorted_rows * n..(self.sorted_rows + 1) * n;
        self.sorted_rows += 1;
        slices!(self; write keys, values);
        if PAIRS {
            for (pair, i) in self.pairs.iter_mut().zip(row.clone()) {
                *pair = (keys[i], values[i]);
            }
            self.pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            for (pair, i) in self.pairs.iter().zip(row) {
                (keys[i], values[i]) = *pair;
            }
        } else {
            keys[row].sort_unstable_by(f64::total_cmp);
        }
        Ok(())
    }

    fn parloom(&mut self, _: &Device) -> Result<()> {
        let row = self.sorted_rows;
        self.sorted_rows += 1;
        if PAIRS { sort_by_key(self.keys.row_mut(row), self.values.row_mut(row)) } else { sort(self.keys.row_mut(row)) }
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.keys)?;
        sum.array(&self.values)
    }
}
