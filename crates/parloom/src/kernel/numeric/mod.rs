//! The twins of the standard numeric methods. On the host each is the method itself.

use parloom_compiler::ir::{Binary, Math};
use parloom_compiler::syntax::{Builtin, Numeric};

use super::{Called, Describe, builtin};
use crate::backend::Context;
use crate::value::{Machine, Number, Primitive};

/// What a kernel's host code has in scope.
pub mod traits {
    pub use super::{
        Conversions as _, FloatMethods as _, IntegerMethods as _, NumberMethods as _, SignedMethods as _,
        StandardFloatMethods as _,
    };
}

macro_rules! twins {
    ($name:ident for [$($ty:ident)*] $methods:tt) => {
        twins!(@trait $name $methods);
        $(twins!(@impl $name $ty $methods);)*
    };
    (@trait $name:ident { $($twin:ident $method:ident($($argument:ident: $of:ty),*) -> $output:ty = $numeric:expr;)* }) => {
        pub trait $name: Sized {$(
            fn $twin(self, context: Context, $($argument: $of),*) -> Called<$output, impl Describe + use<Self>>;
        )*}
    };
    (@impl $name:ident $ty:ident { $($twin:ident $method:ident($($argument:ident: $of:ty),*) -> $output:ty = $numeric:expr;)* }) => {
        impl $name for $ty {$(
            #[inline(always)]
            fn $twin(self, _: Context, $($argument: $of),*) -> Called<$output, impl Describe + use<>> {
                builtin(self.$method($($argument),*), || Builtin::Numeric($numeric))
            }
        )*}
    };
}

twins!(NumberMethods for [i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64] {
    __portable_min min(other: Self) -> Self = Numeric::Binary(Binary::Min);
    __portable_max max(other: Self) -> Self = Numeric::Binary(Binary::Max);
    __portable_clamp clamp(min: Self, max: Self) -> Self = Numeric::Clamp;
    __portable_rem_euclid rem_euclid(divisor: Self) -> Self = Numeric::RemEuclid;
});

/// `abs` of the least integer wraps here in every build: this crate cannot see the overflow checks of the kernel's.
trait Magnitude {
    fn magnitude(self) -> Self;
}

macro_rules! magnitudes {
    ($($method:ident: $($ty:ident)*;)*) => {$($(
        impl Magnitude for $ty {
            #[inline(always)]
            fn magnitude(self) -> Self {
                self.$method()
            }
        }
    )*)*};
}

magnitudes!(wrapping_abs: i8 i16 i32 i64 isize; abs: f32 f64;);

twins!(SignedMethods for [i8 i16 i32 i64 isize f32 f64] {
    __portable_abs magnitude() -> Self = Numeric::Abs;
});

twins!(IntegerMethods for [i8 i16 i32 i64 isize u8 u16 u32 u64 usize] {
    __portable_wrapping_add wrapping_add(other: Self) -> Self = Numeric::Binary(Binary::Add);
    __portable_wrapping_sub wrapping_sub(other: Self) -> Self = Numeric::Binary(Binary::Sub);
    __portable_wrapping_mul wrapping_mul(other: Self) -> Self = Numeric::Binary(Binary::Mul);
    __portable_wrapping_shl wrapping_shl(bits: u32) -> Self = Numeric::Binary(Binary::Shl);
    __portable_wrapping_shr wrapping_shr(bits: u32) -> Self = Numeric::Binary(Binary::Shr);
    __portable_wrapping_neg wrapping_neg() -> Self = Numeric::WrappingNeg;
    __portable_count_ones count_ones() -> u32 = Numeric::Math(Math::CountOnes);
    __portable_leading_zeros leading_zeros() -> u32 = Numeric::Math(Math::LeadingZeros);
    __portable_trailing_zeros trailing_zeros() -> u32 = Numeric::Math(Math::TrailingZeros);
});

twins!(StandardFloatMethods for [f32 f64] {
    __portable_acos acos() -> Self = Numeric::Math(Math::Acos);
    __portable_asin asin() -> Self = Numeric::Math(Math::Asin);
    __portable_atan atan() -> Self = Numeric::Math(Math::Atan);
    __portable_atan2 atan2(other: Self) -> Self = Numeric::Math(Math::Atan2);
    __portable_cbrt cbrt() -> Self = Numeric::Math(Math::Cbrt);
    __portable_ceil ceil() -> Self = Numeric::Math(Math::Ceil);
    __portable_copysign copysign(sign: Self) -> Self = Numeric::Math(Math::Copysign);
    __portable_cos cos() -> Self = Numeric::Math(Math::Cos);
    __portable_cosh cosh() -> Self = Numeric::Math(Math::Cosh);
    __portable_exp exp() -> Self = Numeric::Math(Math::Exp);
    __portable_exp2 exp2() -> Self = Numeric::Math(Math::Exp2);
    __portable_exp_m1 exp_m1() -> Self = Numeric::Math(Math::ExpM1);
    __portable_floor floor() -> Self = Numeric::Math(Math::Floor);
    __portable_hypot hypot(other: Self) -> Self = Numeric::Math(Math::Hypot);
    __portable_is_finite is_finite() -> bool = Numeric::IsFinite;
    __portable_is_nan is_nan() -> bool = Numeric::IsNan;
    __portable_ln ln() -> Self = Numeric::Math(Math::Ln);
    __portable_ln_1p ln_1p() -> Self = Numeric::Math(Math::Ln1p);
    __portable_log10 log10() -> Self = Numeric::Math(Math::Log10);
    __portable_log2 log2() -> Self = Numeric::Math(Math::Log2);
    __portable_mul_add mul_add(a: Self, b: Self) -> Self = Numeric::Math(Math::MulAdd);
    __portable_powf powf(power: Self) -> Self = Numeric::Math(Math::Powf);
    __portable_powi powi(power: i32) -> Self = Numeric::Math(Math::Powi);
    __portable_recip recip() -> Self = Numeric::Recip;
    __portable_round round() -> Self = Numeric::Math(Math::Round);
    __portable_sin sin() -> Self = Numeric::Math(Math::Sin);
    __portable_sinh sinh() -> Self = Numeric::Math(Math::Sinh);
    __portable_sqrt sqrt() -> Self = Numeric::Math(Math::Sqrt);
    __portable_tan tan() -> Self = Numeric::Math(Math::Tan);
    __portable_tanh tanh() -> Self = Numeric::Math(Math::Tanh);
    __portable_trunc trunc() -> Self = Numeric::Math(Math::Trunc);
});

/// What turns a float into another type, or another type into it.
pub trait FloatMethods: StandardFloatMethods {
    type Bits;

    fn __portable_to_bits(self, context: Context) -> Called<Self::Bits, impl Describe + use<Self>>;

    fn __portable_from_bits(bits: Self::Bits, context: Context) -> Called<Self, impl Describe + use<Self>>;

    fn __portable_from_f64(value: f64, context: Context) -> Called<Self, impl Describe + use<Self>>;
}

macro_rules! floats {
    ($($float:ident $bits:ident)*) => {$(
        impl FloatMethods for $float {
            type Bits = $bits;

            #[inline(always)]
            fn __portable_to_bits(self, _: Context) -> Called<$bits, impl Describe + use<>> {
                builtin(self.to_bits(), || Builtin::Numeric(Numeric::Bitcast($bits::SCALAR)))
            }

            #[inline(always)]
            fn __portable_from_bits(bits: $bits, _: Context) -> Called<Self, impl Describe + use<>> {
                builtin(Self::from_bits(bits), || Builtin::Numeric(Numeric::Bitcast(Self::SCALAR)))
            }

            #[inline(always)]
            fn __portable_from_f64(value: f64, _: Context) -> Called<Self, impl Describe + use<>> {
                builtin(value as $float, || Builtin::Numeric(Numeric::Cast(Self::SCALAR)))
            }
        }
    )*};
}

floats!(f32 u32 f64 u64);

/// `from` and `into` between primitives, which are casts that lose nothing.
pub trait Conversions: Primitive + Sized {
    #[inline(always)]
    fn __portable_into<To: Number + From<Self>>(self, _: Context) -> Called<To, impl Describe + use<Self, To>> {
        builtin(To::from(self), || Builtin::Numeric(Numeric::Cast(To::SCALAR)))
    }

    #[inline(always)]
    fn __portable_from<Of: Primitive>(value: Of, _: Context) -> Called<Self, impl Describe + use<Self, Of>>
    where
        Self: Number + From<Of>,
    {
        builtin(Self::from(value), || Builtin::Numeric(Numeric::Cast(Self::SCALAR)))
    }
}

impl<T: Primitive> Conversions for T {}
