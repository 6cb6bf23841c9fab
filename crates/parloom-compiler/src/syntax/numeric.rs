//! The methods of primitive numbers that the compiler implements.

use crate::ir::{Binary, Math};
use crate::scalar::Scalar;

/// A method of a primitive number.
#[derive(Clone, Copy, Debug)]
pub enum Numeric {
    /// The operation itself, which never fails.
    Binary(Binary),
    /// A function of floats that gives a float.
    Math(Math),
    /// Floats have only those with [`Overflow::Panic`].
    Arithmetic(Overflow, Arithmetic),
    Clamp,
    Midpoint,
    Signum,
    Integer(IntegerMethod),
    Bits(BitMethod),
    Float(FloatMethod),
    Cast(Scalar),
    /// Between a float and the unsigned integer of its size.
    Bitcast(Scalar),
}

/// What a method does where its result does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// As Rust's operators: a division always fails, and the rest wrap in a build without overflow checks.
    Panic,
    Wrapping,
    Saturating,
    /// Gives an `Option`, which is also `None` for a divisor of zero.
    Checked,
    /// Gives the wrapped result and a flag.
    Overflowing,
}

/// What can overflow. The right operand of `Add` and `Sub` may differ from the left in whether it is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    DivEuclid,
    RemEuclid,
    Neg,
    Abs,
    Pow,
    Shl,
    Shr,
    NextMultiple,
    NextPowerOfTwo,
}

#[derive(Clone, Copy, Debug)]
pub enum IntegerMethod {
    AbsDiff,
    UnsignedAbs,
    IsPositive,
    IsNegative,
    DivCeil,
    IsMultiple,
    IsPowerOfTwo,
    Sqrt(OutOfDomain),
    /// Where there is no fixed base, it is the second operand.
    Log(OutOfDomain, Option<u8>),
}

/// What a method does with an argument for which it has no value.
#[derive(Clone, Copy, Debug)]
pub enum OutOfDomain {
    Fail,
    GiveNone,
}

#[derive(Clone, Copy, Debug)]
pub enum BitMethod {
    /// A count that the IR has.
    Count(Math),
    /// The same count of the complement.
    CountInverted(Math),
    RotateLeft,
    RotateRight,
    UnboundedShl,
    UnboundedShr,
    ReverseBits,
    SwapBytes,
    ToBytes(ByteOrder),
    FromBytes(ByteOrder, Scalar),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    Little,
    Big,
}

#[derive(Clone, Copy, Debug)]
pub enum FloatMethod {
    Recip,
    Fract,
    Log,
    SinCos,
    ToDegrees,
    ToRadians,
    NextUp,
    NextDown,
    TotalCmp,
    IsNan,
    IsFinite,
    IsInfinite,
    IsNormal,
    IsSubnormal,
    IsSignPositive,
    IsSignNegative,
}

/// What the methods' failures say, on the host and on devices.
pub mod panics {
    pub const DIVIDE_BY_ZERO: &str = "attempt to divide by zero";
    pub const REMAINDER_BY_ZERO: &str = "attempt to calculate the remainder with a divisor of zero";
    pub const CLAMP_BOUNDS: &str = "attempt to clamp with min > max, or with a bound that is NaN";
    pub const LOG_ARGUMENT: &str = "attempt to take the integer logarithm of a number that is not positive";
    pub const LOG_BASE: &str = "attempt to take an integer logarithm to a base below 2";
    pub const SQRT_ARGUMENT: &str = "attempt to take the integer square root of a negative number";
}
