//! The methods of floats that are not one function of the maths library.

use crate::ir::{Binary, Compare, Math, Operand};
use crate::lower::{Lowered, Lowering, Value};
use crate::scalar::{Constant, Scalar};
use crate::syntax::{Arithmetic, FloatMethod, Member};

/// A constant of type `ty`, from its value in each float type.
fn constant(ty: Scalar, single: f32, double: f64) -> Operand {
    Operand::Constant(Constant::float(ty, if ty == Scalar::F32 { single.into() } else { double }))
}

/// Bit patterns of a float type.
struct Patterns {
    sign: i128,
    infinity: i128,
    least_normal: i128,
}

impl Patterns {
    fn of(ty: Scalar) -> Self {
        let digits = if ty == Scalar::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
        let (sign, least_normal) = (1 << (ty.bits() - 1), 1 << (digits - 1));
        Self { sign, infinity: sign - least_normal, least_normal }
    }
}

impl Lowering<'_> {
    pub(super) fn float_method(&mut self, method: FloatMethod, operands: &[Operand]) -> Value {
        let this = operands[0];
        let ty = self.tables.type_of(this);
        let Patterns { sign, infinity, least_normal } = Patterns::of(ty);
        Value::Scalar(match method {
            FloatMethod::Recip => self.binary(Binary::Div, self.number_like(this, 1), this),
            FloatMethod::Fract => {
                let whole = self.library(Math::Trunc, &[this]);
                self.binary(Binary::Sub, this, whole)
            }
            FloatMethod::Log => {
                let [number, base] = [this, operands[1]].map(|operand| self.library(Math::Ln, &[operand]));
                self.binary(Binary::Div, number, base)
            }
            FloatMethod::SinCos => {
                return Value::tuple([Math::Sin, Math::Cos].map(|part| Value::Scalar(self.library(part, &[this]))));
            }
            FloatMethod::ToDegrees => {
                self.binary(Binary::Mul, this, constant(ty, 1_f32.to_degrees(), 1_f64.to_degrees()))
            }
            FloatMethod::ToRadians => {
                self.binary(Binary::Mul, this, constant(ty, 1_f32.to_radians(), 1_f64.to_radians()))
            }
            FloatMethod::NextUp => self.next_float(this, 0),
            FloatMethod::NextDown => self.next_float(this, sign),
            FloatMethod::TotalCmp => return self.total_order(this, operands[1]),
            FloatMethod::IsNan => self.compare(Compare::Ne, this, this),
            FloatMethod::IsFinite | FloatMethod::IsInfinite => {
                let op = if matches!(method, FloatMethod::IsFinite) { Compare::Lt } else { Compare::Eq };
                let size = self.library(Math::Abs, &[this]);
                self.compare(op, size, constant(ty, f32::INFINITY, f64::INFINITY))
            }
            FloatMethod::IsNormal => self.size_within(this, least_normal..infinity),
            FloatMethod::IsSubnormal => self.size_within(this, 1..least_normal),
            FloatMethod::IsSignPositive | FloatMethod::IsSignNegative => {
                let op = if matches!(method, FloatMethod::IsSignPositive) { Compare::Lt } else { Compare::Ge };
                let bits = self.unsigned_bits(this);
                self.compare_with(op, bits, sign)
            }
        })
    }

    pub(super) fn float_arithmetic(&mut self, op: Arithmetic, operands: &[Operand]) -> Lowered {
        let &[a, b] = operands else { return Ok(Value::Scalar(self.library(Math::Abs, operands))) };
        let remainder = self.binary(Binary::Rem, a, b);
        let (truncated, step) = match op {
            Arithmetic::RemEuclid => (remainder, self.library(Math::Abs, &[b])),
            Arithmetic::DivEuclid => {
                let (quotient, positive) = (self.binary(Binary::Div, a, b), self.compare_with(Compare::Gt, b, 0));
                let step = self.select(positive, self.number_like(a, -1), self.number_like(a, 1));
                (self.library(Math::Trunc, &[quotient]), step)
            }
            _ => return self.untranslatable(),
        };
        let overshot = self.compare_with(Compare::Lt, remainder, 0);
        let stepped = self.binary(Binary::Add, truncated, step);
        Ok(Value::Scalar(self.select(overshot, stepped, truncated)))
    }

    pub(super) fn float_signum(&mut self, float: Operand) -> Operand {
        let unit = self.library(Math::Copysign, &[self.number_like(float, 1), float]);
        let is_nan = self.compare(Compare::Ne, float, float);
        self.select(is_nan, constant(self.tables.type_of(float), f32::NAN, f64::NAN), unit)
    }

    /// Rounds once. Halving first would lose a subnormal's last bit, so it is only for where the sum overflows.
    pub(super) fn float_midpoint(&mut self, a: Operand, b: Operand) -> Operand {
        let (ty, sum) = (self.tables.type_of(a), self.binary(Binary::Add, a, b));
        let [half_a, half_b, mean] = [a, b, sum].map(|whole| self.binary(Binary::Mul, whole, constant(ty, 0.5, 0.5)));
        let (halves, finite) =
            (self.binary(Binary::Add, half_a, half_b), self.size_within(sum, 0..Patterns::of(ty).infinity));
        self.select(finite, mean, halves)
    }

    /// An `Ordering`. A float is a sign and a magnitude, so two that are negative come in the reverse order of their bits.
    fn total_order(&mut self, a: Operand, b: Operand) -> Value {
        let [a, b] = [a, b].map(|float| {
            let bits = self.unsigned_bits(float);
            self.cast(bits, self.tables.type_of(bits).signed())
        });
        let [above, below] = [Compare::Gt, Compare::Lt].map(|op| {
            let holds = self.compare(op, a, b);
            self.cast(holds, Scalar::I8)
        });
        let (forward, reverse) = (self.binary(Binary::Sub, above, below), self.binary(Binary::Sub, below, above));
        let shared = self.binary(Binary::And, a, b);
        let both_negative = self.below_zero(shared);
        Value::Record(vec![(Member::Tag, Value::Scalar(self.select(both_negative, reverse, forward)))])
    }

    /// Whether the bits of the magnitude lie in a range. Unlike a comparison of floats, this sees subnormals on a
    /// device that flushes them.
    fn size_within(&mut self, float: Operand, range: std::ops::Range<i128>) -> Operand {
        let bits = self.unsigned_bits(float);
        let size = self.binary_with(Binary::And, bits, Patterns::of(self.tables.type_of(float)).sign - 1);
        let offset = self.binary_with(Binary::Sub, size, range.start);
        self.compare_with(Compare::Lt, offset, range.end - range.start)
    }

    /// The neighbour towards the infinity whose sign bit is `towards`.
    fn next_float(&mut self, float: Operand, towards: i128) -> Operand {
        let ty = self.tables.type_of(float);
        let (Patterns { sign, infinity, .. }, bits) = (Patterns::of(ty), self.unsigned_bits(float));
        // Mirrored like this, the step is always upwards. It moves a positive number's bits up, and a negative's down.
        let mirrored = self.binary_with(Binary::Xor, bits, towards);
        let (grown, shrunk) = (self.binary_with(Binary::Add, mirrored, 1), self.binary_with(Binary::Sub, mirrored, 1));
        let grown = self.binary_with(Binary::Min, grown, infinity);
        let positive = self.compare_with(Compare::Lt, mirrored, sign);
        let minus_zero = self.compare_with(Compare::Eq, mirrored, sign);
        let stepped = self.select(positive, grown, shrunk);
        let stepped = self.select(minus_zero, self.number_like(bits, 1), stepped);
        let (stepped, is_number) =
            (self.binary_with(Binary::Xor, stepped, towards), self.size_within(float, 0..infinity + 1));
        let next = self.select(is_number, stepped, bits);
        self.reinterpret(next, ty)
    }
}
