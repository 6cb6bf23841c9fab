//! Choosing part of an array.

use std::iter::StepBy;
use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use smallvec::SmallVec;

use super::geometry::Geometry;
use crate::error::{Error, ErrorKind};

/// Takes part of an array of rank `N`, which leaves rank `M`.
///
/// It is a tuple with an item for each axis, or one item alone for rank 1. A range keeps part of its axis, and an
/// index drops the axis: `(.., 1..3)`, `(5, ..)`, `2..`, `(0..10).step_by(3)`. A range cannot be reversed.
///
/// The indices are of type `I`: `usize`, or `isize` for a [`Shifted`](crate::Shifted) array.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a slice of this array",
    note = "give a tuple with a range or an index of type `{I}` for each axis, such as `(.., 1..3)`",
    note = "a range with both ends may have `step_by`, but none may have `rev`: index with `n - 1 - i` in the kernel"
)]
pub trait Slice<const N: usize, const M: usize, I = usize> {
    #[doc(hidden)]
    fn picks(self) -> [Pick; N];
}

/// What a slice takes of one axis, in the user's indices.
#[derive(Clone, Copy)]
pub enum Pick {
    Index(i128),
    /// A missing end is the axis's own. `end` is excluded.
    Range {
        start: Option<i128>,
        end: Option<i128>,
        step: usize,
    },
    /// A stepped range with no indices, which does not tell where it is.
    Nothing,
}

impl Pick {
    pub(super) const ALL: Self = Self::Range { start: None, end: None, step: 1 };

    pub(super) fn span(range: Range<usize>) -> Self {
        Self::range(&range, |index| *index as i128)
    }

    pub(super) fn range<I>(range: &impl RangeBounds<I>, widen: fn(&I) -> i128) -> Self {
        let place = |bound: Bound<&I>, [included, excluded]: [i128; 2]| match bound {
            Bound::Included(index) => Some(widen(index) + included),
            Bound::Excluded(index) => Some(widen(index) + excluded),
            Bound::Unbounded => None,
        };
        Self::Range { start: place(range.start_bound(), [0, 1]), end: place(range.end_bound(), [1, 0]), step: 1 }
    }

    /// The first index and the one after the last, along an axis that has these.
    pub(super) fn ends(self, axis: &Range<i128>) -> Range<i128> {
        match self {
            Self::Index(index) => index..index + 1,
            Self::Range { start, end, .. } => start.unwrap_or(axis.start)..end.unwrap_or(axis.end),
            Self::Nothing => axis.start..axis.start,
        }
    }

    /// Whether one ends before the other starts.
    pub(super) fn is_apart_from(self, other: Self) -> bool {
        let [a, b] = [self, other].map(|pick| pick.ends(&(i128::MIN..i128::MAX)));
        a.end <= b.start || b.end <= a.start
    }
}

/// One axis's item. `Kept` counts the axes that remain, in types, as a rank cannot be computed in a constant.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not select part of an axis",
    note = "give a range or an index of type `{I}`",
    note = "a range with both ends may have `step_by`, but none may have `rev`: index with `n - 1 - i` in the kernel"
)]
pub trait Selector<I> {
    type Kept<Later>;

    fn pick(self) -> Pick;
}

pub struct OneMore<Later>(Later);

pub trait Rank<const M: usize> {}

/// `StepBy` hides its fields, so it is asked for its first two items and its length.
fn stepped(mut indices: impl Iterator<Item = i128>) -> Pick {
    let Some(first) = indices.next() else { return Pick::Nothing };
    let step = indices.next().map_or(0, |second| second - first);
    let last = first + step * (indices.size_hint().0 as i128 + 1);
    Pick::Range { start: Some(first), end: Some(last + 1), step: step.max(1) as usize }
}

macro_rules! selectors {
    ($($index:ty),*) => {$(
        impl Selector<$index> for $index {
            type Kept<Later> = Later;

            fn pick(self) -> Pick {
                Pick::Index(self as i128)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<A: Selector<$index, Kept<()>: Rank<M>>, const M: usize> Slice<1, M, $index> for A {
            fn picks(self) -> [Pick; 1] {
                [self.pick()]
            }
        }

        selectors!(
            $index, |range| Pick::range(&range, |index: &$index| *index as i128),
            Range<$index>, RangeFrom<$index>, RangeFull, RangeInclusive<$index>, RangeTo<$index>, RangeToInclusive<$index>
        );
        selectors!(
            $index, |range| stepped(range.map(|index| index as i128)),
            StepBy<Range<$index>>, StepBy<RangeInclusive<$index>>
        );
    )*};
    ($index:ty, |$name:ident| $pick:expr, $($range:ty),*) => {$(
        impl Selector<$index> for $range {
            type Kept<Later> = OneMore<Later>;

            fn pick(self) -> Pick {
                let $name = self;
                $pick
            }
        }
    )*};
}

selectors!(usize, isize);

macro_rules! kept {
    () => { () };
    ($first:ident $($later:ident)*) => { $first::Kept<kept!($($later)*)> };
}

macro_rules! counted {
    () => { () };
    ($first:ident $($later:ident)*) => { OneMore<counted!($($later)*)> };
}

macro_rules! tuples {
    ($(($($item:ident $number:tt)*))*) => {$(
        impl Rank<{ [$($number),*].len() }> for counted!($($item)*) {}

        impl<I, $($item: Selector<I>,)* const M: usize> Slice<{ [$($number),*].len() }, M, I> for ($($item,)*)
        where
            kept!($($item)*): Rank<M>,
        {
            fn picks(self) -> [Pick; [$($number),*].len()] {
                [$(self.$number.pick()),*]
            }
        }
    )*};
}

impl Rank<0> for () {}

crate::value::for_tuples!(tuples);

/// A slice that does not lie within its array. The view carries it to whatever uses the view, so it is kept small.
#[derive(Clone, Copy)]
pub(super) struct BadSlice {
    axis: u8,
    /// The signs and sizes of the slice's two ends.
    negative: [bool; 2],
    sizes: [u64; 2],
    start: isize,
    extent: usize,
}

impl BadSlice {
    pub fn error(self, label: &str) -> Error {
        let Self { axis, negative, sizes, start, extent } = self;
        let [from, to] = [0, 1].map(|end| i128::from(sizes[end]) * if negative[end] { -1 } else { 1 });
        let end = start as i128 + extent as i128;
        let message =
            format!("array `{label}`: the slice takes {from}..{to} of axis {axis}; slice within {start}..{end}");
        Error::new(ErrorKind::OutOfBounds, message)
    }
}

impl<const N: usize> Geometry<N> {
    /// The slice's geometry and the offset of its first element, where indices begin at `starts`.
    pub(super) fn slice<const M: usize>(
        &self,
        picks: [Pick; N],
        starts: [isize; N],
    ) -> Result<(Geometry<M>, usize), BadSlice> {
        let (mut kept, mut offset) = (SmallVec::<[_; M]>::new(), 0_usize);
        for (axis, pick) in picks.into_iter().enumerate() {
            let (start, extent, stride) = (starts[axis], self.shape[axis], self.strides[axis]);
            let indices = start as i128..start as i128 + extent as i128;
            let taken = pick.ends(&indices);
            if taken.start < indices.start || taken.start > taken.end || taken.end > indices.end {
                let ends = [taken.start, taken.end];
                let sizes = ends.map(|end| end.unsigned_abs().try_into().unwrap_or(u64::MAX));
                return Err(BadSlice { axis: axis as u8, negative: ends.map(i128::is_negative), sizes, start, extent });
            }
            offset = offset.wrapping_add(stride.wrapping_mul((taken.start - indices.start) as usize));
            match pick {
                Pick::Index(_) => {}
                // A step above one comes with two indices within the axis, so the product fits.
                Pick::Range { step, .. } => {
                    kept.push((((taken.end - taken.start) as usize).div_ceil(step), stride * step))
                }
                Pick::Nothing => kept.push((0, stride)),
            }
        }
        let kept: [_; M] = kept.into_inner().expect("a slice keeps as many axes as its type says");
        let geometry = Geometry { shape: kept.map(|(extent, _)| extent), strides: kept.map(|(_, stride)| stride) };
        Ok((geometry, if geometry.len() == 0 { 0 } else { offset }))
    }
}
