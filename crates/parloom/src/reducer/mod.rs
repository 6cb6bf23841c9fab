//! The ways to combine values.

mod lanes;
mod tree;

use std::hint::select_unpredictable;

pub(crate) use lanes::{Accumulator, fold_on_host};
use parloom_compiler::ir::{Fold, FoldOp};
use parloom_compiler::syntax::{self, Type};
pub(crate) use tree::{Tree, cells_for, sweep_down, sweep_up};

use crate::backend::Words;
use crate::value::{Number, Portable};

/// Combines values of type `V`, one for each index of type `I`: [`Sum`], [`Min`], [`Max`], [`MinLoc`], or a tuple of
/// reducers, which takes a tuple of values.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot combine values of type `{V}`",
    note = "the reducers take primitive numbers, and a tuple of reducers takes a tuple of values"
)]
pub trait Reducer<V, I>: Folds<V> {
    /// The result.
    type Output;

    #[doc(hidden)]
    fn finish(accumulator: Self::Accumulator, index_at: &impl Fn(u64) -> I) -> Self::Output;
}

/// Seals [`Reducer`].
pub trait Folds<V>: Portable {
    type Accumulator: Accumulator;
    const KIND: syntax::Reducer;

    fn empty() -> Self::Accumulator;

    fn lift(value: V, position: u64) -> Self::Accumulator;

    /// `earlier` has come from `empty` or `combine`, so it holds no NaN that the reducer passes over.
    fn combine(earlier: Self::Accumulator, later: Self::Accumulator) -> Self::Accumulator;

    /// Takes in a value from a later position than any that `earlier` covers.
    #[inline(always)]
    fn extend(earlier: Self::Accumulator, value: V, position: u64) -> Self::Accumulator {
        Self::combine(earlier, Self::lift(value, position))
    }
}

#[inline(always)]
fn identity<T: Number>(op: FoldOp) -> T {
    T::from_word(Fold { op, ty: T::SCALAR }.identity().word)
}

/// Gives `chosen`. Storing either a new value or the old one would become a masked store, which is slow on AMD's
/// processors. A position's top bit is zero, but the optimiser cannot tell, so mixing it in keeps the choice a blend.
#[inline(always)]
fn blended<T: Number>(chosen: T, position: u64) -> T {
    T::from_word(chosen.to_word() ^ (position >> 63))
}

/// `chosen`, or where `a` and `b` are equal floats, the `merge` of their bits. Only zeros of two signs then differ.
#[inline(always)]
fn unless_tied<T: Number>(chosen: T, a: T, b: T, merge: impl Fn(u64, u64) -> u64) -> T {
    select_unpredictable(T::SCALAR.is_float() && a == b, T::from_word(merge(a.to_word(), b.to_word())), chosen)
}

macro_rules! reducers {
    ($($(#[$doc:meta])* $name:ident $(|$a:ident, $b:ident| $combine:expr)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name;

        // SAFETY: it holds nothing.
        unsafe impl Portable for $name {
            const TYPE: Type = <()>::TYPE;

            #[inline]
            fn write_words(&self, _: &mut Words) {}

            fn read_words(_: &mut dyn Iterator<Item = u64>) -> Self {
                Self
            }
        }

        $(
            impl<T: Number> Folds<T> for $name {
                type Accumulator = T;
                const KIND: syntax::Reducer = syntax::Reducer::$name(T::SCALAR);

                #[inline(always)]
                fn empty() -> T {
                    identity(FoldOp::$name)
                }

                #[inline(always)]
                fn lift(value: T, _: u64) -> T {
                    value
                }

                #[inline(always)]
                fn combine($a: T, $b: T) -> T {
                    $combine
                }

                #[inline(always)]
                fn extend(earlier: T, value: T, position: u64) -> T {
                    blended(Self::combine(earlier, value), position)
                }
            }

            impl<T: Number, I> Reducer<T, I> for $name {
                type Output = T;

                #[inline(always)]
                fn finish(accumulator: T, _: &impl Fn(u64) -> I) -> T {
                    accumulator
                }
            }
        )?
    )*};
}

reducers! {
    /// Adds the values. Integers wrap. As in Rust, the sum of no floats is `-0.0`.
    Sum;
    /// The least value. NaNs are passed over, and with nothing else the result is infinity, or an integer type's `MAX`.
    /// `-0.0` counts as less than `0.0`.
    Min |a, b| unless_tied(if b < a { b } else { a }, a, b, |a, b| a | b);
    /// The greatest value. NaNs are passed over, and with nothing else the result is minus infinity, or an integer
    /// type's `MIN`. `0.0` counts as greater than `-0.0`.
    Max |a, b| unless_tied(if b > a { b } else { a }, a, b, |a, b| a & b);
    /// The least value and the first index that has it, or `None` where there is no value but NaN.
    MinLoc;
}

/// What [`Sum`] adds. It has one `impl` for them all, so that rustc can infer a value's type from the total's.
#[diagnostic::on_unimplemented(
    message = "`Sum` cannot combine values of type `{Self}`",
    note = "the reducers take primitive numbers, and a tuple of reducers takes a tuple of values"
)]
pub trait Summand: Accumulator {
    const SUM: syntax::Reducer;

    fn nothing() -> Self;

    fn plus(self, other: Self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Number> Summand for T {
    const SUM: syntax::Reducer = syntax::Reducer::Sum(T::SCALAR);

    #[inline(always)]
    fn nothing() -> T {
        identity(FoldOp::Sum)
    }

    #[inline(always)]
    fn plus(self, other: T) -> T {
        self.sum_with(other)
    }
}

impl<T: Summand> Folds<T> for Sum {
    type Accumulator = T;
    const KIND: syntax::Reducer = T::SUM;

    #[inline(always)]
    fn empty() -> T {
        T::nothing()
    }

    #[inline(always)]
    fn lift(value: T, _: u64) -> T {
        value
    }

    #[inline(always)]
    fn combine(earlier: T, later: T) -> T {
        earlier.plus(later)
    }
}

impl<T: Summand, I> Reducer<T, I> for Sum {
    type Output = T;

    #[inline(always)]
    fn finish(accumulator: T, _: &impl Fn(u64) -> I) -> T {
        accumulator
    }
}

impl<T: Number> Folds<T> for MinLoc {
    type Accumulator = (T, u64);
    const KIND: syntax::Reducer = syntax::Reducer::MinLoc(T::SCALAR);

    #[inline(always)]
    fn empty() -> (T, u64) {
        (identity(FoldOp::MinLoc), u64::MAX)
    }

    #[inline(always)]
    fn lift(value: T, position: u64) -> (T, u64) {
        (value, position)
    }

    #[inline(always)]
    fn combine(a: (T, u64), b: (T, u64)) -> (T, u64) {
        if b.0 < a.0 || b.0 == a.0 && b.1 < a.1 { b } else { a }
    }

    #[inline(always)]
    fn extend((least, at): (T, u64), value: T, position: u64) -> (T, u64) {
        let better = (value < least) | ((value == least) & (at == u64::MAX));
        (
            blended(select_unpredictable(better, value, least), position),
            blended(select_unpredictable(better, position, at), position),
        )
    }
}

impl<T: Number, I> Reducer<T, I> for MinLoc {
    type Output = Option<(T, I)>;

    #[inline(always)]
    fn finish((value, position): (T, u64), index_at: &impl Fn(u64) -> I) -> Self::Output {
        (position != u64::MAX).then(|| (value, index_at(position)))
    }
}

macro_rules! tuple_reducers {
    ($(($($part:ident $value:ident $number:tt)*))*) => {$(
        impl<$($value, $part: Folds<$value>),*> Folds<($($value,)*)> for ($($part,)*) {
            type Accumulator = ($($part::Accumulator,)*);
            const KIND: syntax::Reducer = syntax::Reducer::Tuple(&[$($part::KIND),*]);

            #[inline(always)]
            fn empty() -> Self::Accumulator {
                ($($part::empty(),)*)
            }

            #[inline(always)]
            fn lift(value: ($($value,)*), position: u64) -> Self::Accumulator {
                ($($part::lift(value.$number, position),)*)
            }

            #[inline(always)]
            fn combine(earlier: Self::Accumulator, later: Self::Accumulator) -> Self::Accumulator {
                ($($part::combine(earlier.$number, later.$number),)*)
            }

            #[inline(always)]
            fn extend(earlier: Self::Accumulator, value: ($($value,)*), position: u64) -> Self::Accumulator {
                ($($part::extend(earlier.$number, value.$number, position),)*)
            }
        }

        impl<I, $($value, $part: Reducer<$value, I>),*> Reducer<($($value,)*), I> for ($($part,)*) {
            type Output = ($($part::Output,)*);

            #[inline(always)]
            fn finish(accumulator: Self::Accumulator, index_at: &impl Fn(u64) -> I) -> Self::Output {
                ($($part::finish(accumulator.$number, index_at),)*)
            }
        }
    )*};
}

tuple_reducers! {
    (A S 0) (A S 0 B T 1) (A S 0 B T 1 C U 2) (A S 0 B T 1 C U 2 D V 3) (A S 0 B T 1 C U 2 D V 3 E W 4)
    (A S 0 B T 1 C U 2 D V 3 E W 4 F X 5) (A S 0 B T 1 C U 2 D V 3 E W 4 F X 5 G Y 6)
    (A S 0 B T 1 C U 2 D V 3 E W 4 F X 5 G Y 6 H Z 7)
}
