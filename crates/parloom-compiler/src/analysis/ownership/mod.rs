//! Ownership: no element that one iteration writes is touched by another.
//!
//! For each pair of accesses, equating their indices gives linear equations in bounded integers. Propagating the
//! bounds either empties one, so that the two never meet, or shows that they meet only within one iteration.

mod parity;
mod system;
mod touch;

pub(super) use touch::{Iterations, Touch};

use super::affine::Affine;
use super::lookups::{Link, Relation};
use crate::ir::Kernel;
use crate::refusal::{Doubt, Refusal};
use system::System;

pub(super) fn check(touches: &[Touch<'_>], launch: Iterations, kernel: &Kernel) -> Result<(), Refusal> {
    let mut distinct: Vec<&Touch> = Vec::new();
    for touch in touches {
        match distinct.iter_mut().find(|other| other.same_elements(touch)) {
            Some(known) if touch.writes && !known.writes => *known = touch,
            Some(_) => {}
            None => distinct.push(touch),
        }
    }
    for write in distinct.iter().filter(|touch| touch.writes) {
        let scratch = kernel.tables.views[write.view.0].kind.is_scratch();
        for other in distinct.iter().filter(|other| other.view == write.view) {
            // Barriers order one region of a team against the next.
            let regions = write.regions.iter().zip(&other.regions).take_while(|(a, b)| a == b).map(|(a, _)| *a);
            let mut concurrent = std::iter::once(launch).chain(regions).enumerate().skip(usize::from(scratch));
            if concurrent.any(|(depth, among)| !write.shares_token_with(other, depth) && may_race(write, other, among))
            {
                let argument = (!scratch).then_some(write.view.0);
                let doubt = if write.opaque || other.opaque { Doubt::OpaqueIndex } else { Doubt::Overlap };
                return Err(Refusal::Race { argument, write: write.location, other: other.location, doubt });
            }
        }
    }
    Ok(())
}

fn may_race<'t>(a: &Touch<'t>, b: &Touch<'t>, among: Iterations) -> bool {
    // The common case, which needs no inequality: each index of the iteration is an index of both accesses.
    let is_an_index = |var| {
        let alone = |index: &Affine| {
            let mut varying = index.terms.iter().filter(|(other, _)| *other >= among.first);
            matches!((varying.next(), varying.next()), (Some((only, c)), None) if *only == var && c.as_literal().is_some())
        };
        a.indices.iter().zip(&b.indices).any(|(a, b)| a.same(b) && alone(a))
    };
    if among.vars().all(is_an_index) {
        return false;
    }

    let mut system = System::new(a, b, among);
    let by_rows = a.by_rows.iter().zip(&b.by_rows).filter_map(|(a, b)| a.as_ref().zip(b.as_ref()));
    let shared = a.equations.iter().filter(|equation| b.equations.iter().any(|other| other.same(equation)));
    for (first, second) in a.indices.iter().zip(&b.indices).chain(by_rows).chain(shared.map(|same| (same, same))) {
        system.equate(first, second);
    }
    let pairs = a.links.iter().flat_map(|u| b.links.iter().filter(|v| u.pairs_with(v)).map(move |v| (u, v)));
    let mut unused: Vec<_> = pairs.collect();
    while system.leaves_room_for_a_race() {
        let before = unused.len();
        unused.retain(|(u, v)| !follow(&mut system, u, v));
        if unused.len() == before {
            return !parity::contradicts(&system);
        }
    }
    false
}

/// Adds what two lookups in one array imply, and tells whether they implied anything yet.
fn follow<'t>(system: &mut System<'_, 't>, u: &Link<'t>, v: &Link<'t>) -> bool {
    let (values, positions) = ((&u.value, &v.value), (&u.position, &v.position));
    let forwards = (u.relation != Relation::RowOfEntry).then_some([positions, values]);
    let backwards = (u.relation != Relation::Offset).then_some([values, positions]);
    let mut rules = forwards.into_iter().chain(backwards);
    let conclusion = rules.find(|[premise, _]| system.implies_equal(premise.0, premise.1)).map(|[_, then]| then);
    conclusion.inspect(|(first, second)| system.equate(first, second)).is_some()
}
