//! The checks that a kernel's code still makes, and the reason for each.

use parloom_compiler::analysis::{Doubt, Origin, doubts};
use parloom_compiler::ir::{Failure, Kernel, Site, SiteId, Stmt};
use parloom_compiler::scalar::Scalar;

use super::Report;
use crate::backend::Indexed;

/// Every check in the kernel, in the order of its code.
pub(super) fn sites(kernel: &Kernel) -> Vec<(SiteId, Site)> {
    let mut sites = Vec::new();
    kernel.walk(|statement| {
        if let Stmt::Check(site, _) = statement {
            sites.push((*site, kernel.tables.sites[site.0]));
        }
    });
    sites
}

/// Drops repeats, which a helper that is inlined several times gives, and says how many there were.
pub(super) fn tallied(lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    let mut tally: Vec<(String, usize)> = Vec::new();
    for line in lines {
        match tally.iter_mut().find(|(known, _)| *known == line) {
            Some((_, count)) => *count += 1,
            None => tally.push((line, 1)),
        }
    }
    tally.into_iter().map(|(line, count)| if count > 1 { format!("{line} ({count} times)") } else { line })
}

impl Report<'_> {
    /// Gives how many bounds checks are gone, and a line for each that is not. `kept` says why one stays in the code
    /// although it is proved, if it does.
    pub(super) fn bounds_checks(&self, kept: impl Fn(SiteId, Site) -> Option<&'static str>) -> (usize, Vec<String>) {
        let program = self.request.program;
        let doubts = doubts(&program.kernel, &program.usage, self.request.inputs);
        let (mut removed, mut lines) = (0, Vec::new());
        for (id, site) in sites(&program.kernel) {
            let Failure::Bounds { view, axis, index } = site.failure else { continue };
            let why = match (doubts.get(&id), kept(id, site)) {
                (Some(doubt), _) => self.doubt(doubt, index),
                (None, Some(reason)) => format!("it cannot fail, but {reason}"),
                (None, None) => {
                    removed += 1;
                    continue;
                }
            };
            let array = view.map_or(Indexed::Local, |view| self.name(view));
            lines.push(format!("{}, axis {axis} of {array}: {why}", site.location));
        }
        (removed, tallied(lines).collect())
    }

    fn doubt(&self, Doubt { index, extent, origin }: &Doubt, ty: Scalar) -> String {
        let (low, high) = (*index.start(), *index.end());
        let unbounded = (low, high) == ty.limits();
        let cause = match *origin {
            Some(Origin::Element(view, at)) => {
                format!("depends on an element of {} read at {at}, and ", self.name(view))
            }
            Some(Origin::Variable) => "depends on a mutable variable, and ".into(),
            Some(Origin::Float) => "is made from a float, and ".into(),
            Some(Origin::TeamResult) => "depends on what a team's `reduce` or `single` gave, and ".into(),
            None if unbounded => {
                "comes from arithmetic that may wrap or that the analysis does not follow, and ".into()
            }
            None => String::new(),
        };
        let range = if unbounded { "anything of its type".into() } else { format!("from {low} to {high}") };
        format!("the index {cause}may be {range}, while the extent is {extent}")
    }
}
