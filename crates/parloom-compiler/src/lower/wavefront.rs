//! One plane of a wavefront. Counters cover all axes but the last, whose step makes up the plane's level.

use super::Lowering;
use crate::ir::{Binary, Compare, Operand};
use crate::scalar::Scalar;

pub(super) struct Plane {
    /// The first index of each axis, and 1 or -1 for its direction.
    axes: Vec<(Operand, Operand)>,
    level: Operand,
    last_len: Operand,
}

impl Lowering<'_> {
    pub(super) fn plane(&mut self, ty: Scalar, rank: usize) -> Plane {
        let mut input = |ty| Operand::Input(self.input(ty));
        let axes = (0..rank).map(|_| (input(ty), input(Scalar::I64))).collect();
        Plane { axes, level: input(Scalar::I64), last_len: input(Scalar::I64) }
    }

    fn plane_steps(&mut self, plane: &Plane, counters: &[Operand]) -> Vec<Operand> {
        let last = counters.iter().fold(plane.level, |left, steps| self.binary(Binary::Sub, left, *steps));
        [counters, &[last]].concat()
    }

    /// Whether the counters stand for a point of the box.
    pub(super) fn is_in_plane(&mut self, plane: &Plane, counters: &[Operand]) -> Operand {
        let last = self.plane_steps(plane, counters)[counters.len()];
        let above = self.compare(Compare::Ge, last, Operand::integer(Scalar::I64, 0));
        let below = self.compare(Compare::Lt, last, plane.last_len);
        self.binary(Binary::And, above, below)
    }

    pub(super) fn plane_point(&mut self, plane: &Plane, counters: &[Operand]) -> Vec<Operand> {
        let steps = self.plane_steps(plane, counters);
        let index = |(&(first, direction), steps)| {
            let (start, distance) = (self.cast(first, Scalar::I64), self.binary(Binary::Mul, steps, direction));
            let index = self.binary(Binary::Add, start, distance);
            self.cast(index, self.tables.type_of(first))
        };
        plane.axes.iter().zip(steps).map(index).collect()
    }
}
