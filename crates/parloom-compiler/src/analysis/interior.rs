//! The interior of a space: the box in which a kernel's boundary tests all come out one way.

use super::Usage;
use super::ranges::Ranges;
use super::trace::Trace;
use crate::ir::{Kernel, ValueId};

#[derive(Clone, Debug)]
pub(crate) struct Interior {
    /// For each axis, the steps from its start that lie inside.
    pub steps: Vec<std::ops::Range<u64>>,
    /// The comparisons whose outcome is known there.
    pub decided: Vec<(ValueId, bool)>,
    /// By site: the check cannot fail there.
    pub proven: Vec<bool>,
}

/// Takes what the middle of the space decides, and moves each face outwards for as long as all of that still holds.
/// The result is valid for launches with the same structural inputs.
pub(crate) fn interior(kernel: &Kernel, usage: &Usage, inputs: &[u64]) -> Option<Interior> {
    let analyse = |steps: &[std::ops::Range<u64>]| {
        let mut inputs = inputs.to_vec();
        for (axis, steps) in kernel.axes.iter().zip(steps) {
            inputs[axis.start.0] = inputs[axis.start.0].wrapping_add(steps.start);
            inputs[axis.len.0] = steps.end - steps.start;
        }
        let trace = Trace::new(&inputs);
        let ranges = Ranges::analyse(kernel, usage, &trace, true).ok().filter(|_| !trace.overflowed())?;
        Some(Interior { steps: steps.to_vec(), decided: ranges.decided?, proven: ranges.facts.proven })
    };
    let lens: Vec<_> = kernel.axes.iter().map(|axis| inputs[axis.len.0]).collect();
    let middle = analyse(&lens.iter().map(|len| len / 8..len - len / 8).collect::<Vec<_>>())?;
    let keeps_all = |other: &Interior| {
        other.decided == middle.decided && other.proven.iter().zip(&middle.proven).all(|(now, was)| now >= was)
    };
    let mut best = middle.clone();
    for (axis, &len) in lens.iter().enumerate() {
        for low_face in [true, false] {
            let mut reach = if low_face { best.steps[axis].start } else { len - best.steps[axis].end };
            let mut stride = reach;
            while stride > 0 {
                let mut steps = best.steps.clone();
                if low_face {
                    steps[axis].start -= stride;
                } else {
                    steps[axis].end += stride;
                }
                match analyse(&steps).filter(keeps_all) {
                    Some(wider) => (best, reach) = (wider, reach - stride),
                    None => reach = stride - 1,
                }
                stride = reach.div_ceil(2);
            }
        }
    }
    Some(best)
}
