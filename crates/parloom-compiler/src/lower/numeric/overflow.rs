//! Integer arithmetic that can overflow, under each of Rust's ways of dealing with that.

use crate::ir::{Binary, Compare, Math, Operand, Test};
use crate::lower::{Lowering, Value};
use crate::scalar::Scalar;
use crate::syntax::{Arithmetic, Overflow};

/// All that any form of a method needs. What a form does not use is removed as dead code.
struct Outcome {
    wrapped: Operand,
    overflowed: Operand,
    /// Whether the exact result is below the type's range rather than above it, if it overflowed.
    below: Operand,
}

impl Outcome {
    /// For what can overflow only upwards.
    fn rising(wrapped: Operand, overflowed: Operand) -> Self {
        Self { wrapped, overflowed, below: Operand::bool(false) }
    }
}

/// The operator whose checks `op` shares, where it has a divisor.
fn division(op: Arithmetic) -> Option<Binary> {
    match op {
        Arithmetic::Div | Arithmetic::DivEuclid => Some(Binary::Div),
        Arithmetic::Rem | Arithmetic::RemEuclid | Arithmetic::NextMultiple => Some(Binary::Rem),
        _ => None,
    }
}

impl Lowering<'_> {
    pub(super) fn integer_arithmetic(&mut self, overflow: Overflow, op: Arithmetic, operands: &[Operand]) -> Value {
        let (a, mut b) = (operands[0], operands[operands.len() - 1]);
        let mut by_zero = Operand::bool(false);
        match (division(op), overflow) {
            (None, _) => {}
            (Some(operator), Overflow::Panic) => self.check_division(operator, a, b),
            (Some(_), Overflow::Checked) => (by_zero, b) = self.harmless_divisor(b),
            (Some(operator), _) => self.check_divisor(operator, b),
        }
        if overflow == Overflow::Panic {
            return Value::Scalar(self.panicking(op, a, b));
        }
        let Outcome { mut wrapped, overflowed, below } = self.outcome(op, a, b);
        let ty = self.tables.type_of(a);
        // In this form range analysis can bound an index such as `i.saturating_sub(1)`.
        if op == Arithmetic::Sub && !ty.is_signed() && matches!(overflow, Overflow::Saturating | Overflow::Checked) {
            let raised = self.binary(Binary::Max, a, b);
            wrapped = self.binary(Binary::Sub, raised, b);
            if overflow == Overflow::Saturating {
                return Value::Scalar(wrapped);
            }
        }
        match overflow {
            Overflow::Panic | Overflow::Wrapping => Value::Scalar(wrapped),
            Overflow::Overflowing => Value::tuple([wrapped, overflowed].map(Value::Scalar)),
            Overflow::Checked => {
                let fails = self.either_holds(by_zero, overflowed);
                Value::option(self.complement(fails), Value::Scalar(wrapped))
            }
            Overflow::Saturating => {
                let [least, most] = <[_; 2]>::from(ty.limits()).map(|limit| Operand::integer(ty, limit));
                let limit = self.one_of(below, least, most);
                Value::Scalar(self.one_of(overflowed, limit, wrapped))
            }
        }
    }

    /// Whether the divisor is zero, and the divisor with one in place of zero.
    pub(super) fn harmless_divisor(&mut self, divisor: Operand) -> (Operand, Operand) {
        let is_zero = self.compare_with(Compare::Eq, divisor, 0);
        (is_zero, self.one_of(is_zero, self.number_like(divisor, 1), divisor))
    }

    /// Any division has been checked.
    fn panicking(&mut self, op: Arithmetic, a: Operand, b: Operand) -> Operand {
        let message = match (op, b.as_integer()) {
            (Arithmetic::DivEuclid | Arithmetic::RemEuclid, _) => return self.divide(op, a, b),
            (Arithmetic::Pow, Some(power)) => return self.fixed_power(a, power),
            (Arithmetic::Pow, None) => "attempt to multiply with overflow",
            (Arithmetic::Abs, _) => "attempt to negate with overflow",
            _ => "attempt to add with overflow",
        };
        let Outcome { wrapped, overflowed, .. } = self.outcome(op, a, b);
        if self.overflow_checks() {
            let fits = self.complement(overflowed);
            self.require(Test::Holds(fits), message);
        }
        wrapped
    }

    /// Each product is a lower power of `base`, so one overflows only if the result does.
    fn fixed_power(&mut self, base: Operand, power: i128) -> Operand {
        if power < 2 {
            return if power == 0 { self.number_like(base, 1) } else { base };
        }
        let root = self.fixed_power(base, power / 2);
        let square = self.checked_binary(Binary::Mul, root, root);
        if power % 2 == 0 { square } else { self.checked_binary(Binary::Mul, square, base) }
    }

    /// `b` is not zero where it is a divisor.
    fn outcome(&mut self, op: Arithmetic, a: Operand, b: Operand) -> Outcome {
        let ty = self.tables.type_of(a);
        match op {
            Arithmetic::Add => self.sum_outcome(Binary::Add, a, b),
            Arithmetic::Sub => self.sum_outcome(Binary::Sub, a, b),
            Arithmetic::Neg => self.sum_outcome(Binary::Sub, Operand::integer(ty, 0), a),
            Arithmetic::Mul => self.product_outcome(a, b),
            Arithmetic::Pow => self.power_outcome(a, b),
            Arithmetic::Abs => Outcome::rising(self.wrapping_abs(a), self.compare_with(Compare::Eq, a, ty.limits().0)),
            Arithmetic::Div | Arithmetic::Rem | Arithmetic::DivEuclid | Arithmetic::RemEuclid => {
                let fits = if ty.is_signed() { self.quotient_fits(a, b) } else { Operand::bool(true) };
                // `MIN / -1` wraps to what `MIN / 1` gives, and so does its remainder.
                let divisor = self.one_of(fits, b, Operand::integer(ty, 1));
                Outcome::rising(self.divide(op, a, divisor), self.complement(fits))
            }
            Arithmetic::Shl | Arithmetic::Shr => {
                let shifted = self.binary(if op == Arithmetic::Shl { Binary::Shl } else { Binary::Shr }, a, b);
                Outcome::rising(shifted, self.compare_with(Compare::Ge, b, ty.bits().into()))
            }
            Arithmetic::NextMultiple => {
                let remainder = self.binary(Binary::Rem, a, b);
                let (exact, rest) =
                    (self.compare_with(Compare::Eq, remainder, 0), self.binary(Binary::Sub, b, remainder));
                let gap = self.one_of(exact, remainder, rest);
                self.sum_outcome(Binary::Add, a, gap)
            }
            Arithmetic::NextPowerOfTwo => {
                let (small, previous) = (self.compare_with(Compare::Le, a, 1), self.binary_with(Binary::Sub, a, 1));
                let spare = self.count_bits(Math::LeadingZeros, previous);
                let ones = self.binary(Binary::Shr, Operand::integer(ty, -1), spare);
                let ones = self.one_of(small, Operand::integer(ty, 0), ones);
                self.sum_outcome(Binary::Add, ones, Operand::integer(ty, 1))
            }
        }
    }

    /// The result has wrapped where it lies on the wrong side of `a`.
    fn sum_outcome(&mut self, op: Binary, a: Operand, b: Operand) -> Outcome {
        let (negative, step) = (self.below_zero(b), self.cast(b, self.tables.type_of(a)));
        let wrapped = self.binary(op, a, step);
        let backwards = self.compare(if op == Binary::Add { Compare::Lt } else { Compare::Gt }, wrapped, a);
        let overflowed = self.binary(Binary::Xor, backwards, negative);
        let below = if op == Binary::Add { negative } else { self.complement(negative) };
        Outcome { wrapped, overflowed, below }
    }

    fn product_outcome(&mut self, a: Operand, b: Operand) -> Outcome {
        let ty = self.tables.type_of(a);
        let wrapped = self.binary(Binary::Mul, a, b);
        let signs = [a, b].map(|factor| self.below_zero(factor));
        let below = self.binary(Binary::Xor, signs[0], signs[1]);
        if ty.size() < 8 {
            let wide = if ty.is_signed() { Scalar::I64 } else { Scalar::U64 };
            let [a, b, kept] = [a, b, wrapped].map(|narrow| self.cast(narrow, wide));
            let exact = self.binary(Binary::Mul, a, b);
            return Outcome { wrapped, overflowed: self.compare(Compare::Ne, exact, kept), below };
        }
        let sizes = [a, b].map(|factor| self.unsigned_abs(factor));
        let (high, low) = (self.library(Math::MulHigh, &sizes), self.binary(Binary::Mul, sizes[0], sizes[1]));
        let room = self.greatest_size(ty, below);
        let (carries, exceeds) = (self.compare_with(Compare::Ne, high, 0), self.compare(Compare::Gt, low, room));
        Outcome { wrapped, overflowed: self.either_holds(carries, exceeds), below }
    }

    fn power_outcome(&mut self, base: Operand, power: Operand) -> Outcome {
        let wrapped = self.library(Math::WrappingPow, &[base, power]);
        let (negative, parity) = (self.below_zero(base), self.binary_with(Binary::And, power, 1));
        let odd = self.compare_with(Compare::Ne, parity, 0);
        let below = self.one_of(negative, odd, negative);
        let (size, room) = (self.unsigned_abs(base), self.greatest_size(self.tables.type_of(base), below));
        let most = self.integer_log(room, size);
        let (grows, exceeds) = (self.compare_with(Compare::Gt, size, 1), self.compare(Compare::Gt, power, most));
        Outcome { wrapped, overflowed: self.binary(Binary::And, grows, exceeds), below }
    }

    /// The greatest magnitude that `ty` holds on one side of zero.
    fn greatest_size(&mut self, ty: Scalar, negative: Operand) -> Operand {
        let [least, most] = <[_; 2]>::from(ty.limits()).map(|limit| Operand::integer(ty.unsigned(), limit.abs()));
        self.one_of(negative, least, most)
    }

    /// The quotient fits.
    fn divide(&mut self, op: Arithmetic, a: Operand, b: Operand) -> Operand {
        let (quotient, remainder) = (self.binary(Binary::Div, a, b), self.binary(Binary::Rem, a, b));
        match op {
            Arithmetic::Div => quotient,
            Arithmetic::DivEuclid => {
                let (overshot, flipped) = (self.below_zero(remainder), self.below_zero(b));
                let step = self.one_of(flipped, self.number_like(a, 1), self.number_like(a, -1));
                let stepped = self.binary(Binary::Add, quotient, step);
                self.one_of(overshot, stepped, quotient)
            }
            Arithmetic::RemEuclid => {
                let (overshot, size) = (self.below_zero(remainder), self.wrapping_abs(b));
                let raised = self.binary(Binary::Add, remainder, size);
                self.by_cases(overshot, raised, remainder)
            }
            _ => remainder,
        }
    }
}
