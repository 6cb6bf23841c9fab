//! The reducers that take each number of a value apart.

use std::array::from_fn;
use std::hint::select_unpredictable;

use parloom_compiler::ir::FoldOp;
use parloom_compiler::syntax;

use super::{Accumulator, Folds, Reducer, blended, identity, unit_reducers};
use crate::value::{Integer, Number, Portable};

unit_reducers! {
    /// Adds the values, which may also be complex. Integers wrap. As in Rust, the sum of no floats is `-0.0`.
    Sum;
    /// Multiplies the values. Integers wrap.
    Product;
    /// The least value. NaNs are passed over, and with nothing else the result is infinity, or an integer type's `MAX`.
    /// `-0.0` counts as less than `0.0`.
    Min;
    /// The greatest value. NaNs are passed over, and with nothing else the result is minus infinity, or an integer
    /// type's `MIN`. `0.0` counts as greater than `-0.0`.
    Max;
    /// The bits that every value has. With no values, that is all of them.
    BitAnd;
    /// The bits that some value has.
    BitOr;
    /// The bits that an odd number of values have.
    BitXor;
    /// Whether every value is `true`, as it is with no values. Every iteration runs.
    All;
    /// Whether some value is `true`. Every iteration runs.
    Any;
}

/// A number, or an array of these. A reducer has one `impl` for them all, so that rustc can infer a value's type from
/// the total's.
#[diagnostic::on_unimplemented(
    message = "this reducer cannot combine values of type `{Self}`",
    note = "it takes primitive numbers and arrays of them, and a tuple of reducers takes a tuple of values",
    note = "for any other type, implement `Combine`"
)]
pub trait Numbers: Accumulator + Portable {
    type Number: Number;

    fn all(number: Self::Number) -> Self;

    fn zip_with(self, other: Self, join: impl Copy + Fn(Self::Number, Self::Number) -> Self::Number) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Number> Numbers for T {
    type Number = T;

    #[inline(always)]
    fn all(number: T) -> T {
        number
    }

    #[inline(always)]
    fn zip_with(self, other: T, join: impl Copy + Fn(T, T) -> T) -> T {
        join(self, other)
    }
}

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    type Number = T::Number;

    #[inline(always)]
    fn all(number: T::Number) -> Self {
        [T::all(number); N]
    }

    #[inline(always)]
    fn zip_with(self, other: Self, join: impl Copy + Fn(T::Number, T::Number) -> T::Number) -> Self {
        from_fn(|item| self[item].zip_with(other[item], join))
    }
}

/// `chosen`, or where `a` and `b` are equal floats, the `merge` of their bits. Only zeros of two signs then differ.
#[inline(always)]
fn unless_tied<T: Number>(chosen: T, a: T, b: T, merge: impl Fn(u64, u64) -> u64) -> T {
    select_unpredictable(T::SCALAR.is_float() && a == b, T::from_word(merge(a.to_word(), b.to_word())), chosen)
}

#[inline(always)]
fn on_words<T: Number>(a: T, b: T, join: impl Fn(u64, u64) -> u64) -> T {
    T::from_word(join(a.to_word(), b.to_word()))
}

#[inline(always)]
fn product<T: Number>(a: T, b: T) -> T {
    if T::SCALAR.is_float() { a * b } else { on_words(a, b, u64::wrapping_mul) }
}

macro_rules! on_numbers {
    ($($name:ident: $op:ident of $bound:ident, |$a:ident, $b:ident| $combine:expr $(, kept as $kept:ident)?;)*) => {$(
        impl<V: Numbers<Number: $bound>> Folds<V> for $name {
            type Accumulator = V;
            const KIND: syntax::Reducer = syntax::Reducer::Each(FoldOp::$op, V::TYPE);

            #[inline(always)]
            fn empty() -> V {
                V::all(identity(FoldOp::$op))
            }

            #[inline(always)]
            fn lift(value: V, _: u64) -> V {
                value
            }

            #[inline(always)]
            fn combine(earlier: V, later: V) -> V {
                earlier.zip_with(later, #[inline(always)] |$a, $b| $combine)
            }

            $(#[inline(always)]
            fn extend(earlier: V, value: V, position: u64) -> V {
                earlier.zip_with(value, #[inline(always)] |a, b| $kept(Self::combine(a, b), position))
            })?
        }

        impl<V: Numbers<Number: $bound>, I> Reducer<V, I> for $name {
            type Output = V;

            #[inline(always)]
            fn finish(accumulator: V, _: &impl Fn(u64) -> I) -> V {
                accumulator
            }
        }
    )*};
}

on_numbers! {
    Product: Product of Number, |a, b| product(a, b);
    Min: Min of Number, |a, b| unless_tied(if b < a { b } else { a }, a, b, |a, b| a | b), kept as blended;
    Max: Max of Number, |a, b| unless_tied(if b > a { b } else { a }, a, b, |a, b| a & b), kept as blended;
    BitAnd: And of Integer, |a, b| on_words(a, b, |a, b| a & b);
    BitOr: Or of Integer, |a, b| on_words(a, b, |a, b| a | b);
    BitXor: Xor of Integer, |a, b| on_words(a, b, |a, b| a ^ b);
}

macro_rules! on_truths {
    ($($name:ident: $op:ident by $bits:ident from $empty:literal;)*) => {$(
        impl Folds<bool> for $name {
            type Accumulator = u8;
            const KIND: syntax::Reducer = syntax::Reducer::Each(FoldOp::$op, bool::TYPE);

            #[inline(always)]
            fn empty() -> u8 {
                $empty
            }

            #[inline(always)]
            fn lift(value: bool, _: u64) -> u8 {
                value.into()
            }

            #[inline(always)]
            fn combine(earlier: u8, later: u8) -> u8 {
                $bits::combine(earlier, later)
            }
        }

        impl<I> Reducer<bool, I> for $name {
            type Output = bool;

            #[inline(always)]
            fn finish(accumulator: u8, _: &impl Fn(u64) -> I) -> bool {
                accumulator != 0
            }
        }
    )*};
}

on_truths! {
    All: And by BitAnd from 1;
    Any: Or by BitOr from 0;
}

/// What [`Sum`] adds: [`Numbers`], and complex ones too.
#[diagnostic::on_unimplemented(
    message = "`Sum` cannot combine values of type `{Self}`",
    note = "it takes numbers and arrays of them, and a tuple of reducers takes a tuple of values",
    note = "for any other type, implement `Combine`"
)]
pub trait Summand: Accumulator + Portable {
    fn nothing() -> Self;

    fn plus(self, other: Self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Number> Summand for T {
    #[inline(always)]
    fn nothing() -> T {
        identity(FoldOp::Sum)
    }

    #[inline(always)]
    fn plus(self, other: T) -> T {
        self.sum_with(other)
    }
}

impl<T: Summand, const N: usize> Summand for [T; N] {
    #[inline(always)]
    fn nothing() -> Self {
        [T::nothing(); N]
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        from_fn(|item| self[item].plus(other[item]))
    }
}

impl<T: Summand> Folds<T> for Sum {
    type Accumulator = T;
    const KIND: syntax::Reducer = syntax::Reducer::Each(FoldOp::Sum, T::TYPE);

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
