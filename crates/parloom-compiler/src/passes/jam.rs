//! Runs neighbouring iterations in one thread, statement by statement, so that they share loops and loads.
//!
//! Ownership has shown that iterations are independent, so any interleaving is legal, and each keeps its own order
//! of operations. The body must have no check left: a failure could not abandon just one of the iterations.

use std::collections::HashMap;

use crate::analysis::{Dependents, Facts, Usage};
use crate::ir::{Block, End, Label, LocalId, Op, Operand, Stmt, Tables, ValueId};

/// The names of one iteration's own values, variables and scopes.
#[derive(Default)]
struct Copy {
    values: HashMap<ValueId, ValueId>,
    locals: HashMap<LocalId, LocalId>,
    labels: HashMap<Label, Label>,
}

struct Jam<'a> {
    tables: &'a mut Tables,
    facts: &'a mut Facts,
    dependents: Dependents,
}

/// Gives `count` iterations of `body` as one block, and the value that stands for `index` in each.
pub(crate) fn jam(
    body: &Block,
    index: ValueId,
    count: usize,
    usage: &Usage,
    tables: &mut Tables,
    facts: &mut Facts,
) -> (Block, Vec<ValueId>) {
    let dependents = Dependents::of(body, [index], &|view| !usage.views[view.0].written);
    let mut jam = Jam { tables, facts, dependents };
    let mut copies: Vec<_> = (0..count).map(|_| Copy::default()).collect();
    let indices = copies.iter_mut().map(|copy| jam.rename(index, copy)).collect();
    (jam.block(body, &mut copies), indices)
}

impl Jam<'_> {
    fn block(&mut self, block: &Block, copies: &mut [Copy]) -> Block {
        let mut statements = Vec::new();
        for statement in &block.statements {
            let defines_dependent =
                statement.defined().into_iter().any(|v| self.dependents.includes(Operand::Value(*v)));
            let has_blocks = !statement.blocks().is_empty();
            let each_its_own = self.dependents.steers(statement)
                || match statement {
                    Stmt::SetLocal { local, .. } => self.dependents.includes_local(*local),
                    _ => statement.has_effect() || defines_dependent && !has_blocks,
                };
            if each_its_own {
                for copy in copies.iter_mut() {
                    let mut own = statement.clone();
                    self.rename_statement(&mut own, copy);
                    statements.push(own);
                }
                continue;
            }
            let mut shared = statement.clone();
            for inner in shared.blocks_mut() {
                *inner = self.block(inner, copies);
                if let (End::Yield(yields), true) = (&mut inner.end, defines_dependent) {
                    *yields = copies.iter().flat_map(|copy| yields.iter().map(|y| copy.operand(*y))).collect();
                }
            }
            if let (Stmt::If { results, .. }, true) = (&mut shared, defines_dependent) {
                let originals = std::mem::take(results);
                for copy in copies.iter_mut() {
                    results.extend(originals.iter().map(|result| self.rename(*result, copy)));
                }
            }
            statements.push(shared);
        }
        Block { statements, end: block.end.clone() }
    }

    fn rename(&mut self, value: ValueId, copy: &mut Copy) -> ValueId {
        let renamed = self.tables.new_value(self.tables.values[value.0]);
        let narrow = &mut self.facts.narrow_values;
        narrow.resize(renamed.0 + 1, false);
        narrow[renamed.0] = narrow[value.0];
        copy.values.insert(value, renamed);
        renamed
    }

    fn rename_statement(&mut self, statement: &mut Stmt, copy: &mut Copy) {
        statement.operands_mut().into_iter().for_each(|operand| *operand = copy.operand(*operand));
        statement.defined_mut().into_iter().for_each(|value| *value = self.rename(*value, copy));
        match statement {
            Stmt::SetLocal { local, .. } | Stmt::Let(_, Op::GetLocal { local, .. })
                if self.dependents.includes_local(*local) =>
            {
                *local =
                    *copy.locals.entry(*local).or_insert_with(|| self.tables.new_local(self.tables.locals[local.0]));
            }
            Stmt::Scope(label, _) => *label = *copy.labels.entry(*label).or_insert_with(|| self.tables.new_label()),
            _ => {}
        }
        for block in statement.blocks_mut() {
            block.statements.iter_mut().for_each(|inner| self.rename_statement(inner, copy));
            match &mut block.end {
                End::Yield(yields) => yields.iter_mut().for_each(|operand| *operand = copy.operand(*operand)),
                // A jump out of dependent control makes its scope dependent, so the scope was renamed.
                End::Break(label) => *label = copy.labels[label],
                End::Unreachable => {}
            }
        }
    }
}

impl Copy {
    fn operand(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Value(value) => Operand::Value(self.values.get(&value).copied().unwrap_or(value)),
            _ => operand,
        }
    }
}
