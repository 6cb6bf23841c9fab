//! Boxes: arrays of ranges, whose index is an array.

use std::ops::Range;

use parloom_compiler::syntax;

use super::axis::advanced;
use super::{Axis, IndexSpace, Rows, Space};
use crate::backend::Words;
use crate::value::Machine;

impl<A: Axis, const N: usize> Rows for [A; N] {
    const KIND: syntax::Space = syntax::Space::Box(A::Integer::SCALAR, A::STRIDE, N);

    #[inline(always)]
    fn count(&self) -> u64 {
        self.iter().fold(1, |count, axis| count.saturating_mul(axis.steps()))
    }

    #[inline(always)]
    fn row_len(&self) -> u64 {
        self.last().map_or(1, Axis::steps)
    }

    #[inline]
    fn write_words(&self, words: &mut Words) {
        self.iter().for_each(|axis| axis.write_words(words));
    }
}

impl<A: Axis, const N: usize> Space for [A; N] {
    type Index = [A::Integer; N];
    /// With the gap of the last axis.
    type Row = (Self::Index, u64);

    #[inline(always)]
    fn index_at(&self, mut position: u64) -> Self::Index {
        let mut index = self.each_ref().map(Axis::first);
        for axis in (0..N).rev() {
            let steps = self[axis].steps().max(1);
            index[axis] = advanced::<A>(index[axis], self[axis].gap(), position % steps);
            position /= steps;
        }
        index
    }

    #[inline(always)]
    fn along((mut index, gap): Self::Row, steps: u64) -> Self::Index {
        if let Some(last) = index.last_mut() {
            *last = advanced::<A>(*last, gap, steps);
        }
        index
    }

    #[inline(always)]
    fn visit_rows(&self, positions: Range<u64>, mut visit: impl FnMut(Self::Row, u64, u64)) {
        let (mut position, row_len) = (positions.start, self.row_len());
        let mut left_in_row = row_len - if position < row_len { position } else { position % row_len };
        let (mut index, gap) = (self.index_at(position), if N > 0 { self[N - 1].gap() } else { 1 });
        loop {
            let len = left_in_row.min(positions.end - position);
            visit((index, gap), position, len);
            position += len;
            if position == positions.end || N < 2 {
                return;
            }
            (index, left_in_row) = (next_row(self, index), row_len);
        }
    }
}

impl<A: Axis, const N: usize> IndexSpace for [A; N] {}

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
