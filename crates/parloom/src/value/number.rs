//! The bound for code that is generic over numbers.

use std::fmt::{Debug, Display};
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Rem, RemAssign, Sub, SubAssign};

use parloom_compiler::scalar::Scalar;
use parloom_compiler::syntax::Type;

use super::{AnyBytes, Portable, Zeroable};
use crate::backend::Words;
use crate::kernel::numeric::{Casts, NumberMethods};

pub(super) mod sealed {
    use super::Scalar;

    /// A type whose operators the compiler knows, or a reference to one.
    #[diagnostic::on_unimplemented(
        message = "a kernel has this method only for primitive numbers, and not for `{Self}`",
        note = "write a `#[portable]` method of another name"
    )]
    pub trait Primitive {
        fn is_integer_zero(&self) -> bool;
    }

    /// What reducers and atomics need. A *word* is an integer extended by its sign, or a float's bits.
    pub trait Machine: Primitive + crate::kernel::Structural + Copy {
        const SCALAR: Scalar;
        fn to_word(self) -> u64;
        fn from_word(word: u64) -> Self;
        /// Wraps on integers, because whether a parallel sum overflows on the way depends on its order.
        fn sum_with(self, other: Self) -> Self;
        fn cast_of<From: Machine>(value: From) -> Self;
    }

    /// Methods that `Number` would make ambiguous on every integer if it had them itself, because `Ord` has them too.
    /// As a supertrait's, they are seen only through a bound.
    pub trait Ordered {
        fn min(self, other: Self) -> Self;
        fn max(self, other: Self) -> Self;
        fn clamp(self, min: Self, max: Self) -> Self;
    }
}

/// A primitive integer of up to 64 bits: the bound for code that is generic over keys or indices.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer type")]
pub trait Integer: Number {}

/// A primitive integer or float. Generic kernels and helpers need this bound to use operators.
///
/// The bound also gives `min`, `max` and `clamp`.
///
/// ```
/// # use parloom::prelude::*;
/// #[portable]
/// fn ramp<T: Number>(step: usize, top: T) -> T {
///     step.cast::<T>().min(top)
/// }
///
/// assert_eq!((ramp(3, 2.5), ramp(3, 9_u8)), (2.5, 3));
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` is not a primitive integer or float")]
pub trait Number:
    sealed::Machine
    + sealed::Ordered
    + NumberMethods
    + Casts
    + AnyBytes
    + Default
    + Debug
    + Display
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
    + Sum
    + Product
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;

    /// `self as To`, which generic code cannot write.
    #[inline(always)]
    fn cast<To: Number>(self) -> To {
        To::cast_of(self)
    }

    /// As [`i32::div_euclid`] and [`f64::div_euclid`].
    fn div_euclid(self, divisor: Self) -> Self;

    /// As [`i32::rem_euclid`] and [`f64::rem_euclid`].
    fn rem_euclid(self, divisor: Self) -> Self;

    /// As [`i32::midpoint`] and [`f64::midpoint`].
    fn midpoint(self, other: Self) -> Self;
}

/// Implements a trait's methods by the type's own.
macro_rules! forward {
    ($($method:ident($($argument:ident: $ty:ty),*) -> $output:ty;)*) => {$(
        #[inline(always)]
        fn $method(self, $($argument: $ty),*) -> $output {
            Self::$method(self, $($argument),*)
        }
    )*};
}
pub(super) use forward;

macro_rules! numbers {
    ($(
        $ty:ident $scalar:ident $order:ident
        |$a:ident, $b:ident| $is_zero:expr, $to_word:expr, $from_word:expr, $sum:expr;
    )*) => {$(
        // SAFETY: the scalar has the type's size and meaning.
        unsafe impl Portable for $ty {
            const TYPE: Type = Type::Scalar(Scalar::$scalar);

            #[inline]
            fn write_words(&self, words: &mut Words) {
                words.push(sealed::Machine::to_word(*self));
            }

            fn read_words(words: &mut dyn Iterator<Item = u64>) -> Self {
                sealed::Machine::from_word(words.next().unwrap_or(0))
            }
        }

        // SAFETY: zero bytes are the number zero.
        unsafe impl Zeroable for $ty {}

        // SAFETY: every pattern of bits is a number, or a NaN.
        unsafe impl AnyBytes for $ty {}

        impl Number for $ty {
            const ZERO: Self = 0 as $ty;
            const ONE: Self = 1 as $ty;
            const MIN: Self = $ty::MIN;
            const MAX: Self = $ty::MAX;

            forward! {
                div_euclid(divisor: Self) -> Self; rem_euclid(divisor: Self) -> Self; midpoint(other: Self) -> Self;
            }
        }

        impl sealed::Ordered for $ty {
            #[inline(always)]
            fn min(self, other: Self) -> Self {
                $order::min(self, other)
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                $order::max(self, other)
            }

            #[inline(always)]
            fn clamp(self, min: Self, max: Self) -> Self {
                $order::clamp(self, min, max)
            }
        }

        impl sealed::Primitive for $ty {
            #[inline(always)]
            fn is_integer_zero(&self) -> bool {
                let $a = *self;
                $is_zero
            }
        }

        impl sealed::Machine for $ty {
            const SCALAR: Scalar = Scalar::$scalar;

            #[inline(always)]
            fn to_word(self) -> u64 {
                let $a = self;
                $to_word
            }

            #[inline(always)]
            fn from_word($a: u64) -> Self {
                $from_word
            }

            #[inline(always)]
            fn sum_with(self, $b: Self) -> Self {
                let $a = self;
                $sum
            }

            #[inline(always)]
            fn cast_of<From: sealed::Machine>(value: From) -> Self {
                let word = value.to_word();
                match From::SCALAR {
                    Scalar::F32 => f32::from_bits(word as u32) as $ty,
                    Scalar::F64 => f64::from_bits(word) as $ty,
                    from if from.is_signed() => word as i64 as $ty,
                    _ => word as $ty,
                }
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ident $scalar:ident)*) => {$(
        numbers!($ty $scalar Ord |a, b| a == 0, a as u64, a as $ty, a.wrapping_add(b););

        impl Integer for $ty {}
    )*};
}

integers!(i8 I8 i16 I16 i32 I32 i64 I64 isize I64 u8 U8 u16 U16 u32 U32 u64 U64 usize U64);

numbers! {
    f32 F32 f32 |_a, b| false, _a.to_bits().into(), f32::from_bits(_a as u32), _a + b;
    f64 F64 f64 |_a, b| false, _a.to_bits(), f64::from_bits(_a), _a + b;
}

impl sealed::Primitive for bool {
    fn is_integer_zero(&self) -> bool {
        false
    }
}

impl<T: sealed::Primitive> sealed::Primitive for &T {
    #[inline(always)]
    fn is_integer_zero(&self) -> bool {
        T::is_integer_zero(self)
    }
}
