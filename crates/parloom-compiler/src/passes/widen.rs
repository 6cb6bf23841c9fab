//! Takes `f32` quotients and square roots in `f64`, for a device whose own may be off by a few units.
//!
//! A double has more than twice a single's digits and two more, so rounding twice gives the correctly rounded result.

use crate::ir::{Binary, Block, Math, Op, Operand, Stmt, Tables};
use crate::scalar::Scalar;

/// Gives the number of operations widened.
pub(crate) fn widen_divisions(block: &mut Block, tables: &mut Tables) -> usize {
    let mut widened = 0;
    block.edit_blocks(&mut |block| {
        for mut statement in std::mem::take(&mut block.statements) {
            if let Stmt::Let(single, Op::Binary(Binary::Div, ..) | Op::Math(Math::Sqrt, _)) = statement
                && tables.values[single.0] == Scalar::F32
            {
                for operand in statement.operands_mut() {
                    let wide = tables.new_value(Scalar::F64);
                    block.statements.push(Stmt::Let(wide, Op::Cast(std::mem::replace(operand, Operand::Value(wide)))));
                }
                let double = tables.new_value(Scalar::F64);
                statement.defined_mut().into_iter().for_each(|value| *value = double);
                block.statements.push(statement);
                statement = Stmt::Let(single, Op::Cast(Operand::Value(double)));
                widened += 1;
            }
            block.statements.push(statement);
        }
    });
    widened
}
