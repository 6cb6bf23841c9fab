//! Values loaded from offsets and unique indices, whose validation says more of them than their type does.

use std::collections::{BTreeMap, BTreeSet};

use super::affine::{Affine, Interval, Var};
use super::bounds::Fact;
use super::ranges::Ranges;
use crate::ir::{Access, Operand, ValueId, ViewId, ViewKind};
use crate::syntax::Promise;

/// How many of the latest lookups and forms one query considers. It keeps the analysis linear in the kernel's size.
const REACH: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    /// The value is the offset at the position. Equal positions give equal values.
    Offset,
    /// The value is the unique index at the position, so each decides the other.
    Unique,
    /// The value is an entry of the row at the position. Rows do not overlap, so equal values give equal positions.
    RowOfEntry,
}

/// Ties a variable to a position in a validated array.
#[derive(Clone)]
pub(super) struct Link<'t> {
    pub view: ViewId,
    pub relation: Relation,
    pub var: Var,
    /// The variable as a form.
    pub value: Affine<'t>,
    pub position: Affine<'t>,
}

impl Link<'_> {
    pub fn pairs_with(&self, other: &Self) -> bool {
        (self.view, self.relation) == (other.view, other.relation)
    }
}

/// Something seen on the path to the statement in hand.
pub(super) enum Seen<'t> {
    Load(Var),
    /// A value that is an offset plus something, and so may be an entry of a row.
    Candidate(Affine<'t>),
    /// A form that was shown to be an entry, with the variable that stands for it.
    Entry(Affine<'t>, Var),
}

#[derive(Default)]
pub(super) struct Lookups<'t> {
    links: BTreeMap<Var, Link<'t>>,
    pub path: Vec<Seen<'t>>,
}

impl<'t> Lookups<'t> {
    /// The links of these variables, and of those in the links' positions, which are added to the set.
    pub fn links_behind(&self, vars: &mut BTreeSet<Var>) -> Vec<Link<'t>> {
        let (mut links, mut unseen) = (Vec::new(), vars.clone());
        // A position holds only earlier variables, so none is met twice.
        while let Some(var) = unseen.pop_last() {
            if let Some(link) = self.links.get(&var) {
                unseen.extend(link.position.vars());
                vars.extend(link.position.vars());
                links.push(link.clone());
            }
        }
        links
    }

    /// The latest first.
    fn loads(&self) -> impl Iterator<Item = &Link<'t>> {
        let loads = self.path.iter().rev().filter_map(|seen| if let Seen::Load(var) = seen { Some(var) } else { None });
        loads.take(REACH).map(|var| &self.links[var])
    }

    fn offsets(&self) -> impl Iterator<Item = &Link<'t>> {
        self.loads().filter(|link| link.relation == Relation::Offset)
    }

    /// Notes the form of a value that has just been defined.
    pub fn consider(&mut self, form: &Affine<'t>) {
        let is_offset = |var| self.links.get(var).is_some_and(|link| link.relation == Relation::Offset);
        if form.terms.len() > 1 && form.terms.iter().any(|(var, c)| c.as_literal() == Some(1) && is_offset(var)) {
            self.path.push(Seen::Candidate(form.clone()));
        }
    }
}

impl<'t> Ranges<'_, 't> {
    /// Defines a loaded value, where its view was validated.
    pub(super) fn look_up(&mut self, value: ValueId, access: &Access) {
        let ViewKind::Validated { promise, least, most } = self.kernel.tables.views[access.view.0].kind else { return };
        let (view, position) = (access.view, self.form(access.indices[0]));
        let known = self.lookups.loads().find(|link| link.view == view && link.position.same(&position));
        let form = known.map(|link| link.value.clone()).unwrap_or_else(|| {
            let [low, high] = [least, most].map(|input| self.form(Operand::Input(input)).constant);
            let relation = if promise == Promise::Unique { Relation::Unique } else { Relation::Offset };
            let link = self.link(view, relation, Interval { low, high }, position);
            self.order_among_offsets(&link);
            self.lookups.path.push(Seen::Load(link.var));
            link.value
        });
        self.define(value, form);
    }

    fn link(&mut self, view: ViewId, relation: Relation, range: Interval<'t>, position: Affine<'t>) -> Link<'t> {
        let var = self.bounds.next_var();
        let link = Link { view, relation, var, value: self.bounds.new_var(range), position };
        self.lookups.links.insert(var, link.clone());
        link
    }

    /// Offsets never fall, so they are in the order of their positions.
    fn order_among_offsets(&mut self, new: &Link<'t>) {
        for old in self.lookups.offsets().filter(|old| old.view == new.view) {
            for (low, high) in [(old, new), (new, old)] {
                if self.bounds.never_below(&high.position.minus(&low.position), 0) {
                    self.bounds.assume(high.value.minus(&low.value));
                }
            }
        }
    }

    /// The offsets on the path, and those that a fact holds. An operand of `&&` has ended by the time its fact applies.
    fn offsets_in_force(&self) -> impl Iterator<Item = &Link<'t>> {
        let facts = self.bounds.facts.iter().rev().take(REACH).filter_map(|fact| match fact {
            Fact::NonNegative(form) => Some(form),
            Fact::Zero(_) => None,
        });
        let in_facts = facts.flat_map(Affine::vars).filter_map(|var| self.lookups.links.get(&var));
        let mut seen = BTreeSet::new();
        let offsets = self.lookups.offsets().chain(in_facts.filter(|link| link.relation == Relation::Offset));
        offsets.filter(move |link| seen.insert(link.var))
    }

    /// The index as `scale × entry + rest`, where `entry` is a variable that is linked to the row that holds it.
    pub(super) fn in_terms_of_an_entry(&mut self, index: &Affine<'t>) -> Option<Affine<'t>> {
        self.offsets_in_force().next()?;
        let candidates = self.lookups.path.iter().rev().filter_map(|seen| match seen {
            Seen::Candidate(form) if form.vars().all(|var| index.coefficient(var).is_some()) => Some(form.clone()),
            _ => None,
        });
        let mut candidates: Vec<_> = candidates.take(REACH).collect();
        candidates.extend(index.vars().map(|var| self.bounds.form_of(var)));
        self.entry(index).or_else(|| {
            candidates.iter().find_map(|candidate| {
                let (leader, _) = candidate.terms.iter().find(|(_, c)| c.as_literal() == Some(1))?;
                let scale = index.coefficient(*leader)?;
                let rest = index.minus(&candidate.scaled(scale));
                candidate.vars().all(|var| rest.coefficient(var).is_none()).then_some(())?;
                Some(self.entry(candidate)?.scaled(scale).plus(&rest))
            })
        })
    }

    /// A variable equal to `form`, where that lies between two offsets: in one of the rows between their positions.
    fn entry(&mut self, form: &Affine<'t>) -> Option<Affine<'t>> {
        let known = self.lookups.path.iter().rev().take(4 * REACH).find_map(|seen| match seen {
            Seen::Entry(known, var) if known.same(form) => Some(*var),
            _ => None,
        });
        if let Some(var) = known {
            return Some(self.bounds.form_of(var));
        }
        let offsets: Vec<_> = self.offsets_in_force().collect();
        let starts = offsets.iter().copied().filter(|start| self.bounds.never_below(&form.minus(&start.value), 0));
        let ends: Vec<_> = offsets.iter().filter(|end| self.bounds.never_below(&end.value.minus(form), 1)).collect();
        let spans = starts.flat_map(|start| {
            let ends = ends.iter().filter(|end| end.view == start.view);
            ends.map(|end| (start.clone(), self.bounds.range(&end.position.minus(&start.position)).high))
                .collect::<Vec<_>>()
        });
        let (start, rows) = spans.reduce(|best, other| if best.1.le(other.1) { best } else { other })?;
        let mut row = start.position;
        if rows.at_least(2) {
            row = row.plus(&self.bounds.new_var(Interval { low: self.trace.constant(0), high: rows - 1 }));
        }
        let link = self.link(start.view, Relation::RowOfEntry, self.bounds.range(form), row);
        self.lookups.path.push(Seen::Entry(form.clone(), link.var));
        Some(link.value)
    }
}
