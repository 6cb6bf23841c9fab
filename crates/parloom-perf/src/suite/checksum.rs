//! RAJAPerf's checksum: a sum of magnitudes, each weighted by its position and its sign.

use std::f64::consts::FRAC_1_PI;

use parloom::{Array, Portable, Result};

/// How far a checksum may be from its reference, relative to that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// Also for the kernels that RAJAPerf requires to be exact: it sums in `long double`.
    Tight,
    Normal,
    Loose,
}

impl Tolerance {
    pub fn relative(self) -> f64 {
        match self {
            Self::Tight => 1e-14,
            Self::Normal => 1e-10,
            Self::Loose => 5e-6,
        }
    }

    /// A NaN agrees with nothing. Against a reference of zero the difference is absolute.
    pub fn accepts(self, checksum: f64, reference: f64) -> bool {
        (checksum - reference).abs() <= self.relative() * if reference == 0.0 { 1.0 } else { reference.abs() }
    }
}

/// A compensated sum.
#[derive(Default)]
pub struct Checksum {
    sum: f64,
    lost: f64,
}

impl Checksum {
    /// Adds a magnitude with no weight.
    pub fn scalar(&mut self, value: f64) {
        let term = value.abs() - self.lost;
        let sum = self.sum + term;
        self.lost = (sum - self.sum) - term;
        self.sum = sum;
    }

    /// Adds a sequence. Each magnitude has a weight from 0.5 to 1.5.
    pub fn values(&mut self, values: impl IntoIterator<Item = f64>) {
        for (position, value) in values.into_iter().enumerate() {
            let phase = (position as f64 + if value >= 0.0 { 1.0 } else { 0.5 }) * FRAC_1_PI;
            self.scalar((phase - phase.floor() + 0.5) * value);
        }
    }

    /// Adds an array as one sequence, in row-major order.
    pub fn array<T: Portable + Into<f64>, const N: usize>(&mut self, array: &Array<T, N>) -> Result<()> {
        self.values(array.to_vec()?.into_iter().map(Into::into));
        Ok(())
    }

    pub fn total(&self) -> f64 {
        self.sum
    }
}
