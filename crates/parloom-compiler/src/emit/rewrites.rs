//! Runs the passes that every kernel gets, and records what they and the emitter did.

use std::ops::Range;

use crate::ir::{Block, Kernel, Stmt, Tables};
use crate::passes;
use crate::schedule::{Launch, Mapping, Rounding, Schedule};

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

pub(super) fn rewrite(launch: Launch<'_>, schedule: Schedule) -> (Kernel, Rewrites) {
    let (mut kernel, mut rewrites) = (launch.kernel.clone(), Rewrites::default());
    let mut tables = std::mem::take(&mut kernel.tables);
    for block in kernel.blocks_mut() {
        match schedule.rounding {
            Rounding::Fused => rewrites.fused_multiply_adds += passes::fuse_multiply_adds(block, &mut tables),
            Rounding::Exact => {}
            Rounding::Widened => rewrites.widened_divisions += passes::widen_divisions(block, &mut tables),
        }
        passes::remove_proven_checks(block, &launch.facts.proven);
        passes::sweep(block, &tables);
    }
    kernel.axes = (0..kernel.axes.len()).map(|level| kernel.axes[schedule.order.axis(level)]).collect();
    if let Mapping::Teams(layout) = schedule.mapping {
        if layout.vector > 1 {
            prepare_for_vector_lanes(&mut kernel.body, &mut tables);
        }
        passes::insert_barriers(&mut kernel.body, false);
        kernel.walk(|statement| rewrites.barriers += usize::from(matches!(statement, Stmt::Barrier)));
    }
    (Kernel { tables, ..kernel }, rewrites)
}

/// Makes the outermost regions that hold others fit for several lanes to run each iteration.
fn prepare_for_vector_lanes(block: &mut Block, tables: &mut Tables) {
    for statement in &mut block.statements {
        match statement {
            Stmt::Region(region) if region.shares_further() => {
                passes::elect_one_lane(&mut region.body, tables);
                passes::insert_barriers(&mut region.body, true);
            }
            Stmt::Region(_) => {}
            _ => statement.blocks_mut().into_iter().for_each(|inner| prepare_for_vector_lanes(inner, tables)),
        }
    }
}
