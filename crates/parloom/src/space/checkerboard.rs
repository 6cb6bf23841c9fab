//! One colour of a box.
//!
//! Number the box's points in row-major order. Points `2p` and `2p + 1` always differ in colour, also across the end of
//! a row, because a pair straddles only axes of odd length. The space's position `p` is the right one of that pair.

use std::ops::Range;

use parloom_compiler::syntax;

use super::axis::plus;
use super::boxes::next_row;
use super::{Axis, IndexSpace, Rows, ScanSpace, Space, Unhinted};
use crate::backend::{Arguments, Context};
use crate::value::{Integer, Machine};

/// The points of a box whose indices have an even sum, or those with an odd one: one colour of a red-black sweep.
///
/// No two of them are neighbours along an axis, so a kernel may update each in place from such neighbours, as a 5-point
/// or 7-point stencil does. Diagonal neighbours share a colour, so a 9-point stencil is refused. Only the points of the
/// colour are iterated.
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let mut u = Array::<f64, 2>::zeros(&dev, "u", [4, 4])?;
/// u.slice_mut((0, ..)).fill(16.0)?;
/// for parity in 0..2 {
///     parallel_for!(dev, "relax", Checkerboard::new([1..3_usize, 1..3], parity), |[i, j]| {
///         u[[i, j]] = 0.25 * (u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]]);
///     })?;
/// }
/// assert_eq!(u.slice((1..3, 1..3)).to_vec()?, [4.0, 5.0, 1.0, 0.0]);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkerboard<A, const N: usize> {
    axes: [A; N],
    parity: usize,
}

impl<A: Axis, const N: usize> Checkerboard<A, N> {
    /// The points of the box `axes` whose indices add up to `parity`, modulo 2. They are taken in row-major order.
    ///
    /// There is at least one axis, and none is stepped or reversed.
    #[inline(always)]
    pub fn new(axes: [A; N], parity: usize) -> Self {
        const { assert!(N > 0, "a checkerboard needs an axis; give it a box such as `[0..n, 0..m]`") };
        const { assert!(A::STRIDE.is_unit(), "a checkerboard's axes are plain ranges; remove `step_by` and `rev`") };
        Self { axes, parity }
    }

    /// 0 where `index` has this colour, and 1 where it has the other.
    #[inline(always)]
    fn miss(&self, index: [A::Integer; N]) -> u64 {
        index.iter().fold(self.parity as u64, |sum, coordinate| sum ^ coordinate.to_word()) & 1
    }
}

impl<A: Axis, const N: usize> Rows for Checkerboard<A, N> {
    const KIND: syntax::Space = syntax::Space::Checkerboard(A::Integer::SCALAR, N);

    #[inline(always)]
    fn count(&self) -> u64 {
        // An odd point left over has the colour of the first.
        self.axes.count().saturating_add(1 - self.miss(self.axes.each_ref().map(Axis::first))) / 2
    }

    #[inline]
    fn pass(&self, arguments: &mut Arguments<'_>) {
        let words = &mut arguments.inputs;
        words.push(0);
        words.push(self.count());
        for axis in &self.axes {
            words.push(axis.first().to_word());
            words.push(last(axis).to_word());
        }
        words.push(self.parity as u64 % 2);
    }
}

#[inline(always)]
fn last<A: Axis>(axis: &A) -> A::Integer {
    plus(axis.first(), axis.steps().wrapping_sub(1))
}

/// The steps from `from` up to `to`.
#[inline(always)]
fn distance<I: Integer>(from: I, to: I) -> u64 {
    to.to_word().wrapping_sub(from.to_word())
}

impl<A: Axis, const N: usize> Space for Checkerboard<A, N> {
    type Index = [A::Integer; N];
    type Location = [A::Integer; N];
    type Row = Self::Index;

    #[inline]
    fn location_at(&self, position: u64) -> Self::Index {
        self.axes.location_at(2 * position + self.miss(self.axes.location_at(2 * position)))
    }

    #[inline(always)]
    fn along(mut index: Self::Row, steps: u64) -> Self::Index {
        index[N - 1] = plus(index[N - 1], 2 * steps);
        index
    }

    #[inline(always)]
    fn visit_rows(&self, positions: Range<u64>, _: Option<usize>, mut visit: impl FnMut(Self::Row, u64, u64)) {
        let (mut position, mut index) = (positions.start, self.location_at(positions.start));
        let mut left_in_row = distance(index[N - 1], last(&self.axes[N - 1])) / 2 + 1;
        loop {
            let len = left_in_row.min(positions.end - position);
            visit(index, position, len);
            position += len;
            if position == positions.end {
                return;
            }
            // A row of one point may have none of this colour.
            left_in_row = 0;
            while left_in_row == 0 {
                index = next_row(&self.axes, index);
                let skipped = self.miss(index);
                index[N - 1] = plus(index[N - 1], skipped);
                left_in_row = (self.axes[N - 1].steps() - skipped).div_ceil(2);
            }
        }
    }

    #[inline(always)]
    fn enter(&self, _: Context, index: Self::Index) -> Self::Index {
        index
    }
}

impl<A: Axis, const N: usize> IndexSpace for Checkerboard<A, N> {}

impl<A: Axis, const N: usize> ScanSpace for Checkerboard<A, N> {}

impl<A: Axis, const N: usize> Unhinted for Checkerboard<A, N> {}
