//! What a kernel iterates over.

mod axis;
mod boxes;
mod checkerboard;
mod hints;
mod list;
mod wavefront;

use std::ops::Range;

pub use axis::Axis;
pub use checkerboard::Checkerboard;
pub(crate) use hints::too_many_threads;
pub use hints::{Hint, Hinted};
use parloom_compiler::syntax;
pub use wavefront::{Plane, Wavefront};

use crate::backend::{Arguments, Context};

/// What a launch iterates over. It may have up to 2^62 iterations.
///
/// | space | its closure receives |
/// |---|---|
/// | An [`IndexSpace`] | Each index |
/// | A list: the `view()` of `UniqueIndices`, or of an array of integers | Each index in it, in order |
/// | A [`Plane`] of a [`Wavefront`] | Each of its points |
/// | [`Teams`](crate::Teams) | Each [`Team`](crate::Team) |
///
/// Any of them takes [hints](Hint). The iterations over [`UniqueIndices`](crate::UniqueIndices) own the elements at
/// their indices. Those over a plain array do not, as it may repeat one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot iterate over `{Self}`",
    note = "use a range such as `0..n`, an array of ranges such as `[0..n, 0..m]`, `Teams::new(n)`, or the `view()` of a list"
)]
pub trait Space: Rows {
    /// What the kernel's closure receives.
    type Index: Copy;

    /// What [`MinLoc`](crate::MinLoc) tells an iteration by: its index, a team's number, or a position in a list.
    type Location: Copy;

    /// The start of a piece of a row, and how to go on from there.
    #[doc(hidden)]
    type Row: Copy;

    #[doc(hidden)]
    fn location_at(&self, position: u64) -> Self::Location;

    /// The location `steps` along the piece.
    #[doc(hidden)]
    fn along(row: Self::Row, steps: u64) -> Self::Location;

    /// As [`for_each_row`], for positions that are not empty.
    #[doc(hidden)]
    fn visit_rows(&self, positions: Range<u64>, axis: Option<usize>, visit: impl FnMut(Self::Row, u64, u64));

    /// Begins the iteration at a location within the space.
    #[doc(hidden)]
    fn enter(&self, context: Context, location: Self::Location) -> Self::Index;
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
pub trait IndexSpace: ScanSpace<Location = <Self as Space>::Index> {}

/// A [`Space`] that [`parallel_scan!`](crate::parallel_scan) takes: any but teams and the planes of a wavefront.
#[diagnostic::on_unimplemented(
    message = "a scan cannot iterate over `{Self}`",
    note = "use a range such as `0..n`, an array of ranges such as `[0..n, 0..m]`, or the `view()` of a list"
)]
pub trait ScanSpace: Space {}

/// Every space but a [`Hinted`] one.
pub trait Unhinted: Space {}

/// Seals [`Space`]. Iterations are numbered in row-major order, and a *row* runs along the last axis.
pub trait Rows: Clone {
    const KIND: syntax::Space;

    /// How many positions there are. Saturates.
    fn count(&self) -> u64;

    fn pass<'a>(&'a self, arguments: &mut Arguments<'a>);
}

/// Calls `visit` with the start, first position and length of each piece of a row in `positions`.
///
/// Given an `axis`, a box instead visits one line along that, from the first of the positions and as long as they are.
#[inline(always)]
pub(crate) fn for_each_row<S: Space>(
    space: &S,
    positions: Range<u64>,
    axis: Option<usize>,
    visit: impl FnMut(S::Row, u64, u64),
) {
    if !positions.is_empty() {
        space.visit_rows(positions, axis, visit);
    }
}

/// Calls `visit` with each location in those rows, and its position unless an `axis` is given.
#[inline(always)]
pub(crate) fn for_each_location<S: Space>(
    space: &S,
    positions: Range<u64>,
    axis: Option<usize>,
    mut visit: impl FnMut(S::Location, u64),
) {
    for_each_row(
        space,
        positions,
        axis,
        #[inline(always)]
        |first, position, len| {
            for step in 0..len {
                visit(S::along(first, step), position + step);
            }
        },
    );
}
