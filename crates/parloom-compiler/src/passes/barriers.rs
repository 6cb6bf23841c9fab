//! Places a barrier wherever a team's lanes may touch a view that they wrote, or write one that they read, since the
//! last barrier. Team-level control flow is the same in every lane, so all of them reach it.

use std::collections::HashSet;

use crate::ir::{Block, Exchange, Op, Region, RegionKind, Stmt, ViewId};

/// A view, or `None` for all the atomic ones, which may alias each other.
type Memory = Option<ViewId>;

#[derive(Clone, Default)]
struct Effects {
    reads: HashSet<Memory>,
    writes: HashSet<Memory>,
}

/// `body` is a team's, or that of a region whose iterations several lanes run together.
pub(crate) fn insert_barriers(body: &mut Block, repeats: bool) {
    let mut pending = Effects::default();
    // Ownership keeps iterations apart, unless they hold one token in turn.
    if repeats && body.contains(|statement| matches!(statement, Stmt::Let(_, Op::Token { .. }))) {
        body.statements.iter().for_each(|statement| pending.add(&Effects::of(statement)));
    }
    place(body, &mut pending);
}

/// Whether the region's own code ends with a barrier, to share its results or its failure.
fn ends_with_barrier(region: &Region) -> bool {
    match region.kind {
        RegionKind::Reduce(_) => true,
        RegionKind::Single => !region.results.is_empty() || region.can_fail(),
        RegionKind::ForEach | RegionKind::Scan(..) => region.can_fail(),
    }
}

fn place(block: &mut Block, pending: &mut Effects) {
    for mut statement in std::mem::take(&mut block.statements) {
        let effects = Effects::of(&statement);
        if matches!(statement, Stmt::Region(_)) || statement.blocks().is_empty() {
            if pending.conflicts_with(&effects) {
                block.statements.push(Stmt::Barrier);
                *pending = Effects::default();
            }
        } else {
            // A trip of a loop follows whatever the previous one did.
            if matches!(statement, Stmt::For { .. } | Stmt::Loop(_)) {
                pending.add(&effects);
            }
            statement.blocks_mut().into_iter().for_each(|inner| place(inner, &mut pending.clone()));
        }
        match &statement {
            Stmt::Region(region) if ends_with_barrier(region) => *pending = Effects::default(),
            _ => pending.add(&effects),
        }
        block.statements.push(statement);
    }
}

impl Effects {
    fn of(statement: &Stmt) -> Self {
        let mut effects = Self::default();
        statement.walk(&mut |inner| {
            match inner {
                Stmt::Let(_, Op::Load(access)) => effects.reads.insert(Some(access.view)),
                Stmt::Store(access, _) => effects.writes.insert(Some(access.view)),
                Stmt::Scratch(view, _) => effects.writes.insert(Some(*view)),
                // The view itself counts too, because scratch is zeroed by plain stores.
                Stmt::Atomic { access, .. } | Stmt::Exchange(Exchange { access, .. }) => {
                    effects.writes.insert(Some(access.view)) | effects.writes.insert(None)
                }
                _ => false,
            };
        });
        effects
    }

    fn add(&mut self, other: &Self) {
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
    }

    fn conflicts_with(&self, next: &Self) -> bool {
        !(self.writes.is_disjoint(&next.reads)
            && self.writes.is_disjoint(&next.writes)
            && self.reads.is_disjoint(&next.writes))
    }
}
