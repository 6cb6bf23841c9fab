//! Boxes: arrays of ranges, whose index is an array.

use std::ops::Range;

use parloom_compiler::syntax;

use super::axis::advanced;
use super::{Axis, IndexSpace, Rows, ScanSpace, Space, Unhinted};
use crate::backend::{Arguments, Context};
use crate::value::Machine;

impl<A: Axis, const N: usize> Rows for [A; N] {
    const KIND: syntax::Space = syntax::Space::Box(A::Integer::SCALAR, A::STRIDE, N);

    #[inline(always)]
    fn count(&self) -> u64 {
        self.iter().fold(1, |count, axis| count.saturating_mul(axis.steps()))
    }

    #[inline]
    fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) {
        for axis in self {
            axis.pass(arguments);
        }
    }
}

impl<A: Axis, const N: usize> Space for [A; N] {
    type Index = [A::Integer; N];
    type Location = [A::Integer; N];
    /// With the axis that the row runs along, and its gap.
    type Row = (Self::Index, usize, u64);

    #[inline(always)]
    fn location_at(&self, mut position: u64) -> Self::Index {
        let mut index = self.each_ref().map(Axis::first);
        for axis in (0..N).rev() {
            let steps = self[axis].steps().max(1);
            index[axis] = advanced::<A>(index[axis], self[axis].gap(), position % steps);
            position /= steps;
        }
        index
    }

    #[inline(always)]
    fn along((mut index, axis, gap): Self::Row, steps: u64) -> Self::Index {
        // Where the axis is a constant, this folds to one addition.
        for (number, coordinate) in index.iter_mut().enumerate() {
            *coordinate = advanced::<A>(*coordinate, gap, if number == axis { steps } else { 0 });
        }
        index
    }

    #[inline(always)]
    fn visit_rows(&self, positions: Range<u64>, across: Option<usize>, mut visit: impl FnMut(Self::Row, u64, u64)) {
        let (mut position, row_len) = (positions.start, self.last().map_or(1, Axis::steps));
        let before = if position < row_len { position } else { position % row_len };
        let mut left_in_row = if across.is_some() { u64::MAX } else { row_len - before };
        let axis = across.unwrap_or(N.wrapping_sub(1));
        let (mut index, gap) = (self.location_at(position), self.get(axis).map_or(1, Axis::gap));
        loop {
            let len = left_in_row.min(positions.end - position);
            visit((index, axis, gap), position, len);
            position += len;
            if position == positions.end || N < 2 {
                return;
            }
            (index, left_in_row) = (next_row(self, index), row_len);
        }
    }

    #[inline(always)]
    fn enter(&self, _: Context, index: Self::Index) -> Self::Index {
        index
    }
}

impl<A: Axis, const N: usize> IndexSpace for [A; N] {}

impl<A: Axis, const N: usize> ScanSpace for [A; N] {}

impl<A: Axis, const N: usize> Unhinted for [A; N] {}

/// The first index of the row after that of `index`.
#[inline(always)]
pub(super) fn next_row<A: Axis, const N: usize>(axes: &[A; N], mut index: [A::Integer; N]) -> [A::Integer; N] {
    let mut carry = true;
    for axis in (0..N).rev() {
        if carry {
            let (first, gap) = (axes[axis].first(), axes[axis].gap());
            carry = axis == N - 1 || index[axis] == advanced::<A>(first, gap, axes[axis].steps() - 1);
            index[axis] = if carry { first } else { advanced::<A>(index[axis], gap, 1) };
        }
    }
    index
}
