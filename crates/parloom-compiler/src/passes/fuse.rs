//! Fuses a float product with the one sum that uses it.
//!
//! Devices may do so. Choosing here, with the device compiler's own fusing off, gives every variant of a kernel the
//! same roundings.

use std::collections::HashMap;

use crate::ir::{Binary, Block, Math, Op, Operand, Stmt, Tables, Unary};

/// Gives the number of sums fused.
pub(crate) fn fuse_multiply_adds(block: &mut Block, tables: &mut Tables) -> usize {
    let mut uses: HashMap<Operand, usize> = HashMap::new();
    block.for_each_use(&mut |operand| *uses.entry(operand).or_default() += 1);
    let mut products = HashMap::new();
    block.walk(&mut |statement| {
        if let Stmt::Let(value, Op::Binary(Binary::Mul, a, b)) = *statement
            && tables.values[value.0].is_float()
            && uses.get(&Operand::Value(value)) == Some(&1)
        {
            products.insert(Operand::Value(value), (a, b));
        }
    });
    let mut count = 0;
    block.edit_blocks(&mut |block| {
        for statement in std::mem::take(&mut block.statements) {
            let Stmt::Let(sum, Op::Binary(op @ (Binary::Add | Binary::Sub), left, right)) = statement else {
                block.statements.push(statement);
                continue;
            };
            let mut signed = |operand| {
                if op == Binary::Add {
                    return operand;
                }
                let negated = tables.new_value(tables.values[sum.0]);
                block.statements.push(Stmt::Let(negated, Op::Unary(Unary::Neg, operand)));
                Operand::Value(negated)
            };
            let fused = match (products.get(&left), products.get(&right)) {
                (Some(&(a, b)), _) => Op::Math(Math::MulAdd, vec![a, b, signed(right)]),
                (None, Some(&(a, b))) => Op::Math(Math::MulAdd, vec![signed(a), b, left]),
                (None, None) => Op::Binary(op, left, right),
            };
            count += usize::from(matches!(fused, Op::Math(..)));
            block.statements.push(Stmt::Let(sum, fused));
        }
    });
    count
}
