//! The last resort: a system's equations modulo 2, which elimination solves exactly.
//!
//! It sees that `(j + 1) % m` has the other colour than `j` where `m` is even, which no range can show.

use std::collections::{BTreeMap, BTreeSet};

use super::system::{System, Unknown};
use crate::analysis::affine::{Affine, Var};
use crate::analysis::trace::Num;

/// A term of a sum that is even. The constant sorts first, so that it is a row's last term only when it is alone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    One,
    First(Var),
    Second(Var),
}

type Row = BTreeSet<Term>;

fn is_odd(number: Num<'_>) -> bool {
    !number.is_multiple_of(number.constant(2))
}

pub(super) fn contradicts<'t>(system: &System<'_, 't>) -> bool {
    let second = |var| if var < system.among.first { Term::First(var) } else { Term::Second(var) };
    let row_of = |terms: &mut dyn Iterator<Item = (Unknown, Num<'t>)>, constant| {
        let terms = terms.filter(|(_, coefficient)| is_odd(*coefficient)).flat_map(|(unknown, _)| match unknown {
            Unknown::First(var) => vec![Term::First(var)],
            Unknown::Second(var) => vec![second(var)],
            Unknown::Difference(a, b) => vec![Term::First(a), second(b)],
        });
        terms.chain(is_odd(constant).then_some(Term::One)).fold(Row::new(), |row, term| &row ^ &Row::from([term]))
    };
    let one_sided = |form: &Affine<'t>, side: fn(Var) -> Unknown| {
        row_of(&mut form.terms.iter().map(|(var, coefficient)| (side(*var), *coefficient)), form.constant)
    };
    let pinned = system.ranges.iter().filter(|(_, range)| range.high.le(range.low));
    let rows = (system.equations.iter().map(|equation| row_of(&mut equation.terms.iter().copied(), equation.constant)))
        .chain(system.first.equations.iter().map(|form| one_sided(form, Unknown::First)))
        .chain(system.second.equations.iter().map(|form| one_sided(form, Unknown::Second)))
        .chain(pinned.map(|(unknown, range)| row_of(&mut [(*unknown, range.low.constant(1))].into_iter(), range.low)));

    let mut pivots = BTreeMap::<Term, Row>::new();
    for mut row in rows {
        while let Some(pivot) = row.last().and_then(|last| pivots.get(last)) {
            row = &row ^ pivot;
        }
        pivots.extend(row.last().copied().map(|last| (last, row)));
    }
    pivots.contains_key(&Term::One)
}
