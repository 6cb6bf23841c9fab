//! The twins of the methods. The host calls `num_complex`, and a device the function of the same name.

use num_complex::Complex;
use num_traits::float::FloatCore;
use num_traits::{Float, FloatConst, Num, Signed};
use parloom_compiler::syntax::Callee;

use super::functions;
use crate::Real;
use crate::backend::Context;
use crate::kernel::numeric::conversion::{Conversions, Converts};
use crate::kernel::numeric::foreign::callee_of;
use crate::kernel::{Called, Describe};

/// A row is `[bounds] twin method(parameters) -> output;`. The bounds are those that `num_complex` puts on `T`.
macro_rules! methods {
    ($(
        [$($bound:ident)*] $twin:ident $method:ident($this:ident: $first:ty $(, $argument:ident: $of:ty)*) -> $output:ty;
    )*) => {
        pub trait ComplexMethods<T: Real>: Sized {
            fn __portable_i(_: Context) -> Called<Complex<T>, ImaginaryUnit<T>> {
                Called::new(functions::i())
            }

            $(
                fn $twin($this: $first, _: Context $(, $argument: $of)*) -> Called<$output, $twin<T>>
                where
                    $(T: $bound,)*;
            )*
        }

        impl<T: Real> ComplexMethods<T> for Complex<T> {$(
            #[inline(always)]
            fn $twin($this: $first, _: Context $(, $argument: $of)*) -> Called<$output, $twin<T>>
            where
                $(T: $bound,)*
            {
                Called::new(Self::$method($this $(, $argument)*))
            }
        )*}

        $(
            #[allow(non_camel_case_types, reason = "it is named after the twin that it describes")]
            pub struct $twin<T>(T);

            impl<T: Real $(+ $bound)*> Describe for $twin<T> {
                fn callee() -> Callee {
                    callee_of(|first, context, ($($argument,)*): ($($of,)*)| {
                        functions::$method::__portable::<T>(first, context $(, $argument)*)
                    })
                }
            }
        )*
    };
}

methods! {
    [] __portable_new new(re: T, im: T) -> Complex<T>;
    [Num] __portable_conj conj(self: &Self) -> Complex<T>;
    [Num] __portable_inv inv(self: &Self) -> Complex<T>;
    [Num] __portable_norm_sqr norm_sqr(self: &Self) -> T;
    [Num] __portable_powi powi(self: &Self, power: i32) -> Complex<T>;
    [Num] __portable_powu powu(self: &Self, power: u32) -> Complex<T>;
    [Num] __portable_scale scale(self: &Self, factor: T) -> Complex<T>;
    [Num] __portable_unscale unscale(self: &Self, divisor: T) -> Complex<T>;
    [Signed] __portable_l1_norm l1_norm(self: &Self) -> T;
    [FloatCore] __portable_is_finite is_finite(self: Self) -> bool;
    [FloatCore] __portable_is_infinite is_infinite(self: Self) -> bool;
    [FloatCore] __portable_is_nan is_nan(self: Self) -> bool;
    [FloatCore] __portable_is_normal is_normal(self: Self) -> bool;
    [Float] __portable_acos acos(self: Self) -> Complex<T>;
    [Float] __portable_acosh acosh(self: Self) -> Complex<T>;
    [Float] __portable_arg arg(self: Self) -> T;
    [Float] __portable_asin asin(self: Self) -> Complex<T>;
    [Float] __portable_asinh asinh(self: Self) -> Complex<T>;
    [Float] __portable_atan atan(self: Self) -> Complex<T>;
    [Float] __portable_atanh atanh(self: Self) -> Complex<T>;
    [Float] __portable_cbrt cbrt(self: Self) -> Complex<T>;
    [Float] __portable_cis cis(angle: T) -> Complex<T>;
    [Float] __portable_cos cos(self: Self) -> Complex<T>;
    [Float] __portable_cosh cosh(self: Self) -> Complex<T>;
    [Float] __portable_exp exp(self: Self) -> Complex<T>;
    [Float] __portable_expf expf(self: Self, base: T) -> Complex<T>;
    [Float] __portable_fdiv fdiv(self: Self, divisor: Complex<T>) -> Complex<T>;
    [Float] __portable_finv finv(self: Self) -> Complex<T>;
    [Float] __portable_from_polar from_polar(radius: T, angle: T) -> Complex<T>;
    [Float] __portable_ln ln(self: Self) -> Complex<T>;
    [Float] __portable_log log(self: Self, base: T) -> Complex<T>;
    [Float] __portable_norm norm(self: Self) -> T;
    [Float] __portable_powc powc(self: Self, power: Complex<T>) -> Complex<T>;
    [Float] __portable_powf powf(self: Self, power: T) -> Complex<T>;
    [Float] __portable_sin sin(self: Self) -> Complex<T>;
    [Float] __portable_sinh sinh(self: Self) -> Complex<T>;
    [Float] __portable_sqrt sqrt(self: Self) -> Complex<T>;
    [Float] __portable_tan tan(self: Self) -> Complex<T>;
    [Float] __portable_tanh tanh(self: Self) -> Complex<T>;
    [Float] __portable_to_polar to_polar(self: Self) -> (T, T);
    [Float FloatConst] __portable_exp2 exp2(self: Self) -> Complex<T>;
    [Float FloatConst] __portable_log10 log10(self: Self) -> Complex<T>;
    [Float FloatConst] __portable_log2 log2(self: Self) -> Complex<T>;
}

pub struct ImaginaryUnit<T>(T);

impl<T: Real> Describe for ImaginaryUnit<T> {
    fn callee() -> Callee {
        callee_of(|(): (), context, (): ()| functions::i::__portable::<T>(context))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Real + Num> Converts<T> for Complex<T> {
    #[inline(always)]
    fn convert(re: T, context: Context) -> Called<Self, impl Describe + use<T>> {
        functions::from_real::__portable(re, context)
    }
}

impl<T: Real> Conversions for Complex<T> {}
