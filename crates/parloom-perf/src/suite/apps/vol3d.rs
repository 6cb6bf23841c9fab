//! The volume of each hexahedral zone.

use super::per_zone::ZoneFunction;
use super::vector::Vector;
use crate::suite::prelude::*;

#[derive(Clone, Copy, Portable)]
pub struct Vol3d;

#[portable]
impl ZoneFunction for Vol3d {
    const NAME: &str = "Apps_VOL3D";
    const DEFAULT_REPS: usize = 100;
    const FLOPS: usize = 72;

    /// The volume of a trilinear hexahedron is a twelfth of three triple products of the diagonals of its faces.
    fn of(p: [Vector; 8]) -> f64 {
        // Along each axis: the face diagonals that end at the last corner, and that start at the first.
        let upper: [Vector; 3] = std::array::from_fn(|axis| p[7] - p[1 << axis]);
        let lower: [Vector; 3] = std::array::from_fn(|axis| p[7 - (1 << axis)] - p[0]);
        let triple = |a: usize| (upper[a] + lower[a]).dot(upper[(a + 1) % 3].cross(lower[(a + 2) % 3]));
        (triple(0) + triple(1) + triple(2)) * (1.0 / 12.0)
    }
}
