//! Iterators over ranges and arrays.
//!
//! The compiler finds each item from its position. Rust calls the closures of items that an adaptor skips, so the types
//! admit no such adaptor after a closure.

use std::cmp::Ordering;
use std::iter::{self, Copied, Enumerate, Filter, Map, Rev, Skip, StepBy, Take, Zip};
use std::ops::{Range, RangeInclusive};
use std::{array, slice};

use parloom_compiler::syntax::{Builtin, Callee, Iteration, STEP_OF_ZERO};
use parloom_macros::extension;

use crate::backend::{Context, caller, panicked};
use crate::kernel::{Called, Describe};
use crate::value::{Integer, Number, Primitive};

#[diagnostic::on_unimplemented(
    message = "a kernel cannot use `{Self}` as an iterator",
    note = "iterate over a range of integers or an array, and pass the iterator by value"
)]
pub trait Sequence: Iterator {}

#[diagnostic::on_unimplemented(
    message = "in a kernel, `enumerate` cannot come after `filter`",
    note = "put it first, or count in a `for` loop"
)]
pub trait Unfiltered: Sequence {}

#[diagnostic::on_unimplemented(
    message = "in a kernel, `zip`, `step_by`, `skip` and `take` cannot come after `map` or `filter`",
    note = "put them first, or write a `for` loop"
)]
pub trait Plain: Unfiltered {}

/// Gives each type those of the traits that the iterators inside it have.
macro_rules! sequences {
    ($traits:tt: $($types:tt)*) => {$(
        sequences!(@type $traits $types);
    )*};
    (@type [$($kind:ident)*] $ty:tt) => {$(
        sequences!(@impl $kind $ty);
    )*};
    (@impl $kind:ident ($ty:ty, [$($inner:ident)*] $($generics:tt)*)) => {
        #[diagnostic::do_not_recommend]
        impl<$($inner: $kind,)* $($generics)*> $kind for $ty where Self: Iterator {}
    };
}

sequences!([Sequence Unfiltered Plain]:
    (Range<I>, [] I: Integer) (RangeInclusive<I>, [] I: Integer)
    (slice::Iter<'_, T>, [] T) (slice::IterMut<'_, T>, [] T) (array::IntoIter<T, N>, [] T, const N: usize)
    (Rev<S>, [S]) (StepBy<S>, [S]) (Skip<S>, [S]) (Take<S>, [S]) (Enumerate<S>, [S]) (Copied<S>, [S]) (Zip<S, R>, [S R])
);
sequences!([Sequence Unfiltered]: (Map<S, F>, [S] F));
sequences!([Sequence]: (Filter<S, F>, [S] F));

#[diagnostic::on_unimplemented(
    message = "a kernel cannot loop over `{Self}`",
    note = "loop over a range of integers or a Rust array; to visit a view, loop over `0..view.len()`"
)]
pub trait Iterable: IntoIterator + Sized {
    #[inline(always)]
    fn __portable_into_iter(self, _: Context) -> Called<Self::IntoIter, of::IntoIter> {
        Called::new(self.into_iter())
    }
}

#[diagnostic::do_not_recommend]
impl<S: Sequence> Iterable for S {}
impl<T, const N: usize> Iterable for [T; N] {}
impl<T, const N: usize> Iterable for &[T; N] {}
impl<T, const N: usize> Iterable for &mut [T; N] {}
impl<T> Iterable for &[T] {}
impl<T> Iterable for &mut [T] {}

/// Passes what a kernel's `for` can loop over.
#[inline(always)]
pub fn iterable<I: Iterable>(items: I) -> I {
    items
}

/// What `sum` and `product` can give.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a number", note = "use `fold`")]
pub trait Total {
    fn __sum() -> Callee;
    fn __product() -> Callee;
}

#[diagnostic::do_not_recommend]
impl<T: Number> Total for T {
    fn __sum() -> Callee {
        Callee::Builtin(Builtin::Iteration(Iteration::Sum(T::SCALAR)))
    }

    fn __product() -> Callee {
        Callee::Builtin(Builtin::Iteration(Iteration::Product(T::SCALAR)))
    }
}

/// What they can take. No user can write the `impl Sum` between one of these and a [`Total`].
#[diagnostic::on_unimplemented(message = "`{Self}` is not a number", note = "use `fold`")]
pub trait Term {}

#[diagnostic::do_not_recommend]
impl<T: Primitive> Term for T {}

mod of {
    use super::{Builtin, Callee, Describe, Iteration, Total};

    macro_rules! iterations {
        ($($name:ident)*; $($typed:ident $describe:ident)*) => {
            crate::kernel::builtins!($($name = Builtin::Iteration(Iteration::$name);)*);

            $(
                pub struct $typed<T>(T);

                impl<T: Total> Describe for $typed<T> {
                    fn callee() -> Callee {
                        T::$describe()
                    }
                }
            )*
        };
    }

    iterations!(IntoIter Rev StepBy Skip Take Enumerate Zip Copied Map Filter Reduce; Sum __sum Product __product);
}

/// Every iterator has these, so that a bound that fails gives its own message.
pub trait Adaptors: Iterator + Sized {
    #[inline(always)]
    fn __portable_rev(self, _: Context) -> Called<Rev<Self>, of::Rev>
    where
        Self: Sequence + DoubleEndedIterator,
    {
        Called::new(self.rev())
    }

    #[inline(always)]
    #[track_caller]
    fn __portable_step_by(self, _: Context, step: usize) -> Called<StepBy<Self>, of::StepBy>
    where
        Self: Plain,
    {
        if step == 0 {
            Context::abandon(panicked(STEP_OF_ZERO, Some(caller())));
        }
        Called::new(self.step_by(step))
    }

    #[inline(always)]
    fn __portable_skip(self, _: Context, count: usize) -> Called<Skip<Self>, of::Skip>
    where
        Self: Plain,
    {
        Called::new(self.skip(count))
    }

    #[inline(always)]
    fn __portable_take(self, _: Context, count: usize) -> Called<Take<Self>, of::Take>
    where
        Self: Plain,
    {
        Called::new(self.take(count))
    }

    #[inline(always)]
    fn __portable_zip<U: Iterable<IntoIter: Plain>>(
        self,
        _: Context,
        other: U,
    ) -> Called<Zip<Self, U::IntoIter>, of::Zip>
    where
        Self: Plain,
    {
        Called::new(self.zip(other))
    }

    #[inline(always)]
    fn __portable_enumerate(self, _: Context) -> Called<Enumerate<Self>, of::Enumerate>
    where
        Self: Unfiltered,
    {
        Called::new(self.enumerate())
    }

    #[inline(always)]
    fn __portable_copied<'a, T: Copy + 'a>(self, _: Context) -> Called<Copied<Self>, of::Copied>
    where
        Self: Sequence<Item = &'a T>,
    {
        Called::new(self.copied())
    }

    /// Copies, so that no `impl Clone` can part the host from the IR.
    #[inline(always)]
    fn __portable_cloned<'a, T: Copy + 'a>(self, _: Context) -> Called<Copied<Self>, of::Copied>
    where
        Self: Sequence<Item = &'a T>,
    {
        Called::new(self.copied())
    }

    #[inline(always)]
    fn __portable_map<B, F: FnMut(Self::Item) -> B>(self, _: Context, convert: F) -> Called<Map<Self, F>, of::Map>
    where
        Self: Sequence,
    {
        Called::new(self.map(convert))
    }

    #[inline(always)]
    fn __portable_filter<F: FnMut(&Self::Item) -> bool>(
        self,
        _: Context,
        keep: F,
    ) -> Called<Filter<Self, F>, of::Filter>
    where
        Self: Sequence,
    {
        Called::new(self.filter(keep))
    }

    #[inline(always)]
    fn __portable_sum<S: Total + iter::Sum<Self::Item>>(self, _: Context) -> Called<S, of::Sum<S>>
    where
        Self: Sequence<Item: Term>,
    {
        Called::new(self.sum())
    }

    #[inline(always)]
    fn __portable_product<P: Total + iter::Product<Self::Item>>(self, _: Context) -> Called<P, of::Product<P>>
    where
        Self: Sequence<Item: Term>,
    {
        Called::new(self.product())
    }

    #[inline(always)]
    fn __portable_reduce<F>(self, _: Context, combine: F) -> Called<Option<Self::Item>, of::Reduce>
    where
        Self: Sequence,
        F: FnMut(Self::Item, Self::Item) -> Self::Item,
    {
        Called::new(self.reduce(combine))
    }
}

impl<I: Iterator> Adaptors for I {}

#[extension(Consumers: Sequence + Sized)]
impl<S: Sequence> S {
    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, first: B, mut step: F) -> B {
        let mut state = first;
        for item in self {
            state = step(state, item);
        }
        state
    }

    fn for_each<F: FnMut(Self::Item)>(self, mut visit: F) {
        for item in self {
            visit(item);
        }
    }

    fn count(self) -> usize {
        self.fold(0, |count, _| count + 1)
    }

    fn last(self) -> Option<Self::Item> {
        self.reduce(|_, item| item)
    }

    fn any<F: FnMut(Self::Item) -> bool>(self, mut test: F) -> bool {
        for item in self {
            if test(item) {
                return true;
            }
        }
        false
    }

    fn all<F: FnMut(Self::Item) -> bool>(self, mut test: F) -> bool {
        !self.any(|item| !test(item))
    }

    fn find<F: FnMut(&Self::Item) -> bool>(self, mut test: F) -> Option<Self::Item> {
        for item in self {
            if test(&item) {
                return Some(item);
            }
        }
        None
    }

    fn position<F: FnMut(Self::Item) -> bool>(self, mut test: F) -> Option<usize> {
        let mut position = 0;
        for item in self {
            if test(item) {
                return Some(position);
            }
            position += 1;
        }
        None
    }

    fn min(self) -> Option<Self::Item>
    where
        Self::Item: Primitive + Ord + Copy,
    {
        self.reduce(|a, b| if b < a { b } else { a })
    }

    fn max(self) -> Option<Self::Item>
    where
        Self::Item: Primitive + Ord + Copy,
    {
        self.reduce(|a, b| if b < a { a } else { b })
    }

    fn min_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut compare: F) -> Option<Self::Item> {
        self.reduce(|a, b| if compare(&a, &b).is_gt() { b } else { a })
    }

    fn max_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut compare: F) -> Option<Self::Item> {
        self.reduce(|a, b| if compare(&a, &b).is_gt() { a } else { b })
    }

    fn min_by_key<K: Primitive + Ord + Copy, F: FnMut(&Self::Item) -> K>(self, mut key: F) -> Option<Self::Item> {
        Some(self.map(|item| (key(&item), item)).reduce(|a, b| if b.0 < a.0 { b } else { a })?.1)
    }

    fn max_by_key<K: Primitive + Ord + Copy, F: FnMut(&Self::Item) -> K>(self, mut key: F) -> Option<Self::Item> {
        Some(self.map(|item| (key(&item), item)).reduce(|a, b| if b.0 < a.0 { a } else { b })?.1)
    }
}
