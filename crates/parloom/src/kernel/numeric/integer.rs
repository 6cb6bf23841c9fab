//! The twins of the integers' methods.
//!
//! `abs`, `pow` and the `next_` methods check overflow as the crate does into which they are inlined.

use parloom_compiler::ir::Math;
use parloom_compiler::syntax::Arithmetic::{
    self, Abs, Add, Div, DivEuclid, Mul, Neg, NextMultiple, NextPowerOfTwo, Pow, Rem, RemEuclid, Shl, Shr, Sub,
};
use parloom_compiler::syntax::Numeric::{self, Bits, Cast, Integer};
use parloom_compiler::syntax::OutOfDomain::{Fail, GiveNone};
use parloom_compiler::syntax::panics::{DIVIDE_BY_ZERO, LOG_ARGUMENT, LOG_BASE, REMAINDER_BY_ZERO, SQRT_ARGUMENT};
use parloom_compiler::syntax::{BitMethod, IntegerMethod, Overflow};

use super::number::{Encoding, panicking};
use super::twins::twins;

fn checked(op: Arithmetic) -> Numeric {
    Numeric::Arithmetic(Overflow::Checked, op)
}

fn wrapping(op: Arithmetic) -> Numeric {
    Numeric::Arithmetic(Overflow::Wrapping, op)
}

fn saturating(op: Arithmetic) -> Numeric {
    Numeric::Arithmetic(Overflow::Saturating, op)
}

fn overflowing(op: Arithmetic) -> Numeric {
    Numeric::Arithmetic(Overflow::Overflowing, op)
}

twins!(IntegerMethods: Encoding for [i8 i16 i32 i64 isize u8 u16 u32 u64 usize] {
    __portable_checked_add checked_add(self, other: Self) -> Option<Self> = checked(Add);
    __portable_wrapping_add wrapping_add(self, other: Self) -> Self = wrapping(Add);
    __portable_saturating_add saturating_add(self, other: Self) -> Self = saturating(Add);
    __portable_overflowing_add overflowing_add(self, other: Self) -> (Self, bool) = overflowing(Add);
    __portable_checked_sub checked_sub(self, other: Self) -> Option<Self> = checked(Sub);
    __portable_wrapping_sub wrapping_sub(self, other: Self) -> Self = wrapping(Sub);
    __portable_saturating_sub saturating_sub(self, other: Self) -> Self = saturating(Sub);
    __portable_overflowing_sub overflowing_sub(self, other: Self) -> (Self, bool) = overflowing(Sub);
    __portable_checked_mul checked_mul(self, other: Self) -> Option<Self> = checked(Mul);
    __portable_wrapping_mul wrapping_mul(self, other: Self) -> Self = wrapping(Mul);
    __portable_saturating_mul saturating_mul(self, other: Self) -> Self = saturating(Mul);
    __portable_overflowing_mul overflowing_mul(self, other: Self) -> (Self, bool) = overflowing(Mul);
    __portable_checked_div checked_div(self, divisor: Self) -> Option<Self> = checked(Div);
    __portable_wrapping_div wrapping_div(self, divisor: Self) -> Self = wrapping(Div), divisor != 0 => DIVIDE_BY_ZERO;
    __portable_saturating_div saturating_div(self, divisor: Self) -> Self =
        saturating(Div), divisor != 0 => DIVIDE_BY_ZERO;
    __portable_overflowing_div overflowing_div(self, divisor: Self) -> (Self, bool) =
        overflowing(Div), divisor != 0 => DIVIDE_BY_ZERO;
    __portable_checked_rem checked_rem(self, divisor: Self) -> Option<Self> = checked(Rem);
    __portable_wrapping_rem wrapping_rem(self, divisor: Self) -> Self =
        wrapping(Rem), divisor != 0 => REMAINDER_BY_ZERO;
    __portable_overflowing_rem overflowing_rem(self, divisor: Self) -> (Self, bool) =
        overflowing(Rem), divisor != 0 => REMAINDER_BY_ZERO;
    __portable_checked_div_euclid checked_div_euclid(self, divisor: Self) -> Option<Self> = checked(DivEuclid);
    __portable_wrapping_div_euclid wrapping_div_euclid(self, divisor: Self) -> Self =
        wrapping(DivEuclid), divisor != 0 => DIVIDE_BY_ZERO;
    __portable_overflowing_div_euclid overflowing_div_euclid(self, divisor: Self) -> (Self, bool) =
        overflowing(DivEuclid), divisor != 0 => DIVIDE_BY_ZERO;
    __portable_checked_rem_euclid checked_rem_euclid(self, divisor: Self) -> Option<Self> = checked(RemEuclid);
    __portable_wrapping_rem_euclid wrapping_rem_euclid(self, divisor: Self) -> Self =
        wrapping(RemEuclid), divisor != 0 => REMAINDER_BY_ZERO;
    __portable_overflowing_rem_euclid overflowing_rem_euclid(self, divisor: Self) -> (Self, bool) =
        overflowing(RemEuclid), divisor != 0 => REMAINDER_BY_ZERO;
    __portable_checked_neg checked_neg(self) -> Option<Self> = checked(Neg);
    __portable_wrapping_neg wrapping_neg(self) -> Self = wrapping(Neg);
    __portable_overflowing_neg overflowing_neg(self) -> (Self, bool) = overflowing(Neg);
    __portable_checked_shl checked_shl(self, bits: u32) -> Option<Self> = checked(Shl);
    __portable_wrapping_shl wrapping_shl(self, bits: u32) -> Self = wrapping(Shl);
    __portable_overflowing_shl overflowing_shl(self, bits: u32) -> (Self, bool) = overflowing(Shl);
    __portable_checked_shr checked_shr(self, bits: u32) -> Option<Self> = checked(Shr);
    __portable_wrapping_shr wrapping_shr(self, bits: u32) -> Self = wrapping(Shr);
    __portable_overflowing_shr overflowing_shr(self, bits: u32) -> (Self, bool) = overflowing(Shr);
    __portable_checked_pow checked_pow(self, power: u32) -> Option<Self> = checked(Pow);
    __portable_wrapping_pow wrapping_pow(self, power: u32) -> Self = wrapping(Pow);
    __portable_saturating_pow saturating_pow(self, power: u32) -> Self = saturating(Pow);
    __portable_overflowing_pow overflowing_pow(self, power: u32) -> (Self, bool) = overflowing(Pow);
    __portable_pow pow(self, power: u32) -> Self = panicking(Pow);

    __portable_abs_diff abs_diff(self, other: Self) -> Self::Unsigned = Integer(IntegerMethod::AbsDiff);
    __portable_isqrt isqrt(self) -> Self = Integer(IntegerMethod::Sqrt(Fail)), self as i128 >= 0 => SQRT_ARGUMENT;
    __portable_ilog ilog(self, base: Self) -> u32 =
        Integer(IntegerMethod::Log(Fail, None)), base >= 2 => LOG_BASE, self > 0 => LOG_ARGUMENT;
    __portable_ilog2 ilog2(self) -> u32 = Integer(IntegerMethod::Log(Fail, Some(2))), self > 0 => LOG_ARGUMENT;
    __portable_ilog10 ilog10(self) -> u32 = Integer(IntegerMethod::Log(Fail, Some(10))), self > 0 => LOG_ARGUMENT;
    __portable_checked_ilog checked_ilog(self, base: Self) -> Option<u32> = Integer(IntegerMethod::Log(GiveNone, None));
    __portable_checked_ilog2 checked_ilog2(self) -> Option<u32> = Integer(IntegerMethod::Log(GiveNone, Some(2)));
    __portable_checked_ilog10 checked_ilog10(self) -> Option<u32> = Integer(IntegerMethod::Log(GiveNone, Some(10)));

    __portable_count_ones count_ones(self) -> u32 = Bits(BitMethod::Count(Math::CountOnes));
    __portable_count_zeros count_zeros(self) -> u32 = Bits(BitMethod::CountInverted(Math::CountOnes));
    __portable_leading_zeros leading_zeros(self) -> u32 = Bits(BitMethod::Count(Math::LeadingZeros));
    __portable_leading_ones leading_ones(self) -> u32 = Bits(BitMethod::CountInverted(Math::LeadingZeros));
    __portable_trailing_zeros trailing_zeros(self) -> u32 = Bits(BitMethod::Count(Math::TrailingZeros));
    __portable_trailing_ones trailing_ones(self) -> u32 = Bits(BitMethod::CountInverted(Math::TrailingZeros));
    __portable_rotate_left rotate_left(self, bits: u32) -> Self = Bits(BitMethod::RotateLeft);
    __portable_rotate_right rotate_right(self, bits: u32) -> Self = Bits(BitMethod::RotateRight);
    __portable_unbounded_shl unbounded_shl(self, bits: u32) -> Self = Bits(BitMethod::UnboundedShl);
    __portable_unbounded_shr unbounded_shr(self, bits: u32) -> Self = Bits(BitMethod::UnboundedShr);
    __portable_reverse_bits reverse_bits(self) -> Self = Bits(BitMethod::ReverseBits);
    __portable_swap_bytes swap_bytes(self) -> Self = Bits(BitMethod::SwapBytes);
    __portable_to_be to_be(self) -> Self = Bits(BitMethod::SwapBytes);
    __portable_from_be from_be(value: Self) -> Self = Bits(BitMethod::SwapBytes);
    __portable_to_le to_le(self) -> Self = Cast(T::SCALAR);
    __portable_from_le from_le(value: Self) -> Self = Cast(T::SCALAR);
});

twins!(SignedIntegerMethods: Encoding for [i8 i16 i32 i64 isize] {
    __portable_checked_abs checked_abs(self) -> Option<Self> = checked(Abs);
    __portable_wrapping_abs wrapping_abs(self) -> Self = wrapping(Abs);
    __portable_saturating_abs saturating_abs(self) -> Self = saturating(Abs);
    __portable_overflowing_abs overflowing_abs(self) -> (Self, bool) = overflowing(Abs);
    __portable_checked_add_unsigned checked_add_unsigned(self, other: Self::Unsigned) -> Option<Self> = checked(Add);
    __portable_wrapping_add_unsigned wrapping_add_unsigned(self, other: Self::Unsigned) -> Self = wrapping(Add);
    __portable_saturating_add_unsigned saturating_add_unsigned(self, other: Self::Unsigned) -> Self = saturating(Add);
    __portable_overflowing_add_unsigned overflowing_add_unsigned(self, other: Self::Unsigned) -> (Self, bool) =
        overflowing(Add);
    __portable_checked_sub_unsigned checked_sub_unsigned(self, other: Self::Unsigned) -> Option<Self> = checked(Sub);
    __portable_wrapping_sub_unsigned wrapping_sub_unsigned(self, other: Self::Unsigned) -> Self = wrapping(Sub);
    __portable_saturating_sub_unsigned saturating_sub_unsigned(self, other: Self::Unsigned) -> Self = saturating(Sub);
    __portable_overflowing_sub_unsigned overflowing_sub_unsigned(self, other: Self::Unsigned) -> (Self, bool) =
        overflowing(Sub);
    __portable_saturating_neg saturating_neg(self) -> Self = saturating(Neg);
    __portable_unsigned_abs unsigned_abs(self) -> Self::Unsigned = Integer(IntegerMethod::UnsignedAbs);
    __portable_is_positive is_positive(self) -> bool = Integer(IntegerMethod::IsPositive);
    __portable_is_negative is_negative(self) -> bool = Integer(IntegerMethod::IsNegative);
    __portable_checked_isqrt checked_isqrt(self) -> Option<Self> = Integer(IntegerMethod::Sqrt(GiveNone));
    __portable_cast_unsigned cast_unsigned(self) -> Self::Unsigned = Cast(T::SCALAR.unsigned());
});

twins!(UnsignedIntegerMethods: Encoding for [u8 u16 u32 u64 usize] {
    __portable_checked_add_signed checked_add_signed(self, other: Self::Signed) -> Option<Self> = checked(Add);
    __portable_wrapping_add_signed wrapping_add_signed(self, other: Self::Signed) -> Self = wrapping(Add);
    __portable_saturating_add_signed saturating_add_signed(self, other: Self::Signed) -> Self = saturating(Add);
    __portable_overflowing_add_signed overflowing_add_signed(self, other: Self::Signed) -> (Self, bool) =
        overflowing(Add);
    __portable_div_ceil div_ceil(self, divisor: Self) -> Self =
        Integer(IntegerMethod::DivCeil), divisor != 0 => DIVIDE_BY_ZERO;
    __portable_is_multiple_of is_multiple_of(self, divisor: Self) -> bool = Integer(IntegerMethod::IsMultiple);
    __portable_next_multiple_of next_multiple_of(self, divisor: Self) -> Self =
        panicking(NextMultiple), divisor != 0 => REMAINDER_BY_ZERO;
    __portable_checked_next_multiple_of checked_next_multiple_of(self, divisor: Self) -> Option<Self> =
        checked(NextMultiple);
    __portable_is_power_of_two is_power_of_two(self) -> bool = Integer(IntegerMethod::IsPowerOfTwo);
    __portable_next_power_of_two next_power_of_two(self) -> Self = panicking(NextPowerOfTwo);
    __portable_checked_next_power_of_two checked_next_power_of_two(self) -> Option<Self> = checked(NextPowerOfTwo);
    __portable_cast_signed cast_signed(self) -> Self::Signed = Cast(T::SCALAR.signed());
});
