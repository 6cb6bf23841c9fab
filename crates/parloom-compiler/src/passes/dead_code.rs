//! Drops arithmetic that nothing reads, and marks the atomics whose results are unused.
//!
//! Loads stay, used or not: the host makes them, so ownership has to see them.

use std::collections::HashSet;

use crate::ir::{Block, End, Kernel, Op, Operand, Stmt, Tables};

pub(crate) fn remove_dead_code(kernel: &mut Kernel) {
    let tables = std::mem::take(&mut kernel.tables);
    kernel.blocks_mut().for_each(|block| sweep(block, &tables));
    kernel.tables = tables;
}

pub(crate) fn sweep(block: &mut Block, tables: &Tables) {
    // The layout of scratch may be computed, and no statement lists it among its operands.
    let layouts = tables.views.iter().flat_map(|view| view.extents.iter().chain(&view.strides));
    sweep_with(block, &mut layouts.copied().collect());
}

/// Walks backwards, so that every use of a value is seen before its definition.
fn sweep_with(block: &mut Block, used: &mut HashSet<Operand>) {
    used.extend(block.yields());
    let mut kept = Vec::new();
    for mut statement in std::mem::take(&mut block.statements).into_iter().rev() {
        let is_used = |value: &_| used.contains(&Operand::Value(*value));
        match &mut statement {
            Stmt::Let(value, op) if !is_used(value) && !matches!(op, Op::Load(_)) => continue,
            Stmt::Atomic { result, .. } => *result = result.filter(is_used),
            Stmt::If { then, otherwise, results, .. } => {
                for arm in [then, otherwise] {
                    if let End::Yield(yields) = &mut arm.end {
                        *yields = yields.iter().zip(&*results).filter(|(_, r)| is_used(r)).map(|(y, _)| *y).collect();
                    }
                }
                results.retain(is_used);
            }
            _ => {}
        }
        statement.blocks_mut().into_iter().for_each(|inner| sweep_with(inner, used));
        used.extend(statement.operands());
        kept.push(statement);
    }
    kept.reverse();
    block.statements = kept;
}
