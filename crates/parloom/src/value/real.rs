//! The bound for code that is generic over floats.

use std::cmp::Ordering;
use std::ops::Neg;

use super::number::{Number, forward};
use crate::kernel::numeric::{FloatMethods, SignedMethods, TotalOrder};

macro_rules! real {
    (limits { $($limit:ident)* } constants { $($constant:ident)* } $($method:ident $arguments:tt -> $output:ty;)*) => {
        real!(@declare [$($limit)*] [$($constant)*] $($method $arguments -> $output;)*);
        real!(@implement f32 [$($limit)*] [$($constant)*] $($method $arguments -> $output;)*);
        real!(@implement f64 [$($limit)*] [$($constant)*] $($method $arguments -> $output;)*);
    };
    (@declare [$($limit:ident)*] [$($constant:ident)*] $($method:ident($($arguments:tt)*) -> $output:ty;)*) => {
        /// `f32` or `f64`, with their constants and the methods that kernels can call on them.
        ///
        /// ```
        /// # use parloom::prelude::*;
        /// #[portable]
        /// fn gaussian<T: Real>(x: T) -> T {
        ///     (T::from_f64(-0.5) * x * x).exp() / T::TAU.sqrt()
        /// }
        ///
        /// assert!((gaussian(0.0_f32) - 0.398_942_3).abs() < f32::EPSILON);
        /// ```
        #[diagnostic::on_unimplemented(message = "`{Self}` is not `f32` or `f64`")]
        pub trait Real: Number + Neg<Output = Self> + FloatMethods + SignedMethods + TotalOrder {
            $(
                #[doc = concat!("As [`f64::", stringify!($limit), "`].")]
                const $limit: Self;
            )*
            $(
                #[doc = concat!("As [`std::f64::consts::", stringify!($constant), "`].")]
                const $constant: Self;
            )*

            /// The nearest value to `value`. Generic code writes its constants with this.
            fn from_f64(value: f64) -> Self;

            /// As [`f64::total_cmp`].
            fn total_cmp(&self, other: &Self) -> Ordering;

            $(
                #[doc = concat!("As [`f64::", stringify!($method), "`].")]
                fn $method(self, $($arguments)*) -> $output;
            )*
        }
    };
    (@implement $float:ident [$($limit:ident)*] [$($constant:ident)*] $($methods:tt)*) => {
        impl Real for $float {
            $(const $limit: Self = $float::$limit;)*
            $(const $constant: Self = std::$float::consts::$constant;)*

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $float
            }

            #[inline(always)]
            fn total_cmp(&self, other: &Self) -> Ordering {
                Self::total_cmp(self, other)
            }

            forward! { $($methods)* }
        }
    };
}

real! {
    limits { EPSILON INFINITY MIN_POSITIVE NAN NEG_INFINITY }
    constants {
        E FRAC_1_PI FRAC_1_SQRT_2 FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8 LN_10 LN_2
        LOG10_2 LOG10_E LOG2_10 LOG2_E PI SQRT_2 TAU
    }
    abs() -> Self; acos() -> Self; acosh() -> Self; asin() -> Self; asinh() -> Self; atan() -> Self;
    atan2(other: Self) -> Self; atanh() -> Self; cbrt() -> Self; ceil() -> Self; copysign(sign: Self) -> Self;
    cos() -> Self; cosh() -> Self; exp() -> Self; exp2() -> Self; exp_m1() -> Self; floor() -> Self; fract() -> Self;
    hypot(other: Self) -> Self; is_finite() -> bool; is_infinite() -> bool; is_nan() -> bool; is_normal() -> bool;
    is_sign_negative() -> bool; is_sign_positive() -> bool; is_subnormal() -> bool; ln() -> Self; ln_1p() -> Self;
    log(base: Self) -> Self; log10() -> Self; log2() -> Self; mul_add(a: Self, b: Self) -> Self; next_down() -> Self;
    next_up() -> Self; powf(power: Self) -> Self; powi(power: i32) -> Self; recip() -> Self; round() -> Self;
    round_ties_even() -> Self; signum() -> Self; sin() -> Self; sin_cos() -> (Self, Self); sinh() -> Self;
    sqrt() -> Self; tan() -> Self; tanh() -> Self; to_degrees() -> Self; to_radians() -> Self; trunc() -> Self;
}
