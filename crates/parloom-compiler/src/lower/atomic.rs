//! Atomic cells, their parts, and tokens.

use super::{Lowered, Lowering, Value};
use crate::ir::{Access, AtomicOp, Binary, Compare, Exchange, Failure, InputId, Op, Operand, Stmt, Test};
use crate::scalar::{Constant, Scalar};
use crate::syntax::{Atomic, Checking, Member, Type};

/// What an atomic operation takes as one step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grain {
    Numbers,
    /// A value of several scalars, which a lock guards.
    Whole(Type),
}

impl Lowering<'_> {
    pub(super) fn cell_field(&mut self, access: &Access, ty: Type, member: Member) -> Option<Value> {
        let Type::Record { fields, .. } = ty else { return None };
        let field = fields.iter().find(|field| field.member == member)?;
        Some(Value::AtomicCell(self.offset(access, Operand::usize(field.offset)), field.ty))
    }

    pub(super) fn cell_item(&mut self, access: &Access, ty: Type, index: Operand) -> Lowered {
        let Type::Array { element, len } = ty else { return self.untranslatable() };
        let failure = Failure::Bounds { view: None, axis: 0, index: Scalar::U64 };
        self.check(Test::InBounds { index, extent: Operand::usize(len) }, failure, Checking::Always);
        let bytes = self.binary(Binary::Mul, index, Operand::usize(element.size()));
        Ok(Value::AtomicCell(self.offset(access, bytes), *element))
    }

    pub(super) fn atomic(&mut self, method: Atomic, access: &Access, ty: Type, arguments: &[Value]) -> Lowered {
        self.forbid_at_team_level()?;
        self.limit_scalars(ty.scalars())?;
        if let (Atomic::StoreParts, [value]) = (method, arguments) {
            return self.store_parts(access, ty, value);
        }
        let is_update = matches!(method, Atomic::Apply(op) if op.combines());
        self.keep_one_grain(access, if is_update || ty.is_one_word() { Grain::Numbers } else { Grain::Whole(ty) })?;
        let operands = arguments.iter().map(|value| self.scalars_as(value, &ty)).collect::<Lowered<Vec<_>>>()?;
        let (expected, given) = match &operands[..] {
            [expected, given] => (expected.clone(), given.clone()),
            _ => (Vec::new(), operands.concat()),
        };
        let (mut parts, mut results) = (Vec::new(), Vec::new());
        let old = Value::of_type(&ty, 0, &mut |scalar, offset| {
            parts.push((scalar, offset));
            results.push(self.tables.new_value(scalar));
            Operand::Value(results[results.len() - 1])
        });
        match method {
            Atomic::Apply(op) if is_update || matches!(ty, Type::Scalar(scalar) if scalar != Scalar::Bool) => {
                for (part, (&(ty, offset), &result)) in parts.iter().zip(&results).enumerate() {
                    let access = self.offset(access, Operand::usize(offset));
                    let operand = given.get(part).copied().unwrap_or(Operand::Constant(Constant { ty, word: 0 }));
                    let result = (op != AtomicOp::Store).then_some(result);
                    self.statements.push(Stmt::Atomic { result, op, access, operand });
                }
            }
            _ => {
                let (access, expected, results) = (access.clone(), expected.clone(), results.clone());
                self.statements.push(Stmt::Exchange(Exchange { access, parts, expected, given, results }));
            }
        }
        Ok(match method {
            Atomic::Apply(AtomicOp::Store) | Atomic::StoreParts => Value::UNIT,
            Atomic::Apply(_) => old,
            Atomic::CompareExchange => {
                let differs = results.iter().zip(expected).fold(Operand::bool(false), |differs, (old, expected)| {
                    let [old, expected] = [Operand::Value(*old), expected].map(|scalar| self.bits_of(scalar));
                    let here = self.compare(Compare::Ne, old, expected);
                    self.binary(Binary::Or, differs, here)
                });
                let tag = (Member::Tag, Value::Scalar(self.cast(differs, Scalar::U8)));
                let variants = [0, 1].map(|tag| (Member::Variant(tag), Value::tuple([old.clone()])));
                Value::Record([tag].into_iter().chain(variants).collect())
            }
        })
    }

    fn store_parts(&mut self, access: &Access, ty: Type, value: &Value) -> Lowered {
        self.keep_one_grain(access, Grain::Numbers)?;
        let mut offsets = Vec::new();
        Value::of_type(&ty, 0, &mut |ty, offset| {
            offsets.push(offset);
            Operand::Constant(Constant { ty, word: 0 })
        });
        for (offset, scalar) in offsets.into_iter().zip(self.scalars_as(value, &ty)?) {
            let operand =
                if self.tables.type_of(scalar) == Scalar::Bool { self.cast(scalar, Scalar::U8) } else { scalar };
            let access = self.offset(access, Operand::usize(offset));
            self.statements.push(Stmt::Atomic { result: None, op: AtomicOp::Store, access, operand });
        }
        Ok(Value::UNIT)
    }

    fn bits_of(&mut self, scalar: Operand) -> Operand {
        let ty = self.tables.type_of(scalar);
        if ty.is_float() { self.define(ty.unsigned(), Op::Bitcast(scalar)) } else { scalar }
    }

    /// A lock keeps out only those who take it. Views of one type of element may overlap, so they all count.
    fn keep_one_grain(&mut self, access: &Access, grain: Grain) -> Lowered<()> {
        let element = self.tables.views[access.view.0].element;
        if self.grains.iter().any(|(other, known)| *other == element && *known != grain) {
            return self.refuse(
                "this kernel takes values of this type atomically both whole and in parts, and complex addition \
                 works in parts; use `fetch_update` on the whole value throughout, or two launches",
            );
        }
        self.grains.push((element, grain));
        Ok(())
    }

    pub(super) fn with_token(&mut self, count: InputId, closure: &Value) -> Lowered {
        if self.scans {
            return self.refuse(
                "neither a scan nor the closure that takes a total can take tokens; \
                 do that work in a `parallel_for!` before or after it",
            );
        }
        if self.held_tokens.contains(&count) {
            return self.refuse("`with` is nested on one pool of tokens; use the token that is already held");
        }
        let token = self.define(Scalar::U64, Op::Token { count, holder: self.holder() });
        self.held_tokens.push(count);
        let result = self.call_closure(closure, vec![Value::Scalar(token)]);
        self.held_tokens.pop();
        result
    }
}
