//! What is known of one access to an array that the kernel writes.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::affine::{Affine, Interval, Var};
use crate::analysis::bounds::Fact;
use crate::analysis::lookups::{Link, Relation};
use crate::analysis::ranges::Ranges;
use crate::ir::{Access, Holder, InputId, ViewId, ViewKind};
use crate::refusal::Location;

/// The variables that count a set of parallel iterations. Those before `first` are the same for all of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Iterations {
    pub(in crate::analysis) first: Var,
    pub rank: usize,
}

impl Iterations {
    pub(in crate::analysis) fn vars(&self) -> impl Iterator<Item = Var> + use<> {
        (self.first.0..self.first.0 + self.rank).map(Var)
    }
}

pub struct Touch<'t> {
    pub(super) view: ViewId,
    pub(super) location: Location,
    pub(super) writes: bool,
    pub(super) indices: Vec<Affine<'t>>,
    /// By axis, the index in terms of an entry of some row of offsets, where it has one.
    pub(super) by_rows: Vec<Option<Affine<'t>>>,
    /// By axis, the pool whose token is the index.
    pub(super) tokens: Vec<Option<(InputId, Holder)>>,
    /// Forms that are zero at the access.
    pub(super) equations: Vec<Affine<'t>>,
    /// The lookups that those forms depend on.
    pub(super) links: Vec<Link<'t>>,
    /// The range of each variable at the access.
    pub(super) ranges: BTreeMap<Var, Interval<'t>>,
    /// The regions around the access, from the outermost.
    pub(super) regions: Vec<Iterations>,
    /// An index holds a value that nothing is known of. It only chooses the wording of a refusal.
    pub(super) opaque: bool,
}

impl Touch<'_> {
    pub(super) fn same_elements(&self, other: &Self) -> bool {
        let same_forms = |a: &[Affine], b: &[Affine]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same(b));
        let same_rows = |pair: (&Option<Affine>, &Option<Affine>)| same_forms(pair.0.as_slice(), pair.1.as_slice());
        (self.view, &self.regions, &self.tokens) == (other.view, &other.regions, &other.tokens)
            && same_forms(&self.indices, &other.indices)
            && same_forms(&self.equations, &other.equations)
            && self.links.len() == other.links.len()
            && self.links.iter().zip(&other.links).all(|(a, b)| a.position.same(&b.position))
            && self.by_rows.iter().zip(&other.by_rows).all(same_rows)
            && self.ranges.values().zip(other.ranges.values()).all(|(a, b)| a.low.same(b.low) && a.high.same(b.high))
    }

    /// Whether a token keeps apart the iterations at `depth`, where the launch's own are at 0. Those that run at once
    /// hold different tokens, but the iterations of a region within one holder share its token.
    pub(super) fn shares_token_with(&self, other: &Self, depth: usize) -> bool {
        self.tokens.iter().zip(&other.tokens).any(|(a, b)| match a.filter(|_| a == b) {
            Some((_, Holder::Team)) => depth == 0,
            Some((_, Holder::Iteration { depth: taken })) => depth <= taken,
            None => false,
        })
    }
}

impl Ranges<'_, '_> {
    pub(in crate::analysis) fn touch(&mut self, access: &Access, writes: bool) {
        let (view, location) = (access.view, access.location);
        if !self.usage.views[view.0].written || self.kernel.tables.views[view.0].kind == ViewKind::Unsafe {
            return;
        }
        let indices: Vec<_> = access.indices.iter().map(|index| self.form(*index)).collect();
        let by_rows: Vec<_> = indices.iter().map(|index| self.in_terms_of_an_entry(index)).collect();
        let equations: Vec<_> = (self.bounds.facts.iter())
            .filter_map(|fact| if let Fact::Zero(equation) = fact { Some(equation.clone()) } else { None })
            .collect();
        let parallel = self.launch.vars().chain(self.regions.iter().flat_map(Iterations::vars));
        let forms = indices.iter().chain(by_rows.iter().flatten()).chain(&equations);
        let mut vars: BTreeSet<_> = forms.flat_map(Affine::vars).chain(parallel).collect();
        let mut links = self.lookups.links_behind(&mut vars);
        // A unique index may be looked up at an entry of a row, as in a cell list.
        let at_entries: Vec<_> = (links.iter().filter(|link| link.relation == Relation::Unique))
            .filter_map(|link| Some(Link { position: self.in_terms_of_an_entry(&link.position)?, ..link.clone() }))
            .collect();
        if !at_entries.is_empty() {
            vars.extend(at_entries.iter().flat_map(|link| link.position.vars()));
            links = self.lookups.links_behind(&mut vars);
            links.extend(at_entries);
        }
        let ranges = vars.into_iter().map(|var| (var, self.bounds.range(&self.bounds.form_of(var)))).collect();
        let tokens = access.indices.iter().map(|index| self.tokens.get(index).copied()).collect();
        let sources = indices.iter().chain(links.iter().map(|link| &link.position));
        let opaque = sources.flat_map(Affine::vars).any(|var| self.opaque.contains(&var));
        self.touches.push(Touch {
            view,
            location,
            writes,
            indices,
            by_rows,
            tokens,
            equations,
            links,
            ranges,
            regions: self.regions.clone(),
            opaque,
        });
    }
}
