//! The twins of the floats' methods.

use std::cmp::Ordering;

use parloom_compiler::ir::Math;
use parloom_compiler::syntax::Numeric::{self, Bitcast, Cast, Float};
use parloom_compiler::syntax::{Builtin, FloatMethod};

use super::number::Encoding;
use super::twins::twins;
use crate::backend::Context;
use crate::kernel::{Called, builtins};
use crate::value::Real;

twins!(FloatMethods: Sized for [f32 f64] {
    __portable_acos acos(self) -> Self = Numeric::Math(Math::Acos);
    __portable_acosh acosh(self) -> Self = Numeric::Math(Math::Acosh);
    __portable_asin asin(self) -> Self = Numeric::Math(Math::Asin);
    __portable_asinh asinh(self) -> Self = Numeric::Math(Math::Asinh);
    __portable_atan atan(self) -> Self = Numeric::Math(Math::Atan);
    __portable_atan2 atan2(self, other: Self) -> Self = Numeric::Math(Math::Atan2);
    __portable_atanh atanh(self) -> Self = Numeric::Math(Math::Atanh);
    __portable_cbrt cbrt(self) -> Self = Numeric::Math(Math::Cbrt);
    __portable_ceil ceil(self) -> Self = Numeric::Math(Math::Ceil);
    __portable_copysign copysign(self, sign: Self) -> Self = Numeric::Math(Math::Copysign);
    __portable_cos cos(self) -> Self = Numeric::Math(Math::Cos);
    __portable_cosh cosh(self) -> Self = Numeric::Math(Math::Cosh);
    __portable_exp exp(self) -> Self = Numeric::Math(Math::Exp);
    __portable_exp2 exp2(self) -> Self = Numeric::Math(Math::Exp2);
    __portable_exp_m1 exp_m1(self) -> Self = Numeric::Math(Math::ExpM1);
    __portable_floor floor(self) -> Self = Numeric::Math(Math::Floor);
    __portable_hypot hypot(self, other: Self) -> Self = Numeric::Math(Math::Hypot);
    __portable_ln ln(self) -> Self = Numeric::Math(Math::Ln);
    __portable_ln_1p ln_1p(self) -> Self = Numeric::Math(Math::Ln1p);
    __portable_log10 log10(self) -> Self = Numeric::Math(Math::Log10);
    __portable_log2 log2(self) -> Self = Numeric::Math(Math::Log2);
    __portable_mul_add mul_add(self, a: Self, b: Self) -> Self = Numeric::Math(Math::MulAdd);
    __portable_powf powf(self, power: Self) -> Self = Numeric::Math(Math::Powf);
    __portable_powi powi(self, power: i32) -> Self = Numeric::Math(Math::Powi);
    __portable_round round(self) -> Self = Numeric::Math(Math::Round);
    __portable_round_ties_even round_ties_even(self) -> Self = Numeric::Math(Math::RoundTiesEven);
    __portable_sin sin(self) -> Self = Numeric::Math(Math::Sin);
    __portable_sinh sinh(self) -> Self = Numeric::Math(Math::Sinh);
    __portable_sqrt sqrt(self) -> Self = Numeric::Math(Math::Sqrt);
    __portable_tan tan(self) -> Self = Numeric::Math(Math::Tan);
    __portable_tanh tanh(self) -> Self = Numeric::Math(Math::Tanh);
    __portable_trunc trunc(self) -> Self = Numeric::Math(Math::Trunc);

    __portable_fract fract(self) -> Self = Float(FloatMethod::Fract);
    __portable_log log(self, base: Self) -> Self = Float(FloatMethod::Log);
    __portable_next_down next_down(self) -> Self = Float(FloatMethod::NextDown);
    __portable_next_up next_up(self) -> Self = Float(FloatMethod::NextUp);
    __portable_recip recip(self) -> Self = Float(FloatMethod::Recip);
    __portable_sin_cos sin_cos(self) -> (Self, Self) = Float(FloatMethod::SinCos);
    __portable_to_degrees to_degrees(self) -> Self = Float(FloatMethod::ToDegrees);
    __portable_to_radians to_radians(self) -> Self = Float(FloatMethod::ToRadians);
    __portable_is_finite is_finite(self) -> bool = Float(FloatMethod::IsFinite);
    __portable_is_infinite is_infinite(self) -> bool = Float(FloatMethod::IsInfinite);
    __portable_is_nan is_nan(self) -> bool = Float(FloatMethod::IsNan);
    __portable_is_normal is_normal(self) -> bool = Float(FloatMethod::IsNormal);
    __portable_is_sign_negative is_sign_negative(self) -> bool = Float(FloatMethod::IsSignNegative);
    __portable_is_sign_positive is_sign_positive(self) -> bool = Float(FloatMethod::IsSignPositive);
    __portable_is_subnormal is_subnormal(self) -> bool = Float(FloatMethod::IsSubnormal);
    __portable_from_f64 from_f64(value: f64) -> Self = Cast(T::SCALAR);
});

twins!(FloatBitMethods: Encoding for [f32 f64] {
    __portable_to_bits to_bits(self) -> Self::Unsigned = Bitcast(T::SCALAR.unsigned());
    __portable_from_bits from_bits(bits: Self::Unsigned) -> Self = Bitcast(T::SCALAR);
});

builtins!(TotalCmp = Builtin::Numeric(Float(FloatMethod::TotalCmp)););

pub trait TotalOrder {
    fn __portable_total_cmp(&self, _: Context, other: &Self) -> Called<Ordering, TotalCmp>;
}

macro_rules! total_orders {
    ($($float:ident)*) => {$(
        impl TotalOrder for $float {
            #[inline(always)]
            fn __portable_total_cmp(&self, _: Context, other: &Self) -> Called<Ordering, TotalCmp> {
                Called::new(self.total_cmp(other))
            }
        }
    )*};
}

total_orders!(f32 f64);
