//! Expressions.

use super::place::Place;
use super::value::{END, LAST, START};
use super::{Lowered, Lowering, Value};
use crate::ir::{Binary, Compare, Operand, Unary};
use crate::scalar::Constant;
use crate::syntax::{Callee, Checking, Expr, Member, Node, Operator, Resolved, Slot, Type};

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &'static Expr) -> Lowered {
        match *expr {
            Expr::Constant(slot) => self.slot_value(slot),
            Expr::Capture(number) => Ok(self.captures[number as usize].clone()),
            Expr::Variable(_) | Expr::Field { .. } | Expr::Index { .. } | Expr::Deref(_) => {
                let place = self.place(expr)?;
                self.read(place)
            }
            Expr::BorrowMut(place) => {
                let place = self.place(place)?;
                self.forbid_nested_reference(&place)?;
                self.borrow_mut(place)
            }
            Expr::Unary { op, slot, operand, line } => {
                let operand = self.expr(operand)?;
                self.line = line;
                self.overloaded(slot, vec![operand], |this, operands| this.checked_unary(op, operands[0]))
            }
            Expr::Binary { op, slot, left, right, line } => {
                let operands = vec![self.expr(left)?, self.expr(right)?];
                self.line = line;
                // `!=` is the negation of `==`, for every type.
                let negated = matches!(op, Operator::Compare(Compare::Ne)) && self.is_overloaded(slot);
                let value = self.overloaded(slot, operands, |this, operands| match op {
                    Operator::Arithmetic(op) => this.checked_binary(op, operands[0], operands[1]),
                    Operator::Compare(op) => this.compare(op, operands[0], operands[1]),
                })?;
                Ok(if negated { value.map(&mut |equal| self.checked_unary(Unary::Not, equal)) } else { value })
            }
            Expr::And(left, right) => {
                let left = self.scalar(left)?;
                self.branch(left, |this| this.expr(right), |_| Ok(Value::Scalar(Operand::bool(false))))
            }
            Expr::Or(left, right) => {
                let left = self.scalar(left)?;
                self.branch(left, |_| Ok(Value::Scalar(Operand::bool(true))), |this| this.expr(right))
            }
            Expr::Cast { operand, to } => {
                let operand = self.scalar(operand)?;
                let Type::Scalar(to) = self.slot_type(to) else { return self.untranslatable() };
                Ok(Value::Scalar(self.cast(operand, to)))
            }
            Expr::Assign { place, value, line } => self.assign(place, value, line),
            Expr::Update { op, slot, place, value, line } => self.update(op, slot, place, value, line),
            Expr::Tuple(items) => self.exprs(items).map(Value::tuple),
            Expr::Array(items) => self.exprs(items).map(Value::Array),
            Expr::Repeat { element, len } => {
                let element = self.expr(element)?;
                let len = self.slot_value(len)?.as_scalar().and_then(Operand::as_integer).unwrap_or(0) as usize;
                self.limit_scalars(len.saturating_mul(element.scalars().map_or(1, |scalars| scalars.len().max(1))))?;
                Ok(Value::Array(vec![element; len]))
            }
            Expr::Struct { ty, fields, rest } => self.construct(ty, fields, rest),
            Expr::Range { start, end, inclusive } => Ok(Value::Record(vec![
                (START, self.expr(start)?),
                (if inclusive { LAST } else { END }, self.expr(end)?),
            ])),
            Expr::Some(payload) => Ok(Value::option(Operand::bool(true), self.expr(payload)?)),
            Expr::None(ty) => {
                let ty = self.slot_type(ty);
                self.limit_scalars(ty.scalars())?;
                let unread = Value::of_type(&ty, 0, &mut |ty, _| Operand::Constant(Constant { ty, word: 0 }));
                Ok(Value::option(Operand::bool(false), unread))
            }
            Expr::Call { callee, method, arguments, checking, line } => {
                self.call(callee, method, arguments, checking, line)
            }
            Expr::CallClosure { closure, arguments } => {
                let closure = self.frames[self.frame].variables[&closure].clone().followed();
                let (closure, arguments) = (self.read(closure)?, self.exprs(arguments)?);
                self.call_closure(&closure, arguments)
            }
            Expr::Closure { parameters, body } => Ok(Value::Closure { frame: self.frame, parameters, body }),
            Expr::Block { label, statements, value } => self.block_expr(label, statements, value),
            Expr::If { condition, then, otherwise } => {
                let condition = self.scalar(condition)?;
                self.branch(condition, |this| this.expr(then), |this| this.optional(otherwise))
            }
            Expr::Match { scrutinee, arms } => {
                let scrutinee = self.place(scrutinee)?;
                self.arms(&scrutinee, arms)
            }
            Expr::For { label, pattern, range, body } => self.for_loop(label, pattern, range, body),
            Expr::Loop { label, body } => self.endless_loop(label, body),
            Expr::Break { label, value } => self.break_(label, value),
            Expr::Continue { label } => self.continue_(label),
            Expr::Return(value) => self.return_(value),
        }
    }

    pub(super) fn exprs(&mut self, exprs: &'static [Expr]) -> Lowered<Vec<Value>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn optional(&mut self, expr: Option<Node>) -> Lowered {
        expr.map_or(Ok(Value::UNIT), |expr| self.expr(expr))
    }

    /// The value of `expr`, behind any references.
    pub(super) fn value(&mut self, expr: Node) -> Lowered {
        let place = self.referent(expr)?;
        self.read(place)
    }

    pub(super) fn scalar(&mut self, expr: Node) -> Lowered<Operand> {
        self.value(expr)?.as_scalar().map_or_else(|| self.untranslatable(), Ok)
    }

    pub(super) fn borrow_mut(&mut self, place: Place) -> Lowered {
        let place = match place.followed() {
            // A temporary gets storage, so that the borrower can assign to it.
            Place::Value(value) => self.new_variable(&value)?,
            place => place,
        };
        Ok(Value::MutRef(Box::new(place)))
    }

    pub(super) fn slot_value(&self, slot: Slot) -> Lowered {
        let Resolved::Constant(ty, words) = self.resolved(slot) else { unreachable!("the slot holds a constant") };
        self.constant(ty, words)
    }

    fn slot_type(&self, slot: Slot) -> Type {
        let Resolved::Type(ty) = self.resolved(slot) else { unreachable!("the slot holds a type") };
        *ty
    }

    fn is_overloaded(&self, slot: Slot) -> bool {
        matches!(self.resolved(slot), Resolved::Function(_))
    }

    /// Calls the user's operator where rustc chose one, and `primitive` otherwise.
    fn overloaded(
        &mut self,
        slot: Slot,
        operands: Vec<Value>,
        primitive: impl FnOnce(&mut Self, &[Operand]) -> Operand,
    ) -> Lowered {
        if let Resolved::Function(Callee::Portable(definition)) = self.resolved(slot) {
            return self.inline(definition, operands, Checking::Always);
        }
        let operands = operands.into_iter().map(|operand| self.read(Place::Value(operand).followed()));
        let operands = Value::Array(operands.collect::<Lowered<_>>()?);
        let operands = self.data(&operands)?;
        Ok(Value::Scalar(primitive(self, &operands)))
    }

    fn assign(&mut self, target: Node, value: Node, line: u32) -> Lowered {
        let value = self.expr(value)?;
        let mut place = self.place(target)?;
        self.line = line;
        if let (Place::Undefined, Expr::Variable(variable)) = (&place, target) {
            place = self.declare(&value);
            self.frames[self.frame].variables.insert(*variable, place.clone());
        }
        self.write(&place, &value).map(|()| Value::UNIT)
    }

    fn update(&mut self, op: Binary, slot: Slot, target: Node, value: Node, line: u32) -> Lowered {
        // A user's operator may write through its operand. A primitive one reads it before the place is evaluated.
        let value = if self.is_overloaded(slot) { self.expr(value) } else { self.value(value) }?;
        let place = self.place(target)?;
        self.line = line;
        if let Resolved::Function(Callee::Portable(definition)) = self.resolved(slot) {
            return self.inline(definition, vec![Value::MutRef(Box::new(place)), value], Checking::Always);
        }
        let (Some(old), Some(value)) = (self.read(place.clone())?.as_scalar(), value.as_scalar()) else {
            return self.untranslatable();
        };
        let new = self.checked_binary(op, old, value);
        self.write(&place, &Value::Scalar(new)).map(|()| Value::UNIT)
    }

    /// Evaluates fields in the order written, and keeps them in the order declared.
    fn construct(&mut self, ty: Slot, written: &'static [(Member, Expr)], rest: Option<Node>) -> Lowered {
        let Type::Record { fields, .. } = self.slot_type(ty) else { return self.untranslatable() };
        let written = written.iter().map(|(member, expr)| Ok((*member, self.expr(expr)?))).collect::<Lowered<_>>()?;
        let (written, rest) = (Value::Record(written), self.optional(rest)?);
        let fields = fields.iter().map(|field| {
            written.field(field.member).or(rest.field(field.member)).map(|value| (field.member, value.clone()))
        });
        fields.collect::<Option<_>>().map_or_else(|| self.untranslatable(), |fields| Ok(Value::Record(fields)))
    }
}
