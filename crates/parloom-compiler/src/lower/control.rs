//! Branches, loops and early exits.

use super::alias::Writes;
use super::place::Place;
use super::{Lowered, Lowering, Stop, Value};
use crate::ir::{Block, Compare, End, Label, Local, Op, Operand, Stmt, ValueId};
use crate::syntax::{Node, Pattern, Statement};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Break(u32),
    Continue(u32),
    Return,
    /// Past the loop over an iterator.
    Exhausted,
    /// To that loop's next trip.
    NextItem,
}

/// A scope that is open while its contents are lowered.
pub(super) struct Exit {
    target: Target,
    /// What each jump carries. Until the scope closes, each jump has a label of its own.
    jumps: Vec<(Label, Value)>,
    /// Those that come before any of the jumps.
    writes: Writes,
}

impl Lowering<'_> {
    /// Lowers `fill` so that it can jump to `target`. Where it never does, no scope is made.
    pub(super) fn exitable(&mut self, target: Target, fill: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let first_inside = ValueId(self.tables.values.len());
        self.exits.push(Exit { target, jumps: Vec::new(), writes: Writes::default() });
        let (mut block, value) = self.arm(fill)?;
        let Exit { mut jumps, writes, .. } = self.exits.pop().expect("it was pushed above");
        self.aliases.writes.merge(&writes);
        if jumps.is_empty() {
            self.statements.extend(block.statements);
            return value.ok_or(Stop::Diverged(block.end));
        }
        let scope = self.tables.new_label();
        if let Some(value) = value {
            block.end = End::Break(scope);
            jumps.push((scope, value));
        }
        let joined = self.join(first_inside, &jumps.iter().map(|(_, value)| value).collect::<Vec<_>>())?;
        let types = joined.results.iter().map(|result| self.tables.values[result.0]).collect::<Vec<_>>();
        let locals: Vec<_> = types.into_iter().map(|ty| self.tables.new_local(Local { ty, len: 1 })).collect();
        let index = Operand::usize(0);
        block.edit_blocks(&mut |block| {
            let End::Break(label) = block.end else { return };
            if let Some(jump) = jumps.iter().position(|(own, _)| *own == label) {
                let sets = locals.iter().zip(&joined.rows[jump]);
                block.statements.extend(sets.map(|(&local, &value)| Stmt::SetLocal { local, index, value }));
                block.end = End::Break(scope);
            }
        });
        if jumps.last().is_some_and(|(label, _)| *label == scope) {
            block.end = End::Yield(Vec::new());
        }
        self.statements.push(Stmt::Scope(scope, block));
        let gets = joined.results.iter().zip(locals);
        self.statements.extend(gets.map(|(result, local)| Stmt::Let(*result, Op::GetLocal { local, index })));
        Ok(joined.value)
    }

    /// A block that yields nothing yet, and its value unless control never gets there.
    fn arm(&mut self, fill: impl FnOnce(&mut Self) -> Lowered) -> Lowered<(Block, Option<Value>)> {
        let mut value = None;
        let block = self.block(|this| {
            value = Some(fill(this)?);
            Ok(Vec::new())
        })?;
        Ok((block, value))
    }

    pub(super) fn jump(&mut self, target: Target, value: Value) -> Lowered {
        let label = self.tables.new_label();
        let exit = self.exits.iter_mut().rfind(|exit| exit.target == target).expect("rustc resolved the label");
        exit.jumps.push((label, value));
        exit.writes.merge(&self.aliases.writes);
        Err(Stop::Diverged(End::Break(label)))
    }

    pub(super) fn jump_unless(&mut self, condition: Operand, target: Target) -> Lowered<()> {
        if condition == Operand::bool(true) {
            return Ok(());
        }
        self.branch(condition, |_| Ok(Value::UNIT), |this| this.jump(target, Value::UNIT)).map(drop)
    }

    pub(super) fn in_loop(&self) -> bool {
        self.exits.iter().any(|exit| matches!(exit.target, Target::Continue(_) | Target::NextItem))
    }

    pub(super) fn break_(&mut self, label: u32, value: Option<Node>) -> Lowered {
        let value = self.optional(value)?;
        self.jump(Target::Break(label), value)
    }

    pub(super) fn continue_(&mut self, label: u32) -> Lowered {
        self.jump(Target::Continue(label), Value::UNIT)
    }

    pub(super) fn return_(&mut self, value: Option<Node>) -> Lowered {
        let value = self.optional(value)?;
        self.jump(Target::Return, value)
    }

    pub(super) fn block_expr(
        &mut self,
        label: Option<u32>,
        statements: &'static [Statement],
        value: Option<Node>,
    ) -> Lowered {
        if let Some(label) = label {
            return self.exitable(Target::Break(label), |this| this.block_expr(None, statements, value));
        }
        for statement in statements {
            match statement {
                Statement::Let { pattern, value } => {
                    let place = self.place(value)?;
                    self.bind(pattern, place)?;
                }
                Statement::Declare(variable) => {
                    self.frames[self.frame].variables.insert(*variable, Place::Undefined);
                }
                Statement::Expr(expr) => drop(self.expr(expr)?),
            }
        }
        self.optional(value)
    }

    pub(super) fn branch(
        &mut self,
        condition: Operand,
        then: impl FnOnce(&mut Self) -> Lowered,
        otherwise: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let first_inside = ValueId(self.tables.values.len());
        let before = self.aliases.writes.clone();
        let (mut then, then_value) = self.arm(then)?;
        let after_then = std::mem::replace(&mut self.aliases.writes, before);
        let (mut otherwise, other_value) = self.arm(otherwise)?;
        self.aliases.writes.merge(&after_then);
        let (mut results, mut after) = (Vec::new(), Vec::new());
        let value = match (then_value, other_value) {
            (Some(a), Some(b)) => {
                let joined = self.join(first_inside, &[&a, &b])?;
                [then.end, otherwise.end] = [0, 1].map(|arm| End::Yield(joined.rows[arm].clone()));
                results = joined.results;
                Some(joined.value)
            }
            // The only arm that finishes goes after the branch, so that all its values stay in scope.
            (a, b) => {
                if a.is_some() || b.is_some() {
                    after = std::mem::take(if a.is_some() { &mut then.statements } else { &mut otherwise.statements });
                }
                a.or(b)
            }
        };
        self.statements.push(Stmt::If { condition, then, otherwise, results });
        self.statements.extend(after);
        value.ok_or(Stop::Diverged(End::Unreachable))
    }

    /// Lowers each option in a branch of its own, and runs the one at `position`.
    pub(super) fn switch<T>(
        &mut self,
        position: Operand,
        options: &[T],
        lower: &dyn Fn(&mut Self, &T) -> Lowered,
    ) -> Lowered {
        self.switch_from(0, position, options, lower)
    }

    fn switch_from<T>(
        &mut self,
        first: usize,
        position: Operand,
        options: &[T],
        lower: &dyn Fn(&mut Self, &T) -> Lowered,
    ) -> Lowered {
        if let [only] = options {
            return lower(self, only);
        }
        let (low, high) = options.split_at(options.len() / 2);
        let is_low = self.compare(Compare::Lt, position, Operand::usize(first + low.len()));
        self.branch(
            is_low,
            |this| this.switch_from(first, position, low, lower),
            |this| this.switch_from(first + low.len(), position, high, lower),
        )
    }

    /// A value shaped like `like`, made of new scalars that are appended to `results`.
    pub(super) fn fresh(&mut self, like: &Value, results: &mut Vec<ValueId>) -> Value {
        like.map(&mut |operand| {
            let result = self.tables.new_value(self.tables.type_of(operand));
            results.push(result);
            Operand::Value(result)
        })
    }

    pub(super) fn for_loop(&mut self, label: u32, pattern: &'static Pattern, items: Node, body: Node) -> Lowered {
        let items = self.expr(items)?;
        self.exitable(Target::Break(label), |this| {
            this.for_each_item(&items, &mut |this, item| {
                this.bind(pattern, Place::Value(item))?;
                this.exitable(Target::Continue(label), |this| this.expr(body))
            })
        })
    }

    pub(super) fn endless_loop(&mut self, label: u32, body: Node) -> Lowered {
        self.exitable(Target::Break(label), |this| {
            let trip = |this: &mut Self| this.exitable(Target::Continue(label), |this| this.expr(body));
            let (body, _) = this.repeated(|this| this.arm(trip))?;
            this.statements.push(Stmt::Loop(body));
            Err(Stop::Diverged(End::Unreachable))
        })
    }
}
