//! A guess at how many registers a thread needs, which bounds the size of a block.

use std::collections::HashMap;

use crate::ir::{Kernel, Operand};

/// For addresses, counters and calls, which the IR does not show.
const SPARE: u64 = 24;

/// A GPU's compiler spills to memory beyond this.
const MOST: u64 = 255;

/// The 32-bit words of the variables, and of the most values that are live at once in the order of the text.
pub(super) fn estimate(kernel: &Kernel) -> u64 {
    let (tables, mut lives, mut now) = (&kernel.tables, HashMap::new(), 0);
    kernel.walk(|statement| {
        now += 1;
        for operand in statement.operands() {
            lives.entry(*operand).and_modify(|(_, last)| *last = now);
        }
        lives.extend(statement.defined().into_iter().map(|value| (Operand::Value(*value), (now, now))));
    });
    let mut changes = vec![0_i64; now + 1];
    for (value, (first, last)) in lives {
        let words = tables.type_of(value).size().div_ceil(4) as i64;
        changes[first] += words;
        changes[last] -= words;
    }
    let live = changes.into_iter().scan(0, |live, change| {
        *live += change;
        Some(*live as u64)
    });
    let variables: usize = tables.locals.iter().map(|local| local.len * local.ty.size().div_ceil(4)).sum();
    (SPARE + live.max().unwrap_or(0) + variables as u64).min(MOST)
}
