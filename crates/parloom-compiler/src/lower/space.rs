//! Spaces. Devices count from a start in steps of one, and a kernel's first statements turn counters into its index.

use super::sequence::Sequence;
use super::value::Bounds;
use super::wavefront::Plane;
use super::{Lowered, Lowering, Value};
use crate::ir::{Axis, Binary, Checkerboard, Compare, Op, Operand, RegionAxis};
use crate::scalar::Scalar;
use crate::syntax::{Space, Stride};

/// What turns a position back into an index.
pub(super) struct Shape {
    /// The start and length of each counter.
    pub axes: Vec<(Operand, Operand)>,
    /// Whether an index is an array.
    pub boxed: bool,
    pub points: Points,
}

/// What a space's counters stand for.
pub(super) enum Points {
    /// They are the indices.
    Counters,
    /// Each counts along one axis from zero.
    Stepped(Vec<Progression>),
    /// One counter, from zero, picks a pair of neighbours in the box's row-major order. One of the two has the parity.
    Checkerboard {
        axes: Vec<Bounds>,
        parity: Operand,
    },
    Plane(Plane),
}

#[derive(Clone, Copy)]
pub(super) struct Progression {
    pub first: Operand,
    /// The distance between neighbours, as a `u64`.
    pub gap: Operand,
    pub reversed: bool,
}

/// The 64-bit type that holds every value of `ty`, so that the analyses can follow arithmetic on it.
const fn widened(ty: Scalar) -> Scalar {
    if ty.is_signed() { Scalar::I64 } else { Scalar::U64 }
}

impl Lowering<'_> {
    /// Declares the inputs of a launch's space, and gives its counters.
    pub(super) fn launch_space(&mut self, space: Space) -> (Vec<Axis>, Shape) {
        let (axes, points) = match space {
            Space::Range(ty, stride) => self.ranges(ty, stride, 1),
            Space::Box(ty, stride, rank) => self.ranges(ty, stride, rank),
            Space::Teams | Space::List(..) => self.ranges(Scalar::U64, Stride::UNIT, 1),
            Space::Plane(ty, rank) => {
                (self.ranges(Scalar::I64, Stride::UNIT, rank - 1).0, Points::Plane(self.plane(ty, rank)))
            }
            Space::Hinted(space) => return self.launch_space(*space),
            Space::Checkerboard(ty, rank) => {
                let counter = self.counter(Scalar::U64);
                let mut input = |ty| Operand::Input(self.input(ty));
                let axes = (0..rank).map(|_| Bounds { start: input(ty), end: input(ty), inclusive: true }).collect();
                (vec![counter], Points::Checkerboard { axes, parity: input(Scalar::U64) })
            }
        };
        let counters = axes.iter().map(|axis| (Operand::Input(axis.start), Operand::Input(axis.len))).collect();
        (
            axes,
            Shape {
                axes: counters,
                boxed: matches!(space, Space::Box(..) | Space::Checkerboard(..) | Space::Plane(..)),
                points,
            },
        )
    }

    fn counter(&mut self, ty: Scalar) -> Axis {
        Axis { index: self.tables.new_value(ty), start: self.input(ty), len: self.input(Scalar::U64) }
    }

    fn ranges(&mut self, ty: Scalar, stride: Stride, rank: usize) -> (Vec<Axis>, Points) {
        if stride.is_unit() {
            return ((0..rank).map(|_| self.counter(ty)).collect(), Points::Counters);
        }
        let axes = (0..rank).map(|_| {
            let (counter, first, gap) = (self.counter(Scalar::U64), self.input(ty), self.input(Scalar::U64));
            let gap = if stride.stepped { Operand::Input(gap) } else { Operand::usize(1) };
            (counter, Progression { first: Operand::Input(first), gap, reversed: stride.reversed })
        });
        let (axes, progressions) = axes.unzip();
        (axes, Points::Stepped(progressions))
    }

    /// The index of the iteration that has these counters. The analyses learn which points a checkerboard holds.
    pub(super) fn own_index(&mut self, shape: &Shape, counters: &[Operand]) -> Value {
        let indices = self.indices(&shape.points, counters);
        if let (Points::Checkerboard { axes, parity }, &[Operand::Value(counter)]) = (&shape.points, counters) {
            let axes = axes.iter().zip(&indices).map(|(&Bounds { start, end, inclusive }, index)| {
                let Operand::Value(index) = *index else { unreachable!("each index is defined by a statement") };
                RegionAxis { index, start, end, inclusive }
            });
            self.tables.checkerboards.push(Checkerboard { counter, axes: axes.collect(), parity: *parity });
        }
        index_value(shape, indices)
    }

    /// The index that these counters stand for. They need not be within the space.
    pub(super) fn index_of(&mut self, shape: &Shape, counters: &[Operand]) -> Value {
        index_value(shape, self.indices(&shape.points, counters))
    }

    /// The index at a position. For teams and lists it is the position itself.
    pub(super) fn location_at(&mut self, mut position: Operand, shape: &Shape) -> Value {
        let mut counters = Vec::new();
        for (axis, &(start, len)) in shape.axes.iter().enumerate().rev() {
            let mut step = position;
            if axis > 0 {
                let len = self.binary(Binary::Max, len, Operand::usize(1));
                step = self.binary(Binary::Rem, position, len);
                position = self.binary(Binary::Div, position, len);
            }
            let step = self.cast(step, self.tables.type_of(start));
            counters.insert(0, self.binary(Binary::Add, start, step));
        }
        self.index_of(shape, &counters)
    }

    fn indices(&mut self, points: &Points, counters: &[Operand]) -> Vec<Operand> {
        match points {
            Points::Counters => counters.to_vec(),
            Points::Stepped(axes) => axes.iter().zip(counters).map(|(axis, steps)| self.term(*axis, *steps)).collect(),
            Points::Checkerboard { axes, parity } => self.coloured_point(axes, *parity, counters[0]),
            Points::Plane(plane) => self.plane_point(plane, counters),
        }
    }

    fn term(&mut self, Progression { first, gap, reversed }: Progression, steps: Operand) -> Operand {
        let ty = self.tables.type_of(first);
        let distance = self.binary(Binary::Mul, steps, gap);
        let (first, distance) = (self.cast(first, widened(ty)), self.cast(distance, widened(ty)));
        let index = self.binary(if reversed { Binary::Sub } else { Binary::Add }, first, distance);
        self.cast(index, ty)
    }

    fn coloured_point(&mut self, axes: &[Bounds], parity: Operand, pair: Operand) -> Vec<Operand> {
        let (zero, one) = (Operand::usize(0), Operand::usize(1));
        let (mut rest, mut sum) = (self.binary(Binary::Mul, pair, Operand::usize(2)), parity);
        // From the last axis to the first: the steps to the pair's first point, and where the axis wraps.
        let mut digits = Vec::new();
        for (number, axis) in axes.iter().enumerate().rev() {
            let (mut steps, mut len) = (rest, None);
            if number > 0 {
                let points = self.len_of(*axis);
                let divisor = *len.insert(self.binary(Binary::Max, points, one));
                (steps, rest) = (self.binary(Binary::Rem, rest, divisor), self.binary(Binary::Div, rest, divisor));
            }
            let start = self.cast(axis.start, Scalar::U64);
            sum = [start, steps].into_iter().fold(sum, |sum, part| self.binary(Binary::Xor, sum, part));
            digits.push((steps, len));
        }
        let mut carry = self.binary(Binary::And, sum, one);
        let mut indices = Vec::new();
        for (axis, (steps, len)) in axes.iter().rev().zip(digits) {
            let mut steps = self.binary(Binary::Add, steps, carry);
            if let Some(len) = len {
                let wraps = self.compare(Compare::Eq, steps, len);
                (steps, carry) = (self.select(wraps, zero, steps), self.select(wraps, one, zero));
            }
            let ty = self.tables.type_of(axis.start);
            let steps = self.cast(steps, ty);
            indices.insert(0, self.define(ty, Op::Binary(Binary::Add, axis.start, steps)));
        }
        indices
    }

    /// The counter of a stepped or reversed range that a team shares out, and what it stands for.
    pub(super) fn stepped_axis(&mut self, range: &Value) -> Lowered<(Bounds, Progression)> {
        let Value::Sequence(sequence) = range else { return self.untranslatable() };
        let (any, last, progression) = self.progression(sequence)?;
        let start = self.select(any, Operand::usize(0), Operand::usize(1));
        Ok((Bounds { start, end: last, inclusive: true }, progression))
    }

    /// Whether there is any index, and the number of the last, which is zero if there is none.
    fn progression(&mut self, sequence: &Sequence) -> Lowered<(Operand, Operand, Progression)> {
        Ok(match *sequence {
            Sequence::Range(bounds @ Bounds { start, end, inclusive }) => {
                let any = self.compare(if inclusive { Compare::Le } else { Compare::Lt }, start, end);
                let last = |this: &mut Self| {
                    let distance = this.len_of(Bounds { inclusive: false, ..bounds });
                    Ok(Value::Scalar(this.binary(Binary::Sub, distance, Operand::usize((!inclusive).into()))))
                };
                let last = self.branch(any, last, |_| Ok(Value::Scalar(Operand::usize(0))))?;
                (any, self.data(&last)?[0], Progression { first: start, gap: Operand::usize(1), reversed: false })
            }
            Sequence::Rev(ref inner) => {
                let (any, last, inner) = self.progression(inner)?;
                (any, last, Progression { first: self.term(inner, last), reversed: !inner.reversed, ..inner })
            }
            Sequence::StepBy(ref inner, step) => {
                let (any, last, inner) = self.progression(inner)?;
                let gap = self.binary(Binary::Mul, inner.gap, step);
                (any, self.binary(Binary::Div, last, step), Progression { gap, ..inner })
            }
            _ => return self.untranslatable(),
        })
    }

    /// The length of a range that is not empty, as a `u64`.
    pub(super) fn len_of(&mut self, Bounds { start, end, inclusive }: Bounds) -> Operand {
        let wide = widened(self.tables.type_of(start));
        let (start, end) = (self.cast(start, wide), self.cast(end, wide));
        let distance = self.binary(Binary::Sub, end, start);
        let distance = self.cast(distance, Scalar::U64);
        self.binary(Binary::Add, distance, Operand::usize(inclusive.into()))
    }
}

fn index_value(shape: &Shape, indices: Vec<Operand>) -> Value {
    if shape.boxed { Value::Array(indices.into_iter().map(Value::Scalar).collect()) } else { Value::Scalar(indices[0]) }
}
