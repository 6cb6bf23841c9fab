//! The bounds of generic helpers, and the special functions.

use std::iter::Sum;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

/// A primitive integer or float.
pub trait Number:
    Copy
    + PartialOrd
    + Sum
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// What no value is below.
    const LEAST: Self;
    /// What no value is above.
    const GREATEST: Self;

    /// Adds, and wraps if the type is an integer.
    fn wrapping_sum(self, other: Self) -> Self;
}

macro_rules! numbers {
    ($least:ident $greatest:ident $add:ident: $($ty:ident)*) => {$(
        impl Number for $ty {
            const ZERO: Self = 0 as $ty;
            const ONE: Self = 1 as $ty;
            const LEAST: Self = $ty::$least;
            const GREATEST: Self = $ty::$greatest;

            fn wrapping_sum(self, other: Self) -> Self {
                self.$add(other)
            }
        }
    )*};
}

numbers!(MIN MAX wrapping_add: i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
numbers!(NEG_INFINITY INFINITY add: f32 f64);

macro_rules! reals {
    ($($method:ident($($argument:ident),*) -> $output:ty;)*) => {
        /// `f32` or `f64`.
        pub trait Real: Number + Neg<Output = Self> {
            /// The nearest value.
            fn from_f64(value: f64) -> Self;

            $(
                #[doc = concat!("As [`f64::", stringify!($method), "`].")]
                fn $method(self, $($argument: Self),*) -> $output;
            )*
        }

        reals!(@for f32 $($method($($argument),*) -> $output;)*);
        reals!(@for f64 $($method($($argument),*) -> $output;)*);
    };
    (@for $ty:ident $($method:ident($($argument:ident),*) -> $output:ty;)*) => {
        impl Real for $ty {
            fn from_f64(value: f64) -> Self {
                value as $ty
            }

            $(fn $method(self, $($argument: Self),*) -> $output {
                $ty::$method(self, $($argument),*)
            })*
        }
    };
}

reals! {
    abs() -> Self; sqrt() -> Self; floor() -> Self; round() -> Self; recip() -> Self; max(other) -> Self;
    mul_add(factor, addend) -> Self;
}

/// Straight from `libm`.
pub mod math {
    use libm::Libm;

    macro_rules! functions {
        ($($name:ident $of_libm:ident)*) => {
            /// `f32` or `f64`.
            pub trait Special {
                $(#[doc(hidden)] fn $name(self) -> Self;)*
            }

            impl Special for f32 {
                $(fn $name(self) -> Self { Libm::<Self>::$of_libm(self) })*
            }

            impl Special for f64 {
                $(fn $name(self) -> Self { Libm::<Self>::$of_libm(self) })*
            }

            $(
                #[doc = concat!("C's `", stringify!($of_libm), "`.")]
                pub fn $name<T: Special>(x: T) -> T {
                    Special::$name(x)
                }
            )*
        };
    }

    functions!(erf erf erfc erfc gamma tgamma ln_gamma lgamma);
}
