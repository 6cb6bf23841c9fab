//! The methods of integers whose results always fit.

use crate::ir::{Binary, Compare, Math, Op, Operand, Test};
use crate::lower::{Lowering, Value};
use crate::scalar::Scalar;
use crate::syntax::{IntegerMethod, OutOfDomain, panics};

impl Lowering<'_> {
    pub(super) fn integer_method(&mut self, method: IntegerMethod, operands: &[Operand]) -> Value {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let ty = self.tables.type_of(a);
        Value::Scalar(match method {
            IntegerMethod::AbsDiff => {
                let (high, low) = (self.binary(Binary::Max, a, b), self.binary(Binary::Min, a, b));
                let gap = self.binary(Binary::Sub, high, low);
                self.unsigned_bits(gap)
            }
            IntegerMethod::UnsignedAbs => self.unsigned_abs(a),
            IntegerMethod::IsPositive => self.compare_with(Compare::Gt, a, 0),
            IntegerMethod::IsNegative => self.below_zero(a),
            IntegerMethod::DivCeil => {
                let (quotient, remainder) = (self.checked_binary(Binary::Div, a, b), self.binary(Binary::Rem, a, b));
                let partial = self.binary_with(Binary::Min, remainder, 1);
                self.binary(Binary::Add, quotient, partial)
            }
            IntegerMethod::IsMultiple => {
                let (by_zero, divisor) = self.harmless_divisor(b);
                let remainder = self.binary(Binary::Rem, a, divisor);
                let remainder = self.one_of(by_zero, a, remainder);
                self.compare_with(Compare::Eq, remainder, 0)
            }
            IntegerMethod::IsPowerOfTwo => {
                let ones = self.count_bits(Math::CountOnes, a);
                self.compare_with(Compare::Eq, ones, 1)
            }
            IntegerMethod::Sqrt(outside) => {
                let (defined, size) = (self.compare_with(Compare::Ge, a, 0), self.unsigned_bits(a));
                let root = self.integer_sqrt(size);
                let root = self.cast(root, ty);
                return self.within_domain(outside, &[(defined, panics::SQRT_ARGUMENT)], root);
            }
            IntegerMethod::Log(outside, base) => {
                let base = base.map_or(b, |base| Operand::integer(ty, base.into()));
                let conditions = [
                    (self.compare_with(Compare::Ge, base, 2), panics::LOG_BASE),
                    (self.compare_with(Compare::Gt, a, 0), panics::LOG_ARGUMENT),
                ];
                let [size, base] = [a, base].map(|operand| self.unsigned_bits(operand));
                let log = self.integer_log(size, base);
                return self.within_domain(outside, &conditions, log);
            }
        })
    }

    /// `result` was computed harmlessly whether or not the conditions hold.
    fn within_domain(
        &mut self,
        outside: OutOfDomain,
        conditions: &[(Operand, &'static str)],
        result: Operand,
    ) -> Value {
        let mut defined = Operand::bool(true);
        for &(condition, message) in conditions {
            match outside {
                OutOfDomain::Fail => self.require(Test::Holds(condition), message),
                OutOfDomain::GiveNone => defined = self.binary(Binary::And, defined, condition),
            }
        }
        match outside {
            OutOfDomain::Fail => Value::Scalar(result),
            OutOfDomain::GiveNone => Value::option(defined, Value::Scalar(result)),
        }
    }

    pub(super) fn wrapping_abs(&mut self, integer: Operand) -> Operand {
        if !self.tables.type_of(integer).is_signed() {
            return integer;
        }
        let negated = self.binary(Binary::Sub, self.number_like(integer, 0), integer);
        self.binary(Binary::Max, integer, negated)
    }

    pub(super) fn unsigned_abs(&mut self, integer: Operand) -> Operand {
        let size = self.wrapping_abs(integer);
        self.unsigned_bits(size)
    }

    /// Rounds towards zero.
    pub(super) fn integer_midpoint(&mut self, a: Operand, b: Operand) -> Operand {
        // `a + b` is twice the bits that they share, plus those in which they differ.
        let (shared, differing) = (self.binary(Binary::And, a, b), self.binary(Binary::Xor, a, b));
        let half = self.binary_with(Binary::Shr, differing, 1);
        let floor = self.binary(Binary::Add, shared, half);
        let (negative, odd) = (self.below_zero(floor), self.binary_with(Binary::And, differing, 1));
        let ceiling = self.binary(Binary::Add, floor, odd);
        self.one_of(negative, ceiling, floor)
    }

    /// Both are unsigned. A base below 2 is taken as 2.
    pub(super) fn integer_log(&mut self, number: Operand, base: Operand) -> Operand {
        let base = self.binary_with(Binary::Max, base, 2);
        if base.as_integer() != Some(2) {
            return self.define(Scalar::U32, Op::Math(Math::IntegerLog, vec![number, base]));
        }
        let top = Operand::integer(Scalar::U32, (self.tables.type_of(number).bits() - 1).into());
        let spare = self.count_bits(Math::LeadingZeros, number);
        self.binary(Binary::Sub, top, spare)
    }

    /// `f32` gives the root to 20 bits on any device. One step of Newton's method then lands on the floor or one above.
    fn integer_sqrt(&mut self, unsigned: Operand) -> Operand {
        let (ty, single) = (self.tables.type_of(unsigned), self.cast(unsigned, Scalar::F32));
        let estimate = self.library(Math::Sqrt, &[single]);
        let estimate = self.cast(estimate, ty);
        let estimate = self.binary_with(Binary::Max, estimate, 1);
        let partner = self.binary(Binary::Div, unsigned, estimate);
        let sum = self.binary(Binary::Add, estimate, partner);
        let mean = self.binary_with(Binary::Shr, sum, 1);
        // No root is greater, and the square of this fits.
        let root = self.binary_with(Binary::Min, mean, (1 << (ty.bits() / 2)) - 1);
        let square = self.binary(Binary::Mul, root, root);
        let excess = self.compare(Compare::Gt, square, unsigned);
        let excess = self.cast(excess, ty);
        self.binary(Binary::Sub, root, excess)
    }
}
