//! What a kernel iterates over.

mod axis;
mod boxes;
mod checkerboard;

use std::ops::Range;

pub use axis::Axis;
pub use checkerboard::Checkerboard;
use parloom_compiler::syntax;

use crate::backend::Words;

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

    /// The start of a piece of a row, and how to go on from there.
    #[doc(hidden)]
    type Row: Copy;

    #[doc(hidden)]
    fn index_at(&self, position: u64) -> Self::Index;

    /// The index `steps` along the piece.
    #[doc(hidden)]
    fn along(row: Self::Row, steps: u64) -> Self::Index;

    /// As [`for_each_row`], for positions that are not empty.
    #[doc(hidden)]
    fn visit_rows(&self, positions: Range<u64>, visit: impl FnMut(Self::Row, u64, u64));
}

/// A range of any integer type, a box of ranges, or a [`Checkerboard`].
///
/// | space | indices |
/// |---|---|
/// | `2..5`, `2..=4` | 2, 3, 4 |
/// | `(2..16).step_by(4)` | 2, 6, 10, 14 |
/// | `(3..=11).rev().step_by(4)` | 11, 7, 3 |
/// | `[0..2, 5..7]` | `[0, 5]`, `[0, 6]`, `[1, 5]`, `[1, 6]` |
///
/// As in Rust, a range that ends before it starts is empty. A box is a Rust array, so its axes have one type: where one
/// is stepped, write the others with `step_by(1)`. Scans and the ties of `MinLoc` follow the order shown.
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

    /// No row is longer.
    fn row_len(&self) -> u64;

    fn write_words(&self, words: &mut Words);
}

/// Calls `visit` with the start, first position and length of each piece of a row in `positions`.
#[inline(always)]
pub(crate) fn for_each_row<S: Space>(space: &S, positions: Range<u64>, visit: impl FnMut(S::Row, u64, u64)) {
    if !positions.is_empty() {
        space.visit_rows(positions, visit);
    }
}
