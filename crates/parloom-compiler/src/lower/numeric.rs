//! Operators and methods of primitive numbers, with the checks that Rust makes.

use super::{Lowered, Lowering, Value};
use crate::ir::{Binary, Compare, Math, Op, Operand, Test, Unary};
use crate::scalar::{Constant, Scalar};
use crate::syntax::Numeric;

impl Lowering<'_> {
    pub(super) fn overflow_checks(&self) -> bool {
        self.frames[self.frame].definition.function.overflow_checks
    }

    pub(super) fn checked_unary(&mut self, op: Unary, operand: Operand) -> Operand {
        let ty = self.tables.type_of(operand);
        if op == Unary::Not || ty.is_float() {
            return self.define(ty, Op::Unary(op, operand));
        }
        let zero = Operand::integer(ty, 0);
        if self.overflow_checks() {
            self.require(Test::NoOverflow(Binary::Sub, zero, operand), "attempt to negate with overflow");
        }
        self.binary(Binary::Sub, zero, operand)
    }

    pub(super) fn checked_binary(&mut self, op: Binary, left: Operand, right: Operand) -> Operand {
        let ty = self.tables.type_of(left);
        let overflow = Test::NoOverflow(op, left, right);
        let shift = Test::InBounds { index: right, extent: Operand::usize(ty.bits() as usize) };
        match op {
            _ if !ty.is_integer() => {}
            Binary::Div => {
                self.check_division(left, right, "attempt to divide by zero", "attempt to divide with overflow");
            }
            Binary::Rem => self.check_division(
                left,
                right,
                "attempt to calculate the remainder with a divisor of zero",
                "attempt to calculate the remainder with overflow",
            ),
            _ if !self.overflow_checks() => {}
            Binary::Add => self.require(overflow, "attempt to add with overflow"),
            Binary::Sub => self.require(overflow, "attempt to subtract with overflow"),
            Binary::Mul => self.require(overflow, "attempt to multiply with overflow"),
            Binary::Shl => self.require(shift, "attempt to shift left with overflow"),
            Binary::Shr => self.require(shift, "attempt to shift right with overflow"),
            Binary::And | Binary::Or | Binary::Xor | Binary::Min | Binary::Max => {}
        }
        self.binary(op, left, right)
    }

    fn check_division(&mut self, left: Operand, right: Operand, by_zero: &'static str, overflow: &'static str) {
        let ty = self.tables.type_of(left);
        let divides = self.compare(Compare::Ne, right, Operand::integer(ty, 0));
        self.require(Test::Holds(divides), by_zero);
        if ty.is_signed() {
            let above_least = self.compare(Compare::Ne, left, Operand::integer(ty, ty.limits().0));
            let not_negation = self.compare(Compare::Ne, right, Operand::integer(ty, -1));
            let fits = self.binary(Binary::Or, above_least, not_negation);
            self.require(Test::Holds(fits), overflow);
        }
    }

    pub(super) fn numeric_method(&mut self, method: Numeric, operands: &[Operand]) -> Lowered {
        Ok(Value::Scalar(self.numeric(method, operands)))
    }

    fn numeric(&mut self, method: Numeric, operands: &[Operand]) -> Operand {
        let this = operands[0];
        let ty = self.tables.type_of(this);
        let number = |value: f64| {
            if ty.is_float() {
                Operand::Constant(Constant::float(ty, value))
            } else {
                Operand::integer(ty, value as i128)
            }
        };
        match method {
            Numeric::Math(count @ (Math::CountOnes | Math::LeadingZeros | Math::TrailingZeros)) => {
                self.define(Scalar::U32, Op::Math(count, operands.to_vec()))
            }
            Numeric::Math(function) => self.define(ty, Op::Math(function, operands.to_vec())),
            Numeric::Binary(op) => self.binary(op, this, operands[1]),
            Numeric::WrappingNeg => self.binary(Binary::Sub, number(0.0), this),
            Numeric::Abs if ty.is_float() => self.define(ty, Op::Math(Math::Abs, vec![this])),
            Numeric::Abs => {
                let negated = self.binary(Binary::Sub, number(0.0), this);
                self.binary(Binary::Max, this, negated)
            }
            Numeric::Clamp => self.clamp(this, operands[1], operands[2]),
            Numeric::RemEuclid => {
                let remainder = self.checked_binary(Binary::Rem, this, operands[1]);
                if !ty.is_float() && !ty.is_signed() {
                    return remainder;
                }
                let size = self.numeric(Numeric::Abs, &operands[1..]);
                let negative = self.compare(Compare::Lt, remainder, number(0.0));
                let raised = self.binary(Binary::Add, remainder, size);
                self.select(negative, raised, remainder)
            }
            Numeric::Recip => self.binary(Binary::Div, number(1.0), this),
            Numeric::IsNan => self.compare(Compare::Ne, this, this),
            Numeric::IsFinite => {
                let size = self.numeric(Numeric::Abs, operands);
                self.compare(Compare::Lt, size, number(f64::INFINITY))
            }
            Numeric::Cast(to) => self.cast(this, to),
            Numeric::Bitcast(to) => self.define(to, Op::Bitcast(this)),
        }
    }

    fn clamp(&mut self, value: Operand, least: Operand, most: Operand) -> Operand {
        let ordered = self.compare(Compare::Le, least, most);
        self.require(Test::Holds(ordered), "attempt to clamp with min > max");
        if self.tables.type_of(value).is_integer() {
            let raised = self.binary(Binary::Max, value, least);
            return self.binary(Binary::Min, raised, most);
        }
        // Unlike `min` and `max`, this keeps a NaN.
        let (below, above) = (self.compare(Compare::Lt, value, least), self.compare(Compare::Gt, value, most));
        let raised = self.select(below, least, value);
        self.select(above, most, raised)
    }
}
