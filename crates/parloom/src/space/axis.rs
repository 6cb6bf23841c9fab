//! Ranges, plain, stepped and reversed, each of which is a space or an axis of a box.

use std::iter::{Rev, StepBy};
use std::ops::{Range, RangeInclusive};

use parloom_compiler::syntax::{self, Stride};

use super::{IndexSpace, Rows, ScanSpace, Space, Unhinted};
use crate::backend::{Arguments, Context};
use crate::value::{Integer, Machine};

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a range of integers",
    note = "write `start..end` or `start..=last`, with `step_by` or `rev` if needed"
)]
pub trait Axis: Clone {
    type Integer: Integer;

    const STRIDE: Stride = Stride::UNIT;

    fn first(&self) -> Self::Integer;

    /// The number of indices. Saturates.
    fn steps(&self) -> u64;

    /// The distance between neighbouring indices.
    #[inline(always)]
    fn gap(&self) -> u64 {
        1
    }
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

/// The adaptors hide their fields, so a copy is asked for its first items. Each answer takes constant time.
macro_rules! adaptors {
    ($($adaptor:ident: $stride:expr;)*) => {$(
        impl<A: Axis> Axis for $adaptor<A>
        where
            Self: Iterator<Item = A::Integer>,
        {
            type Integer = A::Integer;

            const STRIDE: Stride = $stride;

            #[inline]
            fn first(&self) -> A::Integer {
                self.clone().next().unwrap_or_default()
            }

            #[inline]
            fn steps(&self) -> u64 {
                let (least, most) = self.size_hint();
                // A range over all 2^64 values reports one too few.
                most.unwrap_or_else(|| least.saturating_add(self.clone().nth(least).is_some().into())) as u64
            }

            #[inline]
            fn gap(&self) -> u64 {
                let mut items = self.clone();
                match (items.next(), items.next()) {
                    (Some(first), Some(second)) if Self::STRIDE.stepped => {
                        let rise = second.to_word().wrapping_sub(first.to_word());
                        if Self::STRIDE.reversed { rise.wrapping_neg() } else { rise }
                    }
                    _ => 1,
                }
            }
        }
    )*};
}

adaptors! {
    StepBy: Stride { stepped: true, ..A::STRIDE };
    Rev: Stride { reversed: !A::STRIDE.reversed, ..A::STRIDE };
}

#[inline(always)]
pub(super) fn plus<I: Integer>(index: I, distance: u64) -> I {
    index.sum_with(I::from_word(distance))
}

/// The index `steps` after `index`, along an axis of type `A` with this gap.
#[inline(always)]
pub(super) fn advanced<A: Axis>(index: A::Integer, gap: u64, steps: u64) -> A::Integer {
    let distance = if A::STRIDE.stepped { steps.wrapping_mul(gap) } else { steps };
    plus(index, if A::STRIDE.reversed { distance.wrapping_neg() } else { distance })
}

impl<A: Axis> Rows for A {
    const KIND: syntax::Space = syntax::Space::Range(A::Integer::SCALAR, A::STRIDE);

    #[inline(always)]
    fn count(&self) -> u64 {
        self.steps()
    }

    #[inline]
    fn pass(&self, arguments: &mut Arguments<'_>) {
        let words = &mut arguments.inputs;
        words.push(if const { A::STRIDE.is_unit() } { self.first().to_word() } else { 0 });
        words.push(self.steps());
        if const { !A::STRIDE.is_unit() } {
            words.push(self.first().to_word());
            words.push(self.gap());
        }
    }
}

#[diagnostic::do_not_recommend]
impl<A: Axis> Space for A {
    type Index = A::Integer;
    type Location = A::Integer;
    type Row = (A::Integer, u64);

    #[inline(always)]
    fn location_at(&self, position: u64) -> Self::Index {
        advanced::<A>(self.first(), self.gap(), position)
    }

    #[inline(always)]
    fn along((index, gap): Self::Row, steps: u64) -> Self::Index {
        advanced::<A>(index, gap, steps)
    }

    #[inline(always)]
    fn visit_rows(&self, positions: Range<u64>, _: Option<usize>, mut visit: impl FnMut(Self::Row, u64, u64)) {
        visit((self.location_at(positions.start), self.gap()), positions.start, positions.end - positions.start);
    }

    #[inline(always)]
    fn enter(&self, _: Context, index: Self::Index) -> Self::Index {
        index
    }
}

#[diagnostic::do_not_recommend]
impl<A: Axis> IndexSpace for A {}

#[diagnostic::do_not_recommend]
impl<A: Axis> ScanSpace for A {}

#[diagnostic::do_not_recommend]
impl<A: Axis> Unhinted for A {}
