//! One launch's inputs and outputs.

use std::fmt::Debug;

use fastrand::Rng;

use crate::output::{Float, Output, Values};
use crate::sample::Sampler;

/// All that decides a launch's inputs. Each iteration's own inputs have their own seed, so they can be drawn again.
#[derive(Clone)]
pub(crate) struct Seeds {
    pub shared: u64,
    pub rows: Vec<u64>,
}

/// Gives a kernel its inputs, and keeps its outputs.
pub struct Case {
    shared: Sampler,
    rows: Vec<Sampler>,
    pub(crate) outputs: Vec<Output>,
}

impl Case {
    pub(crate) fn new(seeds: &Seeds) -> Self {
        let rows = seeds.rows.iter().copied().map(Sampler::new).collect();
        Self { shared: Sampler::new(seeds.shared), rows, outputs: Vec::new() }
    }

    /// The number of iterations.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// A value for each iteration, which no other iteration may read.
    pub fn column<T>(&mut self, draw: fn(&mut Sampler) -> T) -> Vec<T> {
        self.rows.iter_mut().map(draw).collect()
    }

    /// Values that any iteration may read.
    pub fn table<T>(&mut self, len: usize, draw: fn(&mut Sampler) -> T) -> Vec<T> {
        (0..len).map(|_| draw(&mut self.shared)).collect()
    }

    /// A different index below twice the number of iterations for each, in no order.
    pub fn unique_indices(&mut self) -> Vec<u32> {
        let (mut all, mut rng) = (Vec::from_iter(0..2 * self.rows() as u32), Rng::with_seed(self.shared.u64()));
        rng.shuffle(&mut all);
        all.split_off(self.rows())
    }

    /// The offsets of a row of up to three entries for each iteration.
    pub fn offsets(&mut self) -> Vec<u32> {
        let mut offsets = vec![0];
        for row in 0..self.rows() {
            offsets.push(offsets[row] + self.shared.u32() % 4);
        }
        offsets
    }

    /// The source of captured values.
    pub fn shared(&mut self) -> &mut Sampler {
        &mut self.shared
    }

    /// An output of `width` words for each iteration, which must agree exactly.
    pub fn words(&mut self, name: &'static str, width: usize, words: Vec<u64>) {
        self.outputs.push(Output { name, values: Values::Words { width, words } });
    }

    /// An output whose printed forms must agree. Those tell any two floats apart, unless both are NaN.
    pub fn exact<T: Debug>(&mut self, name: &'static str, values: Vec<T>) {
        let mut printed = Vec::new();
        for value in &values {
            printed.push(format!("{value:?}"));
        }
        self.outputs.push(Output { name, values: Values::Printed(printed) });
    }

    /// An output that may be off by `ulps` units in the last place of its value, or of `floor` if that is greater.
    pub fn close<T: Float>(&mut self, name: &'static str, ulps: u32, floor: f64, values: Vec<T>) {
        let values =
            Values::Close { ulps, floor, format: T::FORMAT, values: values.into_iter().map(T::into).collect() };
        self.outputs.push(Output { name, values });
    }

    /// Sums of positive floats. Each side rounds once a row in its own order, which bounds their difference.
    pub fn sums<T: Float>(&mut self, name: &'static str, values: Vec<T>) {
        let printed = values.iter().map(|&value| format!("{:?}", value.into())).collect();
        self.outputs.push(Output { name, values: Values::Reproducible(printed) });
        self.close(name, 2 * self.rows() as u32, 0.0, values);
    }
}
