//! Choosing part of an array.

use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use smallvec::SmallVec;

use super::layout::Layout;
use crate::error::{Error, ErrorKind};

/// Takes part of an array of rank `N`, which leaves rank `M`.
///
/// It is a tuple with an item for each axis, or one item alone for rank 1. A range keeps part of its axis, and an
/// index drops the axis: `(.., 1..3)`, `(5, ..)`, `2..`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a slice of this array",
    note = "give a tuple with a range or an index of type `usize` for each axis, such as `(.., 1..3)`"
)]
pub trait Slice<const N: usize, const M: usize> {
    #[doc(hidden)]
    fn picks(self) -> [Pick; N];
}

#[derive(Clone, Copy)]
pub enum Pick {
    Index(usize),
    Range(Bound<usize>, Bound<usize>),
}

/// One axis's item. `Kept` counts the axes that remain, in types, as a rank cannot be computed in a constant.
pub trait Selector {
    type Kept<Later>;

    fn pick(self) -> Pick;
}

pub struct OneMore<Later>(Later);

pub trait Rank<const M: usize> {}

impl Selector for usize {
    type Kept<Later> = Later;

    fn pick(self) -> Pick {
        Pick::Index(self)
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl Selector for $range {
            type Kept<Later> = OneMore<Later>;

            fn pick(self) -> Pick {
                Pick::Range(self.start_bound().cloned(), self.end_bound().cloned())
            }
        }
    )*};
}

ranges!(Range<usize>, RangeFrom<usize>, RangeFull, RangeInclusive<usize>, RangeTo<usize>, RangeToInclusive<usize>);

#[diagnostic::do_not_recommend]
impl<A: Selector<Kept<()>: Rank<M>>, const M: usize> Slice<1, M> for A {
    fn picks(self) -> [Pick; 1] {
        [self.pick()]
    }
}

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

        impl<$($item: Selector,)* const M: usize> Slice<{ [$($number),*].len() }, M> for ($($item,)*)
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

/// A slice that does not lie within its array. The view carries it to whatever uses the view.
#[derive(Clone, Copy)]
pub(super) struct BadSlice {
    axis: usize,
    start: usize,
    end: usize,
    extent: usize,
}

impl BadSlice {
    pub fn error(self, label: &str) -> Error {
        let Self { axis, start, end, extent } = self;
        let message =
            format!("array `{label}`: the slice takes {start}..{end} of axis {axis}; slice within 0..{extent}");
        Error::new(ErrorKind::OutOfBounds, message)
    }
}

impl<const N: usize> Layout<N> {
    /// The slice's layout, and the offset of its first element.
    pub(super) fn slice<const M: usize>(&self, picks: [Pick; N]) -> Result<(Layout<M>, usize), BadSlice> {
        let (mut kept, mut offset) = (SmallVec::<[_; M]>::new(), 0_usize);
        for (axis, pick) in picks.into_iter().enumerate() {
            let extent = self.shape[axis];
            let (start, end) = match pick {
                Pick::Index(index) => (index, index.saturating_add(1)),
                Pick::Range(start, end) => (
                    if let Bound::Included(start) = start { start } else { 0 },
                    match end {
                        Bound::Included(last) => last.saturating_add(1),
                        Bound::Excluded(end) => end,
                        Bound::Unbounded => extent,
                    },
                ),
            };
            if start > end || end > extent {
                return Err(BadSlice { axis, start, end, extent });
            }
            offset = offset.wrapping_add(start * self.strides[axis]);
            kept.extend(matches!(pick, Pick::Range(..)).then_some((end - start, self.strides[axis])));
        }
        let kept: [_; M] = kept.into_inner().expect("a slice keeps as many axes as its type says");
        let layout = Layout { shape: kept.map(|(extent, _)| extent), strides: kept.map(|(_, stride)| stride) };
        Ok((layout, if layout.len() == 0 { 0 } else { offset }))
    }
}
