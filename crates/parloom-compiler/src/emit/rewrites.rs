//! Runs the passes that every kernel gets, and records what they and the emitter did.

use std::ops::Range;

use crate::ir::{Kernel, Stmt};
use crate::passes;
use crate::schedule::{Launch, Rounding};

#[derive(Clone, Debug, Default)]
pub struct Rewrites {
    pub fused_multiply_adds: usize,
    pub widened_divisions: usize,
    pub barriers: usize,
    pub unrolled_loops: usize,
    pub interior: Option<InteriorPath>,
}

/// A second copy of the body, with no check, for the threads that are far enough from the edges.
#[derive(Clone, Debug)]
pub struct InteriorPath {
    /// For each axis, the steps from its start that take it.
    pub steps: Vec<Range<u64>>,
    pub decided_tests: usize,
    /// The neighbours along the first axis that are jammed into one thread.
    pub rows: u32,
}

pub(super) fn rewrite(launch: Launch<'_>, rounding: Rounding) -> (Kernel, Rewrites) {
    let (mut kernel, mut rewrites) = (launch.kernel.clone(), Rewrites::default());
    let mut tables = std::mem::take(&mut kernel.tables);
    for block in kernel.blocks_mut() {
        match rounding {
            Rounding::Fused => rewrites.fused_multiply_adds += passes::fuse_multiply_adds(block, &mut tables),
            Rounding::Exact => {}
            Rounding::Widened => rewrites.widened_divisions += passes::widen_divisions(block, &mut tables),
        }
        passes::remove_proven_checks(block, &launch.facts.proven);
        passes::sweep(block);
    }
    kernel.tables = tables;
    if kernel.team_size.is_some() {
        passes::insert_barriers(&mut kernel.body);
        kernel.walk(|statement| rewrites.barriers += usize::from(matches!(statement, Stmt::Barrier)));
    }
    (kernel, rewrites)
}
