//! Moves scratch to global memory where some of its values are taken under a lock.
//!
//! Locks are chosen by address, and every block has the same addresses on chip. The locks are in global memory anyway.

use std::collections::HashSet;

use crate::ir::{Block, Stmt};
use crate::syntax::Placement;

pub(crate) fn move_locked_scratch(body: &mut Block) {
    let mut locked = HashSet::new();
    body.walk(&mut |statement| {
        if let Stmt::Exchange(exchange) = statement {
            locked.extend((exchange.parts.len() > 1).then_some(exchange.access.view));
        }
    });
    body.edit_blocks(&mut |block| {
        for statement in &mut block.statements {
            if let Stmt::Scratch(view, placement) = statement
                && locked.contains(view)
            {
                *placement = Placement::Global;
            }
        }
    });
}
