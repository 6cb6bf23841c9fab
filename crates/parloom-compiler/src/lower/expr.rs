//! Expressions.

use super::place::Place;
use super::value::{END, LAST, START, member_of};
use super::{Lowered, Lowering, Value};
use crate::ir::{Binary, Compare, Op, Operand, Stmt};
use crate::scalar::Constant;
use crate::syntax::{Checking, Constructor, Expr, Member, Node, Operator, Resolved, Slot, Type};

/// Whether neither writes a variable or an array that the other uses.
fn commute(first: &[Stmt], second: &[Stmt]) -> bool {
    let uses = |statements: &[Stmt]| {
        let mut uses = Vec::new();
        let mut note = |statement: &Stmt| {
            let (local, view) = match statement {
                Stmt::Let(_, Op::GetLocal { local, .. }) | Stmt::SetLocal { local, .. } => (Some(*local), None),
                _ => (None, statement.access().map(|access| access.view)),
            };
            uses.extend(
                (local.is_some() || view.is_some()).then_some(((local, view), !matches!(statement, Stmt::Let(..)))),
            );
        };
        statements.iter().for_each(|statement| statement.walk(&mut note));
        uses
    };
    let later = uses(second);
    uses(first).iter().all(|(one, writes)| later.iter().all(|(other, also)| one != other || !(*writes || *also)))
}

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &'static Expr) -> Lowered {
        match *expr {
            Expr::Constant(slot) => self.slot_value(slot),
            Expr::Capture(_) | Expr::Variable(_) | Expr::Field { .. } | Expr::Index { .. } | Expr::Deref(_) => {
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
                match op {
                    Operator::Compare(op @ (Compare::Eq | Compare::Ne)) => self.equality(op, slot, operands),
                    Operator::Compare(op) => self.overloaded(slot, operands, |this, ab| this.compare(op, ab[0], ab[1])),
                    Operator::Arithmetic(op) => {
                        self.overloaded(slot, operands, |this, ab| this.checked_binary(op, ab[0], ab[1]))
                    }
                }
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
                // An enum is cast by its tag.
                let value = self.value(operand)?;
                let operand = value.field(Member::Tag).unwrap_or(&value).as_scalar();
                let (Some(operand), Type::Scalar(to)) = (operand, self.slot_type(to)) else {
                    return self.untranslatable();
                };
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
            Expr::Construct { constructor, fields, rest } => self.construct(constructor, fields, rest),
            Expr::Range { start, end, inclusive } => Ok(Value::Record(vec![
                (START, self.expr(start)?),
                (if inclusive { LAST } else { END }, self.expr(end)?),
            ])),
            Expr::Some(payload) => Ok(Value::option(Operand::bool(true), self.expr(payload)?)),
            Expr::None(None) => Ok(Value::none()),
            Expr::None(Some(ty)) => Ok(Value::option(Operand::bool(false), self.zeroed(&self.slot_type(ty))?)),
            Expr::Call { callee, method, arguments, checking, line } => {
                self.call(callee, method, arguments, checking, line)
            }
            Expr::CallClosure { closure, arguments } => {
                let (closure, arguments) = (self.value(closure)?, self.exprs(arguments)?);
                self.call_closure(&closure, arguments)
            }
            Expr::Closure { parameters, body } => {
                Ok(Value::Closure { frame: self.frame, made: self.aliases.now(), parameters, body })
            }
            Expr::Block { label, statements, value } => self.block_expr(label, statements, value),
            Expr::If { condition, then, otherwise } => {
                // What a `cfg!` or a constant has turned off is not part of the kernel. A parameter that happens to be
                // constant keeps both arms, because the library's `None` takes its type from the other.
                let is_written = matches!(condition, Expr::Constant(_));
                match self.scalar(condition)? {
                    Operand::Constant(known) if known.word == 0 && (is_written || otherwise.is_none()) => {
                        self.optional(otherwise)
                    }
                    Operand::Constant(_) if is_written => self.expr(then),
                    condition => self.branch(condition, |this| this.expr(then), |this| this.optional(otherwise)),
                }
            }
            Expr::Match { scrutinee, arms } => {
                let scrutinee = self.place(scrutinee)?;
                self.match_arms(&scrutinee, arms)
            }
            Expr::For { label, pattern, items, body } => self.for_loop(label, pattern, items, body),
            Expr::Loop { label, body } => self.endless_loop(label, body),
            Expr::Break { label, value } => self.break_(label, value),
            Expr::Continue { label } => self.continue_(label),
            Expr::Return(value) => self.return_(value),
            Expr::Message { stream, format, arguments, line } => self.message(stream, format, arguments, line),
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
            Place::Value(value) => self.new_variable(&value),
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

    pub(super) fn is_overloaded(&self, slot: Slot) -> bool {
        matches!(self.resolved(slot), Resolved::Function(_))
    }

    /// Calls the user's operator where rustc chose one, and `primitive` otherwise.
    fn overloaded(
        &mut self,
        slot: Slot,
        operands: Vec<Value>,
        primitive: impl FnOnce(&mut Self, &[Operand]) -> Operand,
    ) -> Lowered {
        if let Resolved::Function(callee) = self.resolved(slot) {
            return self.apply(callee, operands, Checking::Always);
        }
        let operands = self.dereferenced(Value::Array(operands))?;
        let operands = self.data(&operands)?;
        Ok(Value::Scalar(primitive(self, &operands)))
    }

    fn assign(&mut self, target: Node, value: Node, line: u32) -> Lowered {
        let value = self.expr(value)?;
        let place = self.place(target)?;
        self.line = line;
        if let (Place::Undefined, Expr::Variable(variable)) = (&place, target) {
            // A view or a reference could not leave the branch that this may stand in.
            if value.scalars().is_none() {
                return self.refuse("a view, closure or `&mut` cannot be assigned later; give it in the `let`");
            }
            let place = self.new_variable(&value);
            self.frames[self.frame].variables.insert(*variable, place);
            return Ok(Value::UNIT);
        }
        self.write(&place, &value).map(|()| Value::UNIT)
    }

    fn update(&mut self, op: Binary, slot: Slot, target: Node, value: Node, line: u32) -> Lowered {
        // A user's operator may write through its operand. A primitive one reads it before the place is evaluated.
        let first = self.statements.len();
        let value = if self.is_overloaded(slot) { self.expr(value) } else { self.value(value) }?;
        let second = self.statements.len();
        let place = self.place(target)?;
        self.line = line;
        if let Resolved::Function(callee) = self.resolved(slot) {
            // Rust evaluates this place before the value, and the host's code cannot tell that it should.
            if !commute(&self.statements[first..second], &self.statements[second..]) {
                return self.refuse("one side of this operator changes what the other uses; bind one with `let` first");
            }
            return self.apply(callee, vec![Value::MutRef(Box::new(place)), value], Checking::Always);
        }
        let (Some(old), Some(value)) = (self.read(place.clone())?.as_scalar(), value.as_scalar()) else {
            return self.untranslatable();
        };
        let new = self.checked_binary(op, old, value);
        self.write(&place, &Value::Scalar(new)).map(|()| Value::UNIT)
    }

    fn zeroed(&self, ty: &Type) -> Lowered {
        self.limit_scalars(ty.scalars()).map(|()| Value::zeroed(ty))
    }

    pub(super) fn constructor(&self, slot: Slot) -> Constructor {
        let Resolved::Constructor(constructor) = self.resolved(slot) else { unreachable!("the slot holds a path") };
        *constructor
    }

    fn construct(&mut self, slot: Slot, written: &'static [(Member, Expr)], rest: Option<Node>) -> Lowered {
        let written = written.iter().map(|(member, expr)| Ok((*member, self.expr(expr)?)));
        let mut fields = written.collect::<Lowered<Vec<_>>>()?;
        if let Value::Record(mut others) = self.optional(rest)? {
            others.retain(|(member, _)| member_of(&fields, *member).is_none());
            fields.extend(others);
        }
        let Constructor::Variant(ty, word) = self.constructor(slot) else { return Ok(Value::Record(fields)) };
        let Value::Record(mut parts) = self.zeroed(&ty)? else { return self.untranslatable() };
        for (member, part) in &mut parts {
            match part {
                Value::Scalar(Operand::Constant(Constant { word: tag, .. })) => *tag = word,
                _ if *member == Member::Variant(word) => *part = Value::Record(std::mem::take(&mut fields)),
                _ => {}
            }
        }
        Ok(Value::Record(parts))
    }
}
