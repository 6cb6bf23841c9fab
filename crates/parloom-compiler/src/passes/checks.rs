//! Drops the checks that range analysis showed cannot fail, site by site.

use crate::ir::{Block, Stmt};

pub(crate) fn remove_proven_checks(block: &mut Block, proven: &[bool]) {
    block.edit_blocks(&mut |block| {
        block.statements.retain(|s| !matches!(s, Stmt::Check(site, _) | Stmt::Raise(site, _) if proven[site.0]))
    });
}
