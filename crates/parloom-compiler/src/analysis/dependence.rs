//! Which values may differ between iterations.

use std::collections::HashSet;

use crate::ir::{Block, End, Label, LocalId, Op, Operand, Stmt, ValueId, ViewId};

/// The values and variables that some seeds flow into, through data or through control.
pub(crate) struct Dependents {
    values: HashSet<ValueId>,
    locals: HashSet<LocalId>,
}

impl Dependents {
    /// `stable` tells the views that hold the same elements throughout the launch.
    pub fn of(block: &Block, seeds: impl IntoIterator<Item = ValueId>, stable: &impl Fn(ViewId) -> bool) -> Self {
        let mut this = Self { values: seeds.into_iter().collect(), locals: HashSet::new() };
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, this.values.len() + this.locals.len()) != known {
            this.spread(block, false, stable);
        }
        this
    }

    pub fn includes(&self, operand: Operand) -> bool {
        matches!(operand, Operand::Value(value) if self.values.contains(&value))
    }

    pub fn includes_local(&self, local: LocalId) -> bool {
        self.locals.contains(&local)
    }

    /// Whether the path through a statement that holds blocks can depend on the seeds.
    pub fn steers(&self, statement: &Stmt) -> bool {
        match statement {
            Stmt::Scope(label, body) => self.jump_depends(*label, body, false),
            _ => matches!(statement, Stmt::Region(_)) || statement.operands().into_iter().any(|o| self.includes(*o)),
        }
    }

    fn jump_depends(&self, label: Label, block: &Block, steered: bool) -> bool {
        steered && matches!(block.end, End::Break(target) if target == label)
            || block.statements.iter().any(|statement| {
                statement
                    .blocks()
                    .into_iter()
                    .any(|inner| self.jump_depends(label, inner, steered || self.steers(statement)))
            })
    }

    /// `steered` says that whether `block` runs depends on the seeds.
    fn spread(&mut self, block: &Block, steered: bool, stable: &impl Fn(ViewId) -> bool) {
        for statement in &block.statements {
            let blocks = statement.blocks();
            let dependent = match statement {
                Stmt::Let(_, Op::GetLocal { local, .. }) if self.includes_local(*local) => true,
                Stmt::Let(_, Op::Load(access)) if !stable(access.view) => true,
                Stmt::Let(_, Op::Token { .. }) | Stmt::Atomic { .. } | Stmt::Exchange(_) => true,
                _ => self.steers(statement),
            };
            blocks.iter().for_each(|inner| self.spread(inner, steered || dependent, stable));
            if dependent || blocks.iter().flat_map(|inner| inner.yields()).any(|operand| self.includes(*operand)) {
                self.values.extend(statement.defined());
            }
            if let (Stmt::SetLocal { local, .. }, true) = (statement, dependent || steered) {
                self.locals.insert(*local);
            }
        }
    }
}
