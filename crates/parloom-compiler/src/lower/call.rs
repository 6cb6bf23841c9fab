//! Calls, all of which are inlined.

use super::control::Target;
use super::place::Place;
use super::value::Bounds;
use super::{Frame, Lowered, Lowering, Value};
use crate::ir::{Compare, Operand, Stmt};
use crate::syntax::{Builtin, Callee, Checking, Definition, Expr, Iteration, Origin, Receiver, Resolved, Slot};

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
            let is_receiver = method && position == 0;
            values.push(match callee {
                // The items are read where they are used: the borrow keeps them from changing.
                Callee::Builtin(Builtin::Iteration(Iteration::Iter | Iteration::IterMut)) => {
                    self.place(argument).and_then(|place| self.borrow_for_items(callee, place))?
                }
                Callee::Builtin(Builtin::Iteration(_)) => self.expr(argument)?,
                Callee::Builtin(_) | Callee::Refused(_) => self.value(argument)?,
                Callee::Portable(definition) if is_receiver => match definition.function.receiver {
                    Receiver::Value => self.value(argument)?,
                    Receiver::Mutable => self.place(argument).and_then(|place| self.borrow_mut(place))?,
                },
                Callee::Portable(_) => self.expr(argument)?,
            });
        }
        self.line = line;
        self.apply(callee, values, checking)
    }

    fn borrow_for_items(&mut self, callee: &Callee, array: Place) -> Lowered {
        match callee {
            Callee::Builtin(Builtin::Iteration(Iteration::IterMut)) => self.borrow_mut(array),
            _ => Ok(Value::MutRef(Box::new(array))),
        }
    }

    pub(super) fn apply(&mut self, callee: &'d Callee, arguments: Vec<Value>, checking: Checking) -> Lowered {
        match callee {
            Callee::Portable(definition) => self.inline(definition, arguments, checking),
            Callee::Builtin(builtin) => self.builtin(*builtin, &arguments),
            Callee::Refused(reason) => self.refuse(reason),
        }
    }

    fn inline(&mut self, definition: &'d Definition, arguments: Vec<Value>, checking: Checking) -> Lowered {
        let host = if checking == Checking::Always { checking } else { self.frames[self.frame].host };
        let caller = (definition.function.origin == Origin::Library).then(|| self.location());
        self.in_frame(Frame { caller, ..Frame::of(definition, host) }, |this| {
            this.line = definition.function.line;
            this.call_body(&definition.function.bodies[0], arguments)
        })
    }

    pub(super) fn call_body(&mut self, body: &'static Expr, arguments: Vec<Value>) -> Lowered {
        let closure = self.expr(body)?;
        self.call_closure(&closure, arguments)
    }

    pub(super) fn call_closure(&mut self, closure: &Value, mut arguments: Vec<Value>) -> Lowered {
        self.note_call(&mut arguments);
        let Value::Closure { frame, made, parameters, body } = self.read(Place::Value(closure.clone()).followed())?
        else {
            return self.untranslatable();
        };
        // Each call binds its own names, because two calls of one closure can be live at once.
        let Frame { definition, host, caller, .. } = self.frames[frame];
        self.in_frame(Frame { parent: Some((frame, made)), caller, ..Frame::of(definition, host) }, |this| {
            for (parameter, argument) in parameters.iter().zip(arguments) {
                this.bind(parameter, Place::Value(argument))?;
            }
            this.exitable(Target::Return, |this| this.expr(body))
        })
    }

    fn in_frame(&mut self, frame: Frame<'d>, fill: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        self.frames.push(frame);
        let caller = (std::mem::replace(&mut self.frame, self.frames.len() - 1), self.line);
        let result = fill(self);
        (self.frame, self.line) = caller;
        result
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[Value]) -> Lowered {
        match (builtin, arguments) {
            (Builtin::Iteration(method), _) => self.iteration(method, arguments),
            (Builtin::Identity, [value]) => Ok(value.clone()),
            (_, [Value::Choice(position, options), rest @ ..]) => self.switch(*position, options, &|this, option| {
                this.builtin(builtin, &[std::slice::from_ref(option), rest].concat())
            }),
            (Builtin::Numeric(method), _) => {
                let operands = self.data(&Value::Array(arguments.to_vec()))?;
                self.numeric_method(method, &operands)
            }
            (Builtin::Irregular(method), _) => self.irregular(method, arguments),
            (_, [view @ (Value::View(_) | Value::Row(..)), rest @ ..]) => self.view_method(builtin, view, rest),
            (Builtin::Len, [Value::Array(items)]) => Ok(Value::Scalar(Operand::usize(items.len()))),
            (Builtin::Len, [Value::Tokens(count)]) => Ok(Value::Scalar(Operand::Input(*count))),
            (Builtin::Len | Builtin::Ends, [range]) => {
                let Some(bounds @ Bounds { start, end, inclusive }) = range.as_range() else {
                    return self.untranslatable();
                };
                if matches!(builtin, Builtin::Ends) {
                    return Ok(Value::tuple([start, end].map(Value::Scalar)));
                }
                let any = self.compare(if inclusive { Compare::Le } else { Compare::Lt }, start, end);
                self.branch(
                    any,
                    |this| Ok(Value::Scalar(this.len_of(bounds))),
                    |_| Ok(Value::Scalar(Operand::usize(0))),
                )
            }
            (Builtin::Atomic(method), [Value::AtomicCell(access, ty), rest @ ..]) => {
                self.atomic(method, access, *ty, rest)
            }
            (Builtin::MemoryFence, []) => {
                self.statements.push(Stmt::Fence);
                Ok(Value::UNIT)
            }
            (Builtin::WithToken, [Value::Tokens(count), closure]) => self.with_token(*count, closure),
            (Builtin::Team(method), [Value::Team, rest @ ..]) => self.team_method(method, rest),
            (Builtin::Lanes(method), [lanes, rest @ ..]) => self.lane_method(method, lanes, rest),
            _ => self.untranslatable(),
        }
    }
}
