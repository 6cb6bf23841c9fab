//! What a kernel iterates over.

use std::ops::{Range, RangeInclusive};

use parloom_compiler::syntax;

use crate::backend::Words;
use crate::value::{Integer, Machine};

/// What [`parallel_for!`](crate::parallel_for) iterates over: an [`IndexSpace`], or [`Teams`](crate::Teams).
///
/// A space may have up to 2^62 iterations.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot iterate over `{Self}`",
    note = "use a range such as `0..n`, an array of ranges such as `[0..n, 0..m]`, or `Teams::new(n)`"
)]
pub trait Space: Rows {
    /// What the kernel's closure receives.
    type Index: Copy;

    #[doc(hidden)]
    fn index_at(&self, position: u64) -> Self::Index;

    /// The index `steps` further along the same row.
    #[doc(hidden)]
    fn along(index: Self::Index, steps: u64) -> Self::Index;

    /// The first index of the row after that of `index`.
    #[doc(hidden)]
    fn next_row(&self, index: Self::Index) -> Self::Index;
}

/// A range of any integer type, or a box: an array of such ranges, whose index is an array.
///
/// As in Rust, a range that ends before it starts is empty. A box is walked in row-major order.
#[diagnostic::on_unimplemented(
    message = "this cannot iterate over `{Self}`",
    note = "use a range such as `0..n`, or an array of ranges such as `[0..n, 0..m]`"
)]
pub trait IndexSpace: Space {}

/// Seals [`Space`]. Iterations are numbered in row-major order, and a *row* runs along the last axis.
pub trait Rows: Clone {
    const KIND: syntax::Space;

    /// Saturates.
    fn count(&self) -> u64;

    fn row_len(&self) -> u64;

    fn write_words(&self, words: &mut Words);
}

/// Calls `visit` with the first index, first position and length of each piece of a row in `positions`.
#[inline(always)]
pub(crate) fn for_each_row<S: Space>(space: &S, positions: Range<u64>, mut visit: impl FnMut(S::Index, u64, u64)) {
    if positions.is_empty() {
        return;
    }
    let (mut position, row_len) = (positions.start, space.row_len());
    let mut left_in_row = row_len - if position < row_len { position } else { position % row_len };
    let mut index = space.index_at(position);
    loop {
        let len = left_in_row.min(positions.end - position);
        visit(index, position, len);
        position += len;
        if position == positions.end || !matches!(S::KIND, syntax::Space::Box(_, 2..)) {
            return;
        }
        (index, left_in_row) = (space.next_row(index), row_len);
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a range of integers",
    note = "write `start..end` or `start..=last`"
)]
pub trait Axis: Clone {
    type Integer: Integer;

    fn first(&self) -> Self::Integer;

    /// Saturates.
    fn steps(&self) -> u64;
}

impl<I: Integer> Axis for Range<I> {
    type Integer = I;

    #[inline(always)]
    fn first(&self) -> I {
        self.start
    }

    #[inline(always)]
    fn steps(&self) -> u64 {
        if self.is_empty() { 0 } else { self.end.to_word().wrapping_sub(self.start.to_word()) }
    }
}

impl<I: Integer> Axis for RangeInclusive<I> {
    type Integer = I;

    #[inline(always)]
    fn first(&self) -> I {
        *self.start()
    }

    #[inline(always)]
    fn steps(&self) -> u64 {
        if self.is_empty() { 0 } else { self.end().to_word().wrapping_sub(self.start().to_word()).saturating_add(1) }
    }
}

#[inline(always)]
fn advanced<I: Integer>(index: I, steps: u64) -> I {
    index.sum_with(I::from_word(steps))
}

impl<A: Axis> Rows for A {
    const KIND: syntax::Space = syntax::Space::Range(A::Integer::SCALAR);

    #[inline(always)]
    fn count(&self) -> u64 {
        self.steps()
    }

    #[inline(always)]
    fn row_len(&self) -> u64 {
        self.steps()
    }

    #[inline]
    fn write_words(&self, words: &mut Words) {
        words.push(self.first().to_word());
        words.push(self.steps());
    }
}

#[diagnostic::do_not_recommend]
impl<A: Axis> Space for A {
    type Index = A::Integer;

    #[inline(always)]
    fn index_at(&self, position: u64) -> Self::Index {
        advanced(self.first(), position)
    }

    #[inline(always)]
    fn along(index: Self::Index, steps: u64) -> Self::Index {
        advanced(index, steps)
    }

    fn next_row(&self, index: Self::Index) -> Self::Index {
        index
    }
}

#[diagnostic::do_not_recommend]
impl<A: Axis> IndexSpace for A {}

impl<A: Axis, const N: usize> Rows for [A; N] {
    const KIND: syntax::Space = syntax::Space::Box(A::Integer::SCALAR, N);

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

    #[inline(always)]
    fn index_at(&self, mut position: u64) -> Self::Index {
        let mut index = self.each_ref().map(Axis::first);
        for axis in (0..N).rev() {
            let steps = self[axis].steps().max(1);
            index[axis] = advanced(index[axis], position % steps);
            position /= steps;
        }
        index
    }

    #[inline(always)]
    fn along(mut index: Self::Index, steps: u64) -> Self::Index {
        if let Some(last) = index.last_mut() {
            *last = advanced(*last, steps);
        }
        index
    }

    #[inline(always)]
    fn next_row(&self, mut index: Self::Index) -> Self::Index {
        let mut carry = true;
        for axis in (0..N).rev() {
            if carry {
                let first = self[axis].first();
                carry = axis == N - 1 || index[axis] == advanced(first, self[axis].steps() - 1);
                index[axis] = if carry { first } else { advanced(index[axis], 1) };
            }
        }
        index
    }
}

impl<A: Axis, const N: usize> IndexSpace for [A; N] {}
