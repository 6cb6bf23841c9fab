//! A square or cubic mesh in flat arrays, padded with two layers of nodes below and one above.

use std::ops::Range;

use crate::suite::prelude::*;
use crate::suite::sides::{cube_side, square_side};

/// A zone has the index of its lowest node, and x is the fastest axis.
#[derive(Clone, Copy)]
pub struct Mesh<const RANK: usize> {
    /// The zones along an axis, without padding.
    pub side: usize,
}

/// The zones that are not padding. Kernels go through the list, as they would on an unstructured mesh.
pub struct Zones {
    pub list: UniqueIndices<usize>,
    pub on_host: Vec<usize>,
}

impl<const RANK: usize> Mesh<RANK> {
    pub fn of(size: usize) -> Self {
        Self { side: if RANK == 2 { square_side(size) } else { cube_side(size) } }
    }

    pub fn zone_count(self) -> usize {
        self.side.pow(RANK as u32)
    }

    /// Without padding.
    pub fn node_count(self) -> usize {
        (self.side + 1).pow(RANK as u32)
    }

    pub fn strides(self) -> [usize; RANK] {
        std::array::from_fn(|axis| (self.side + 4).pow(axis as u32))
    }

    /// The length of an array of values at nodes.
    pub fn node_len(self) -> usize {
        (self.side + 4).pow(RANK as u32)
    }

    /// Every index from the first zone of the innermost layer of padding to the last. Some wrap around the mesh's edge.
    pub fn padded_zones(self) -> Range<usize> {
        let diagonal: usize = self.strides().iter().sum();
        diagonal..(self.side + 2) * diagonal + 1
    }

    /// The memory of [`zones`](Self::zones), with the table that finds repeats while the list is validated.
    pub fn zones_bytes(self) -> usize {
        8 * self.zone_count() + 4 * self.node_len()
    }

    pub fn zones(self, dev: &Device) -> Result<Zones> {
        let index = |number: usize| {
            self.strides()
                .iter()
                .zip(0..)
                .map(|(stride, axis)| (number / self.side.pow(axis) % self.side + 2) * stride)
                .sum()
        };
        let on_host: Vec<usize> = (0..self.zone_count()).map(index).collect();
        Ok(Zones { list: UniqueIndices::from_slice(dev, "zones", &on_host)?, on_host })
    }

    /// One coordinate of every node.
    pub fn coordinates(self, inputs: &Inputs, axis: usize, spacing: f64) -> Result<Array<f64, 1>> {
        let stride = self.strides()[axis];
        inputs
            .array(["x", "y", "z"][axis], [self.node_len()], |node| (node / stride % (self.side + 4)) as f64 * spacing)
    }
}

/// The nodes of a zone. Bit `axis` of a corner's number tells its side along that axis.
#[portable]
pub fn corners(zone: usize, [_, row, plane]: [usize; 3]) -> [usize; 8] {
    std::array::from_fn(|corner| zone + corner % 2 + corner / 2 % 2 * row + corner / 4 * plane)
}
