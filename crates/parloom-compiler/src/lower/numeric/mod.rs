//! Operators and methods of primitive numbers, with the checks that Rust makes.

mod bits;
mod float;
mod integer;
mod overflow;

use super::{Lowered, Lowering, Value};
use crate::ir::{Binary, Block, Compare, End, Math, Op, Operand, Stmt, Test, Unary};
use crate::scalar::{Constant, Scalar};
use crate::syntax::{Numeric, panics};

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
            Binary::Div | Binary::Rem => self.check_division(op, left, right),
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

    fn check_divisor(&mut self, op: Binary, divisor: Operand) {
        let divides = self.compare_with(Compare::Ne, divisor, 0);
        let message = if op == Binary::Div { panics::DIVIDE_BY_ZERO } else { panics::REMAINDER_BY_ZERO };
        self.require(Test::Holds(divides), message);
    }

    fn check_division(&mut self, op: Binary, left: Operand, right: Operand) {
        self.check_divisor(op, right);
        if self.tables.type_of(left).is_signed() {
            let fits = self.quotient_fits(left, right);
            let message = match op {
                Binary::Div => "attempt to divide with overflow",
                _ => "attempt to calculate the remainder with overflow",
            };
            self.require(Test::Holds(fits), message);
        }
    }

    /// Whether a signed division is any but `MIN / -1`.
    fn quotient_fits(&mut self, left: Operand, right: Operand) -> Operand {
        let above_least = self.compare_with(Compare::Ne, left, self.tables.type_of(left).limits().0);
        let not_negation = self.compare_with(Compare::Ne, right, -1);
        self.either_holds(above_least, not_negation)
    }

    pub(super) fn numeric_method(&mut self, method: Numeric, operands: &[Operand]) -> Lowered {
        let this = operands[0];
        let ty = self.tables.type_of(this);
        Ok(Value::Scalar(match method {
            Numeric::Binary(op) => self.binary(op, this, operands[1]),
            Numeric::Math(function) => self.library(function, operands),
            Numeric::Arithmetic(_, op) if ty.is_float() => return self.float_arithmetic(op, operands),
            Numeric::Arithmetic(overflow, op) => return Ok(self.integer_arithmetic(overflow, op, operands)),
            Numeric::Clamp => self.clamp(this, operands[1], operands[2]),
            Numeric::Midpoint if ty.is_float() => self.float_midpoint(this, operands[1]),
            Numeric::Midpoint => self.integer_midpoint(this, operands[1]),
            Numeric::Signum if ty.is_float() => self.float_signum(this),
            Numeric::Signum => {
                let raised = self.binary_with(Binary::Max, this, -1);
                self.binary_with(Binary::Min, raised, 1)
            }
            Numeric::Integer(method) => return Ok(self.integer_method(method, operands)),
            Numeric::Bits(method) => return Ok(self.bit_method(method, operands)),
            Numeric::Float(method) => return Ok(self.float_method(method, operands)),
            Numeric::Cast(to) => self.cast(this, to),
            Numeric::Bitcast(to) => self.reinterpret(this, to),
        }))
    }

    fn clamp(&mut self, value: Operand, least: Operand, most: Operand) -> Operand {
        let ordered = self.compare(Compare::Le, least, most);
        self.require(Test::Holds(ordered), panics::CLAMP_BOUNDS);
        if self.tables.type_of(value).is_integer() {
            let raised = self.binary(Binary::Max, value, least);
            return self.binary(Binary::Min, raised, most);
        }
        // Unlike `min` and `max`, this keeps a NaN.
        let (below, above) = (self.compare(Compare::Lt, value, least), self.compare(Compare::Gt, value, most));
        let raised = self.select(below, least, value);
        self.select(above, most, raised)
    }

    /// `value`, in the type of `like`.
    fn number_like(&self, like: Operand, value: i128) -> Operand {
        match self.tables.type_of(like) {
            ty if ty.is_float() => Operand::Constant(Constant::float(ty, value as f64)),
            ty => Operand::integer(ty, value),
        }
    }

    fn binary_with(&mut self, op: Binary, left: Operand, right: i128) -> Operand {
        self.binary(op, left, self.number_like(left, right))
    }

    /// This and the next three fold constants, so that a method with a literal argument is as easy to analyse as the
    /// operator that it amounts to.
    fn compare_with(&mut self, op: Compare, left: Operand, right: i128) -> Operand {
        let Some(left) = left.as_integer() else { return self.compare(op, left, self.number_like(left, right)) };
        Operand::bool(match op {
            Compare::Eq => left == right,
            Compare::Ne => left != right,
            Compare::Lt => left < right,
            Compare::Le => left <= right,
            Compare::Gt => left > right,
            Compare::Ge => left >= right,
        })
    }

    fn below_zero(&mut self, integer: Operand) -> Operand {
        let signed = self.tables.type_of(integer).is_signed();
        if signed { self.compare_with(Compare::Lt, integer, 0) } else { Operand::bool(false) }
    }

    fn either_holds(&mut self, a: Operand, b: Operand) -> Operand {
        match (a.as_integer(), b.as_integer()) {
            (Some(0), _) | (_, Some(1)) => b,
            (Some(1), _) | (_, Some(0)) => a,
            _ => self.binary(Binary::Or, a, b),
        }
    }

    fn one_of(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        match condition.as_integer() {
            Some(0) => otherwise,
            Some(_) => then,
            None => self.select(condition, then, otherwise),
        }
    }

    /// As a branch, so that range analysis bounds each choice by the condition under which it is taken.
    fn by_cases(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        if condition.as_integer().is_some() {
            return self.one_of(condition, then, otherwise);
        }
        let result = self.tables.new_value(self.tables.type_of(then));
        let [then, otherwise] =
            [then, otherwise].map(|choice| Block { statements: Vec::new(), end: End::Yield(vec![choice]) });
        self.statements.push(Stmt::If { condition, then, otherwise, results: vec![result] });
        Operand::Value(result)
    }

    fn complement(&mut self, operand: Operand) -> Operand {
        match (self.tables.type_of(operand), operand.as_integer()) {
            (Scalar::Bool, Some(value)) => Operand::bool(value == 0),
            (ty, _) => self.define(ty, Op::Unary(Unary::Not, operand)),
        }
    }

    /// The same bits as another type of the same size.
    fn reinterpret(&mut self, operand: Operand, to: Scalar) -> Operand {
        if to.is_float() == self.tables.type_of(operand).is_float() {
            return self.cast(operand, to);
        }
        self.define(to, Op::Bitcast(operand))
    }

    fn unsigned_bits(&mut self, operand: Operand) -> Operand {
        self.reinterpret(operand, self.tables.type_of(operand).unsigned())
    }

    /// A function whose result has the type of its first argument.
    fn library(&mut self, function: Math, arguments: &[Operand]) -> Operand {
        self.define(self.tables.type_of(arguments[0]), Op::Math(function, arguments.to_vec()))
    }
}
