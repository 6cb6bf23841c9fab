//! Why a bounds check was not proved, for people to read. Nothing here bears on what runs.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::Usage;
use super::affine::Interval;
use super::ranges::Ranges;
use super::trace::{Num, Trace};
use crate::ir::{Kernel, Op, Operand, SiteId, Stmt, ValueId, ViewId};
use crate::refusal::Location;

#[derive(Clone, Debug)]
pub struct Doubt {
    /// The values that the analysis cannot rule out.
    pub index: RangeInclusive<i128>,
    pub extent: i128,
    pub origin: Option<Origin>,
}

/// Something that an index depends on, and whose value the analysis does not follow.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    Element(ViewId, Location),
    Variable,
    Float,
    TeamResult,
}

/// The bounds checks that [`prove`](super::prove) leaves in a launch that it accepts.
pub fn doubts(kernel: &Kernel, usage: &Usage, inputs: &[u64]) -> HashMap<SiteId, Doubt> {
    let mut definitions = HashMap::new();
    kernel.walk(|statement| definitions.extend(statement.defined().into_iter().map(|value| (*value, statement))));
    let trace = Trace::new(inputs);
    let unproven = Ranges::analyse(kernel, usage, &trace, true).ok().and_then(|ranges| ranges.unproven);
    let doubts = unproven.into_iter().flatten().map(|Unproven { site, index, range, extent }| {
        let origin = origin(index, kernel, &definitions);
        (site, Doubt { index: range.low.reveal()..=range.high.reveal(), extent: extent.reveal(), origin })
    });
    doubts.collect()
}

/// What the range analysis knew at a bounds check that it could not prove.
pub(super) struct Unproven<'t> {
    pub site: SiteId,
    pub index: Operand,
    pub range: Interval<'t>,
    pub extent: Num<'t>,
}

fn origin(index: Operand, kernel: &Kernel, definitions: &HashMap<ValueId, &Stmt>) -> Option<Origin> {
    let (mut pending, mut seen) = (vec![index], HashSet::new());
    while let Some(operand) = pending.pop() {
        if kernel.tables.type_of(operand).is_float() {
            return Some(Origin::Float);
        }
        let Operand::Value(value) = operand else { continue };
        let Some(statement) = definitions.get(&value).filter(|_| seen.insert(value)) else { continue };
        if let Some(access) = statement.access() {
            return Some(Origin::Element(access.view, access.location));
        }
        match statement {
            Stmt::Let(_, Op::GetLocal { .. }) => return Some(Origin::Variable),
            Stmt::Region(region) if region.results.contains(&value) => return Some(Origin::TeamResult),
            // A choice is bounded by its arms, whatever decides it.
            Stmt::Let(_, Op::Select { then, otherwise, .. }) => pending.extend([then, otherwise]),
            Stmt::If { then, otherwise, results, .. } => {
                let at = results.iter().position(|result| *result == value)?;
                pending.extend([then, otherwise].into_iter().filter_map(|arm| arm.yields().get(at)));
            }
            _ => pending.extend(statement.operands()),
        }
    }
    None
}
