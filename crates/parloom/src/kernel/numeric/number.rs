//! The twins of the methods that integers and floats share.

use parloom_compiler::ir::Binary;
use parloom_compiler::syntax::BitMethod::{FromBytes, ToBytes};
use parloom_compiler::syntax::ByteOrder::{Big, Little};
use parloom_compiler::syntax::panics::{CLAMP_BOUNDS, DIVIDE_BY_ZERO, REMAINDER_BY_ZERO};
use parloom_compiler::syntax::{Arithmetic, Numeric, Overflow};

use super::twins::twins;
use crate::value::Primitive;

/// The other types that can hold a number's bits.
pub trait Encoding: Sized {
    type Signed;
    type Unsigned;
    type Bytes;
}

macro_rules! encodings {
    ($($signed:ident $unsigned:ident: $($ty:ident)*;)*) => {$($(
        impl Encoding for $ty {
            type Signed = $signed;
            type Unsigned = $unsigned;
            type Bytes = [u8; size_of::<$ty>()];
        }
    )*)*};
}

encodings! {
    i8 u8: i8 u8;
    i16 u16: i16 u16;
    i32 u32: i32 u32 f32;
    i64 u64: i64 u64 f64;
    isize usize: isize usize;
}

pub(super) fn panicking(op: Arithmetic) -> Numeric {
    Numeric::Arithmetic(Overflow::Panic, op)
}

twins!(NumberMethods: Sized for [i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64] {
    __portable_min min(self, other: Self) -> Self = Numeric::Binary(Binary::Min);
    __portable_max max(self, other: Self) -> Self = Numeric::Binary(Binary::Max);
    __portable_clamp clamp(self, min: Self, max: Self) -> Self = Numeric::Clamp, min <= max => CLAMP_BOUNDS;
    __portable_midpoint midpoint(self, other: Self) -> Self = Numeric::Midpoint;
    __portable_div_euclid div_euclid(self, divisor: Self) -> Self =
        panicking(Arithmetic::DivEuclid), !divisor.is_integer_zero() => DIVIDE_BY_ZERO;
    __portable_rem_euclid rem_euclid(self, divisor: Self) -> Self =
        panicking(Arithmetic::RemEuclid), !divisor.is_integer_zero() => REMAINDER_BY_ZERO;
});

twins!(SignedMethods: Sized for [i8 i16 i32 i64 isize f32 f64] {
    __portable_abs abs(self) -> Self = panicking(Arithmetic::Abs);
    __portable_signum signum(self) -> Self = Numeric::Signum;
});

// The host and every device are little-endian.
twins!(ByteMethods: Encoding for [i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64] {
    __portable_to_le_bytes to_le_bytes(self) -> Self::Bytes = Numeric::Bits(ToBytes(Little));
    __portable_to_ne_bytes to_ne_bytes(self) -> Self::Bytes = Numeric::Bits(ToBytes(Little));
    __portable_to_be_bytes to_be_bytes(self) -> Self::Bytes = Numeric::Bits(ToBytes(Big));
    __portable_from_le_bytes from_le_bytes(bytes: Self::Bytes) -> Self = Numeric::Bits(FromBytes(Little, T::SCALAR));
    __portable_from_ne_bytes from_ne_bytes(bytes: Self::Bytes) -> Self = Numeric::Bits(FromBytes(Little, T::SCALAR));
    __portable_from_be_bytes from_be_bytes(bytes: Self::Bytes) -> Self = Numeric::Bits(FromBytes(Big, T::SCALAR));
});
