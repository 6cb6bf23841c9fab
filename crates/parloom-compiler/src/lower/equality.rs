//! `==` and `!=`, which compare tuples, arrays and enums part by part.

use super::{Lowered, Lowering, Value};
use crate::ir::{Binary, Compare, Op, Operand, Unary};
use crate::scalar::{Constant, Scalar};
use crate::syntax::{Checking, Member, Resolved, Slot};

impl Lowering<'_> {
    pub(super) fn equality(&mut self, op: Compare, slot: Slot, operands: Vec<Value>) -> Lowered {
        let equal = if let Resolved::Function(callee) = self.resolved(slot) {
            let equal = self.apply(callee, operands, Checking::Always)?;
            self.data(&equal)?[0]
        } else {
            let operands = operands.into_iter().map(|operand| self.dereferenced(operand));
            match operands.collect::<Lowered<Vec<_>>>()?[..] {
                [Value::Scalar(a), Value::Scalar(b)] => return Ok(Value::Scalar(self.compare(op, a, b))),
                [ref a, ref b] => self.equal(a, b)?,
                _ => unreachable!("a comparison has two operands"),
            }
        };
        Ok(Value::Scalar(if op == Compare::Eq { equal } else { self.negation(equal) }))
    }

    /// For data of one type.
    pub(super) fn equal(&mut self, a: &Value, b: &Value) -> Lowered<Operand> {
        let mut tests = Vec::new();
        match (a, b) {
            (Value::Scalar(a), Value::Scalar(b)) => tests.push(self.compare(Compare::Eq, *a, *b)),
            (Value::Array(a), Value::Array(b)) => {
                tests.push(Operand::bool(a.len() == b.len()));
                for (a, b) in a.iter().zip(b) {
                    tests.push(self.equal(a, b)?);
                }
            }
            (Value::Record(fields), Value::Record(_)) => {
                for (member, field) in fields {
                    let Some(other) = b.field(*member) else { continue };
                    let mut equal = self.equal(field, other)?;
                    // The fields of the other variants may hold anything.
                    if let (Member::Variant(word), Some(&Value::Scalar(tag))) = (*member, a.field(Member::Tag)) {
                        let holds = self.is_variant(tag, word);
                        let lacks = self.negation(holds);
                        equal = self.binary(Binary::Or, lacks, equal);
                    }
                    tests.push(equal);
                }
            }
            _ => return self.untranslatable(),
        }
        Ok(self.all(tests))
    }

    pub(super) fn is_variant(&mut self, tag: Operand, word: u64) -> Operand {
        match (self.tables.type_of(tag), word) {
            (Scalar::Bool, 0) => self.negation(tag),
            (Scalar::Bool, _) => tag,
            (ty, word) => self.compare(Compare::Eq, tag, Operand::Constant(Constant { ty, word })),
        }
    }

    fn negation(&mut self, condition: Operand) -> Operand {
        self.define(Scalar::Bool, Op::Unary(Unary::Not, condition))
    }

    pub(super) fn all(&mut self, tests: Vec<Operand>) -> Operand {
        let tests = tests.into_iter().filter(|test| *test != Operand::bool(true));
        tests.reduce(|a, b| self.binary(Binary::And, a, b)).unwrap_or(Operand::bool(true))
    }
}
