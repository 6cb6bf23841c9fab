//! The input values that RAJAPerf defines.

use parloom::{Array, Device, Portable, Result};

use super::random::Rand;

const SEED: u32 = 4793;

/// How many values [`Inputs::bins`] can give.
pub const BINS: usize = 10;

/// Makes one kernel's data on a device. Values fill an array in row-major order.
///
/// The values depend on the order of the calls: each takes a turn, and turns have the scales 0.2 and 0.1 alternately.
/// Only [`array`](Self::array) takes none.
pub struct Inputs<'a> {
    pub dev: &'a Device,
    /// How many repetitions will run on the data.
    pub reps: usize,
    turns: usize,
}

impl<'a> Inputs<'a> {
    pub fn new(dev: &'a Device, reps: usize) -> Self {
        Self { dev, reps, turns: 0 }
    }

    /// Takes a turn, and gives its scale. A call alone stands for an input that RAJAPerf makes and we do not need.
    pub fn turn(&mut self) -> f64 {
        self.turns += 1;
        if self.turns % 2 == 1 { 0.2 } else { 0.1 }
    }

    /// Any values, by their position.
    pub fn array<T: Portable, const N: usize>(
        &self,
        label: &str,
        shape: [usize; N],
        value: impl FnMut(usize) -> T,
    ) -> Result<Array<T, N>> {
        let values: Vec<T> = (0..shape.iter().product()).map(value).collect();
        Array::from_slice(self.dev, label, shape, &values)
    }

    /// The values of [`ramp`](Self::ramp) by their position, for data that are arranged in some other way.
    pub fn ramp_values(&mut self) -> impl Fn(usize) -> f64 + use<> {
        let scale = self.turn();
        move |i| scale * (i as f64 + 1.1) / (i as f64 + 1.12345)
    }

    /// Values that rise towards the turn's scale.
    pub fn ramp<const N: usize>(&mut self, label: &str, shape: [usize; N]) -> Result<Array<f64, N>> {
        let ramp = self.ramp_values();
        self.array(label, shape, ramp)
    }

    /// The first value of a ramp.
    pub fn scalar(&mut self) -> f64 {
        self.ramp_values()(0)
    }

    pub fn constant<T: Portable, const N: usize>(
        &mut self,
        label: &str,
        shape: [usize; N],
        value: T,
    ) -> Result<Array<T, N>> {
        self.turn();
        self.array(label, shape, |_| value)
    }

    /// A ramp with random signs.
    pub fn signed_ramp<const N: usize>(&mut self, label: &str, shape: [usize; N]) -> Result<Array<f64, N>> {
        let (ramp, mut rand) = (self.ramp_values(), Rand::new(SEED));
        self.array(label, shape, |i| f64::from(rand.sign()) * ramp(i))
    }

    /// Random values from 0 to 1, the same in every call.
    pub fn random<const N: usize>(&mut self, label: &str, shape: [usize; N]) -> Result<Array<f64, N>> {
        self.turn();
        let mut rand = Rand::new(SEED);
        self.array(label, shape, |_| rand.fraction())
    }

    /// -1 or 1 at random, but for one -58 and one 19.
    pub fn integers(&mut self, label: &str, len: usize) -> Result<Array<i32, 1>> {
        self.turn();
        let mut rand = Rand::new(SEED);
        let mut values: Vec<i32> = (0..len).map(|_| rand.sign()).collect();
        for extreme in [-58, 19] {
            values[((len as f64 * rand.fraction()) as usize).min(len - 1)] = extreme;
        }
        Array::from_slice(self.dev, label, [len], &values)
    }

    /// Bin numbers that rise in runs of random lengths.
    pub fn bins(&mut self, len: usize) -> Result<Array<usize, 1>> {
        self.turn();
        let mut rand = Rand::new(SEED);
        let ends: [f64; BINS] = std::array::from_fn(|_| rand.fraction());
        self.array("bins", [len], |i| ends.iter().filter(|end| **end <= i as f64 / len as f64).count().min(BINS - 1))
    }
}
