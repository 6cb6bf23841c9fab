//! Bounds for code that is generic over numbers.

use std::fmt::{Debug, Display};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign};

use parloom_compiler::scalar::Scalar;
use parloom_compiler::syntax::Type;

use super::{Portable, Zeroable};
use crate::backend::Words;
use crate::kernel::numeric::{FloatMethods, NumberMethods, SignedMethods};

pub(super) mod sealed {
    use super::{Number, Scalar};

    /// A type whose operators the compiler knows, or a reference to one.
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
    }

    #[diagnostic::on_unimplemented(message = "`{Self}` is not an integer type")]
    pub trait Integer: Number {}
}

/// A primitive integer or float. Generic kernels and helpers need this bound to use operators.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a primitive integer or float")]
pub trait Number:
    sealed::Machine
    + NumberMethods
    + Zeroable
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
    + std::iter::Sum
    + std::iter::Product
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
}

macro_rules! numbers {
    ($($ty:ident $scalar:ident |$a:ident, $b:ident| $is_zero:expr, $to_word:expr, $from_word:expr, $sum:expr;)*) => {$(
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

        impl Number for $ty {
            const ZERO: Self = 0 as $ty;
            const ONE: Self = 1 as $ty;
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
        }
    )*};
}

macro_rules! integers {
    ($($ty:ident $scalar:ident)*) => {$(
        numbers!($ty $scalar |a, b| a == 0, a as u64, a as $ty, a.wrapping_add(b););

        impl sealed::Integer for $ty {}
    )*};
}

integers!(i8 I8 i16 I16 i32 I32 i64 I64 isize I64 u8 U8 u16 U16 u32 U32 u64 U64 usize U64);

numbers! {
    f32 F32 |_a, b| false, _a.to_bits().into(), f32::from_bits(_a as u32), _a + b;
    f64 F64 |_a, b| false, _a.to_bits(), f64::from_bits(_a), _a + b;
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

macro_rules! reals {
    ($($method:ident($($argument:ident: $ty:ty),*) -> $output:ty;)*) => {
        /// `f32` or `f64`, with the methods that kernels can call on them.
        #[diagnostic::on_unimplemented(message = "`{Self}` is not `f32` or `f64`")]
        pub trait Real: Number + Neg<Output = Self> + FloatMethods + SignedMethods {
            /// The nearest value to `value`. Generic code writes its constants with this.
            fn from_f64(value: f64) -> Self;

            $(
                #[doc = concat!("As [`f64::", stringify!($method), "`].")]
                fn $method(self, $($argument: $ty),*) -> $output;
            )*
        }

        reals!(@implement f32 $($method($($argument: $ty),*) -> $output;)*);
        reals!(@implement f64 $($method($($argument: $ty),*) -> $output;)*);
    };
    (@implement $float:ident $($method:ident($($argument:ident: $ty:ty),*) -> $output:ty;)*) => {
        impl Real for $float {
            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $float
            }

            $(
                #[inline(always)]
                fn $method(self, $($argument: $ty),*) -> $output {
                    $float::$method(self, $($argument),*)
                }
            )*
        }
    };
}

reals! {
    abs() -> Self; acos() -> Self; asin() -> Self; atan() -> Self; atan2(other: Self) -> Self; cbrt() -> Self;
    ceil() -> Self; clamp(min: Self, max: Self) -> Self; copysign(sign: Self) -> Self; cos() -> Self; cosh() -> Self;
    exp() -> Self; exp2() -> Self; exp_m1() -> Self; floor() -> Self; hypot(other: Self) -> Self; is_finite() -> bool;
    is_nan() -> bool; ln() -> Self; ln_1p() -> Self; log10() -> Self; log2() -> Self; max(other: Self) -> Self;
    min(other: Self) -> Self; mul_add(a: Self, b: Self) -> Self; powf(power: Self) -> Self; powi(power: i32) -> Self;
    recip() -> Self; rem_euclid(divisor: Self) -> Self; round() -> Self; sin() -> Self; sinh() -> Self; sqrt() -> Self;
    tan() -> Self; tanh() -> Self; trunc() -> Self;
}
