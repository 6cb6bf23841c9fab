//! Calls, all of which are inlined.

use std::collections::HashMap;

use super::control::Target;
use super::place::Place;
use super::{Frame, Lowered, Lowering, Value};
use crate::ir::{Access, AtomicOp, Binary, InputId, Op, Operand, Stmt};
use crate::scalar::{Constant, Scalar};
use crate::syntax::{Builtin, Callee, Checking, Definition, Expr, Receiver, Resolved, Slot, Type};

impl<'d> Lowering<'d> {
    pub(super) fn call(
        &mut self,
        callee: Slot,
        method: bool,
        arguments: &'static [Expr],
        checking: Checking,
        line: u32,
    ) -> Lowered {
        let Resolved::Function(callee) = self.resolved(callee) else { unreachable!("the slot holds a function") };
        let mut values = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            values.push(match callee {
                Callee::Builtin(_) => self.value(argument)?,
                Callee::Portable(definition) if method && position == 0 => match definition.function.receiver {
                    Receiver::Value => self.value(argument)?,
                    Receiver::Mutable => self.place(argument).and_then(|place| self.borrow_mut(place))?,
                },
                Callee::Portable(_) => self.expr(argument)?,
            });
        }
        self.line = line;
        match callee {
            Callee::Portable(definition) => self.inline(definition, values, checking),
            Callee::Builtin(builtin) => self.builtin(*builtin, &values),
        }
    }

    pub(super) fn inline(&mut self, definition: &'d Definition, arguments: Vec<Value>, checking: Checking) -> Lowered {
        // An operator that reaches itself is given no body there. Other recursion does not compile.
        if definition.function.bodies.is_empty() {
            return self
                .refuse("a portable operator cannot use itself, because calls are inlined; use a loop or a helper");
        }
        let host = if checking == Checking::Always { checking } else { self.frames[self.frame].host };
        self.frames.push(Frame { definition, variables: HashMap::new(), host });
        self.in_frame(self.frames.len() - 1, |this| {
            this.line = definition.function.line;
            this.call_body(&definition.function.bodies[0], arguments)
        })
    }

    pub(super) fn call_body(&mut self, body: &'static Expr, arguments: Vec<Value>) -> Lowered {
        let closure = self.expr(body)?;
        self.call_closure(&closure, arguments)
    }

    pub(super) fn call_closure(&mut self, closure: &Value, arguments: Vec<Value>) -> Lowered {
        let Value::Closure { frame, parameters, body } = *closure else { return self.untranslatable() };
        // Each call binds its own names, because two calls of one closure can be live at once.
        let Frame { definition, ref variables, host } = self.frames[frame];
        self.frames.push(Frame { definition, variables: variables.clone(), host });
        self.in_frame(self.frames.len() - 1, |this| {
            for (parameter, argument) in parameters.iter().zip(arguments) {
                this.bind(parameter, Place::Value(argument))?;
            }
            this.exitable(Target::Return, |this| this.expr(body))
        })
    }

    fn in_frame(&mut self, frame: usize, fill: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let caller = (std::mem::replace(&mut self.frame, frame), self.line);
        let result = fill(self);
        (self.frame, self.line) = caller;
        result
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[Value]) -> Lowered {
        match (builtin, arguments) {
            (Builtin::Numeric(method), _) => {
                let operands = self.data(&Value::Array(arguments.to_vec()))?;
                self.numeric_method(method, &operands)
            }
            (Builtin::Irregular(method), _) => self.irregular(method, arguments),
            (Builtin::Identity, [value]) => Ok(value.clone()),
            (Builtin::Shape, [Value::View(view)]) => {
                Ok(Value::Array(self.tables.views[view.0].extents.iter().copied().map(Value::Scalar).collect()))
            }
            (Builtin::Len, [Value::View(view)]) => {
                let extents = self.tables.views[view.0].extents.clone().into_iter();
                Ok(Value::Scalar(extents.fold(Operand::usize(1), |len, extent| self.binary(Binary::Mul, len, extent))))
            }
            (Builtin::Len, [Value::Array(items)]) => Ok(Value::Scalar(Operand::usize(items.len()))),
            (Builtin::Len, [Value::Tokens(count)]) => Ok(Value::Scalar(Operand::Input(*count))),
            (Builtin::Atomic(op), [Value::AtomicCell(access), rest @ ..]) => self.atomic(op, access, rest.first()),
            (Builtin::WithToken, [Value::Tokens(count), closure]) => self.with_token(*count, closure),
            (_, [Value::Team, rest @ ..]) => self.team_method(builtin, rest),
            _ => self.untranslatable(),
        }
    }

    fn atomic(&mut self, op: AtomicOp, access: &Access, operand: Option<&Value>) -> Lowered {
        self.forbid_at_team_level()?;
        let Type::Scalar(ty) = self.tables.views[access.view.0].element else { return self.untranslatable() };
        let operand = operand.and_then(Value::as_scalar).unwrap_or(Operand::Constant(Constant { ty, word: 0 }));
        let result = (op != AtomicOp::Store).then(|| self.tables.new_value(ty));
        self.statements.push(Stmt::Atomic { result, op, access: access.clone(), operand });
        Ok(result.map_or(Value::UNIT, |result| Value::Scalar(Operand::Value(result))))
    }

    fn with_token(&mut self, count: InputId, closure: &Value) -> Lowered {
        self.forbid_at_team_level()?;
        if self.scans {
            return self.refuse("a scan cannot take tokens; do that work in a `parallel_for!` before or after it");
        }
        if self.held_tokens.contains(&count) {
            return self.refuse("`with` is nested on one pool of tokens; use the token that is already held");
        }
        let token = self.define(Scalar::U64, Op::Token { count });
        self.held_tokens.push(count);
        let result = self.call_closure(closure, vec![Value::Scalar(token)]);
        self.held_tokens.pop();
        result
    }
}
