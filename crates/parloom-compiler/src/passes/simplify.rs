//! Replaces comparisons whose outcome is known, and keeps only the branches that they take.

use std::collections::HashMap;

use crate::ir::{Block, End, Op, Operand, Stmt, Unary, ValueId};

pub(crate) fn assume(block: &mut Block, decided: &[(ValueId, bool)]) {
    let mut known = decided.iter().map(|&(value, outcome)| (Operand::Value(value), Operand::bool(outcome))).collect();
    simplify(block, &mut known);
}

fn simplify(block: &mut Block, known: &mut HashMap<Operand, Operand>) {
    for mut statement in std::mem::take(&mut block.statements) {
        statement.operands_mut().into_iter().for_each(|operand| resolve(operand, known));
        statement.blocks_mut().into_iter().for_each(|inner| simplify(inner, known));
        match statement {
            Stmt::If { condition: Operand::Constant(condition), then, otherwise, results } => {
                let taken = if condition.word != 0 { then } else { otherwise };
                known.extend(results.into_iter().map(Operand::Value).zip(taken.yields().iter().copied()));
                block.statements.extend(taken.statements);
                if !matches!(taken.end, End::Yield(_)) {
                    block.end = taken.end;
                    return;
                }
            }
            Stmt::Let(value, Op::Unary(Unary::Not, operand)) if [true, false].map(Operand::bool).contains(&operand) => {
                known.insert(Operand::Value(value), Operand::bool(operand == Operand::bool(false)));
            }
            statement => block.statements.push(statement),
        }
    }
    if let End::Yield(yields) = &mut block.end {
        yields.iter_mut().for_each(|operand| resolve(operand, known));
    }
}

fn resolve(operand: &mut Operand, known: &HashMap<Operand, Operand>) {
    *operand = known.get(operand).copied().unwrap_or(*operand);
}
