//! Offsets, unique indices and checkerboards. Nothing is validated.

use std::ops::Range;

use super::{Array, Device, Result, Space};

/// The bounds of rows.
pub struct Offsets(Vec<u32>);

impl Offsets {
    /// As in parloom.
    pub fn from_slice(_: &Device, _label: &str, values: &[u32]) -> Result<Self> {
        Ok(Self(values.to_vec()))
    }

    /// As in parloom.
    pub fn row(&self, row: usize) -> Range<u32> {
        self.0[row]..self.0[row + 1]
    }
}

/// Makes an ordinary array.
pub struct UniqueIndices;

impl UniqueIndices {
    /// As in parloom.
    pub fn from_slice(device: &Device, label: &str, values: &[u32]) -> Result<Array<u32, 1>> {
        Array::from_slice(device, label, [values.len()], values)
    }
}

/// The points of a box whose indices have a sum of one parity.
pub struct Checkerboard([Range<usize>; 2], usize);

impl Checkerboard {
    /// As in parloom.
    pub fn new(axes: [Range<usize>; 2], parity: usize) -> Self {
        Self(axes, parity)
    }
}

impl Space for Checkerboard {
    type Index = [usize; 2];

    fn indices(self) -> Vec<[usize; 2]> {
        self.0.indices().into_iter().filter(|[row, column]| (row + column) % 2 == self.1).collect()
    }
}
