//! Branches, loops and early exits.

use super::place::Place;
use super::{Lowered, Lowering, Stop, Value};
use crate::ir::{Block, End, Label, Operand, Stmt, ValueId};
use crate::syntax::{Arm, Node, Pattern, Statement};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Break(u32),
    Continue(u32),
    Return,
}

/// A scope that is open while its contents are lowered.
pub(super) struct Exit {
    target: Target,
    /// Set by the first jump, with the variable that takes the scope's value.
    taken: Option<(Label, Place)>,
}

impl Lowering<'_> {
    /// Lowers `fill` so that it can jump to `target`. Where it never does, no scope is made.
    pub(super) fn exitable(&mut self, target: Target, fill: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        self.exits.push(Exit { target, taken: None });
        let mut value = None;
        let block = self.block(|this| {
            let result = value.insert(fill(this)?);
            if let Some(Exit { taken: Some((_, place)), .. }) = this.exits.last() {
                this.write(&place.clone(), result)?;
            }
            Ok(Vec::new())
        })?;
        match self.exits.pop().and_then(|exit| exit.taken) {
            Some((label, place)) => {
                self.statements.push(Stmt::Scope(label, block));
                self.read(place)
            }
            None => {
                self.statements.extend(block.statements);
                value.ok_or(Stop::Diverged(block.end))
            }
        }
    }

    fn jump(&mut self, target: Target, value: &Value) -> Lowered {
        let depth = self.exits.iter().rposition(|exit| exit.target == target).expect("rustc resolved the label");
        self.data(value)?;
        let (label, place) = match &self.exits[depth].taken {
            Some(taken) => taken.clone(),
            None => (self.tables.new_label(), self.declare(value)),
        };
        self.write(&place, value)?;
        self.exits[depth].taken = Some((label, place));
        Err(Stop::Diverged(End::Break(label)))
    }

    pub(super) fn in_loop(&self) -> bool {
        self.exits.iter().any(|exit| matches!(exit.target, Target::Continue(_)))
    }

    pub(super) fn break_(&mut self, label: u32, value: Option<Node>) -> Lowered {
        let value = self.optional(value)?;
        self.jump(Target::Break(label), &value)
    }

    pub(super) fn continue_(&mut self, label: u32) -> Lowered {
        self.jump(Target::Continue(label), &Value::UNIT)
    }

    pub(super) fn return_(&mut self, value: Option<Node>) -> Lowered {
        let value = self.optional(value)?;
        self.jump(Target::Return, &value)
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
        let (then, then_value) = self.value_block(then)?;
        let (otherwise, other_value) = self.value_block(otherwise)?;
        let mut results = Vec::new();
        let value = then_value.or(other_value).map(|like| self.fresh(&like, &mut results));
        self.statements.push(Stmt::If { condition, then, otherwise, results });
        value.ok_or(Stop::Diverged(End::Unreachable))
    }

    /// A value shaped like `like`, made of new scalars that are appended to `results`.
    pub(super) fn fresh(&mut self, like: &Value, results: &mut Vec<ValueId>) -> Value {
        like.map(&mut |operand| {
            let result = self.tables.new_value(self.tables.type_of(operand));
            results.push(result);
            Operand::Value(result)
        })
    }

    pub(super) fn arms(&mut self, scrutinee: &Place, arms: &'static [Arm]) -> Lowered {
        let Some((arm, later)) = arms.split_first() else { return Err(Stop::Diverged(End::Unreachable)) };
        // rustc has shown that some arm matches, so the last needs no test.
        let mut matched = if later.is_empty() { Operand::bool(true) } else { self.test(&arm.pattern, scrutinee)? };
        self.bind(&arm.pattern, scrutinee.clone())?;
        if later.is_empty() {
            return self.expr(&arm.body);
        }
        if let Some(guard) = &arm.guard {
            let guarded = self.branch(matched, |this| this.expr(guard), |_| Ok(Value::Scalar(Operand::bool(false))))?;
            matched = self.data(&guarded)?[0];
        }
        self.branch(matched, |this| this.expr(&arm.body), |this| this.arms(scrutinee, later))
    }

    pub(super) fn for_loop(&mut self, label: u32, pattern: &'static Pattern, range: Node, body: Node) -> Lowered {
        let Some(bounds) = self.value(range)?.as_range() else { return self.untranslatable() };
        let index = self.tables.new_value(self.tables.type_of(bounds.start));
        self.exitable(Target::Break(label), |this| {
            this.trip(pattern, Value::Scalar(Operand::Value(index)), label, body).map(|body| {
                let (start, end, inclusive) = (bounds.start, bounds.end, bounds.inclusive);
                this.statements.push(Stmt::For { index, start, end, inclusive, body });
                Value::UNIT
            })
        })
    }

    pub(super) fn endless_loop(&mut self, label: u32, body: Node) -> Lowered {
        self.exitable(Target::Break(label), |this| {
            let body = this.trip(&Pattern::Wild, Value::UNIT, label, body)?;
            this.statements.push(Stmt::Loop(body));
            Err(Stop::Diverged(End::Unreachable))
        })
    }

    /// One trip of a loop.
    fn trip(&mut self, pattern: &'static Pattern, item: Value, label: u32, body: Node) -> Lowered<Block> {
        self.block(|this| {
            this.bind(pattern, Place::Value(item))?;
            this.exitable(Target::Continue(label), |this| this.expr(body)).map(|_| Vec::new())
        })
    }
}
