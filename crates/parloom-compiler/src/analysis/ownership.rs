//! Ownership: no element that one iteration writes is touched by another.
//!
//! For each pair of accesses, equating their indices gives linear equations in bounded integers. Propagating the
//! bounds either empties one, so that the two never meet, or shows that they meet only within one iteration.

use std::collections::BTreeMap;

use super::affine::{Affine, Interval, Var};
use super::trace::Num;
use crate::ir::{InputId, Kernel, ViewId, ViewKind};
use crate::refusal::{Location, Refusal};

/// The variables that count a set of parallel iterations. Those before `first` are the same for all of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Iterations {
    pub first: Var,
    pub rank: usize,
}

impl Iterations {
    pub fn vars(&self) -> impl Iterator<Item = Var> + use<> {
        (self.first.0..self.first.0 + self.rank).map(Var)
    }
}

/// An access to an array that the kernel writes.
pub(super) struct Touch<'t> {
    pub view: ViewId,
    pub location: Location,
    pub writes: bool,
    pub indices: Vec<Affine<'t>>,
    /// By axis, the pool whose token is the index.
    pub tokens: Vec<Option<InputId>>,
    /// Forms that are zero at the access.
    pub equations: Vec<Affine<'t>>,
    /// The range of each variable at the access.
    pub ranges: BTreeMap<Var, Interval<'t>>,
    pub region: Option<Iterations>,
}

pub(super) fn check(touches: &[Touch<'_>], kernel: &Kernel) -> Result<(), Refusal> {
    let launch = Iterations { first: Var(0), rank: kernel.axes.len() };
    let mut distinct: Vec<(&Touch, bool)> = Vec::new();
    for touch in touches {
        match distinct.iter_mut().find(|(other, _)| other.same_elements(touch)) {
            Some(known) if touch.writes && !known.1 => *known = (touch, true),
            Some(_) => {}
            None => distinct.push((touch, touch.writes)),
        }
    }
    for (write, _) in distinct.iter().filter(|(_, writes)| *writes) {
        let scratch = kernel.tables.views[write.view.0].kind == ViewKind::Scratch;
        for (other, _) in distinct.iter().filter(|(other, _)| other.view == write.view) {
            // Barriers order one region of a team against the next.
            let region = write.region.filter(|_| write.region == other.region);
            let concurrent = region.into_iter().chain((!scratch).then_some(launch));
            if !write.shares_token_with(other) && concurrent.into_iter().any(|among| may_race(write, other, among)) {
                let argument = (!scratch).then_some(write.view.0);
                return Err(Refusal::Race { argument, write: write.location, other: other.location });
            }
        }
    }
    Ok(())
}

impl Touch<'_> {
    fn same_elements(&self, other: &Self) -> bool {
        let same_forms = |a: &[Affine], b: &[Affine]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same(b));
        (self.view, self.region, &self.tokens) == (other.view, other.region, &other.tokens)
            && same_forms(&self.indices, &other.indices)
            && same_forms(&self.equations, &other.equations)
            && self.ranges.values().zip(other.ranges.values()).all(|(a, b)| a.low.same(b.low) && a.high.same(b.high))
    }

    /// Iterations that run at once hold different tokens.
    fn shares_token_with(&self, other: &Self) -> bool {
        self.tokens.iter().zip(&other.tokens).any(|(a, b)| a.is_some() && a == b)
    }
}

/// A variable as the first access sees it, as the second does, or the first less the second.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unknown {
    First(Var),
    Second(Var),
    Difference(Var),
}

/// `constant + Σ coefficient × unknown = 0`, with no coefficient zero.
struct Equation<'t> {
    terms: Vec<(Unknown, Num<'t>)>,
    constant: Num<'t>,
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

    let shared = a.equations.iter().filter(|equation| b.equations.iter().any(|other| other.same(equation)));
    let pairs = a.indices.iter().zip(&b.indices).chain(shared.map(|equation| (equation, equation)));
    let equations: Vec<_> = pairs.map(|(first, second)| Equation::between(first, second, among.first)).collect();
    let unknowns = equations.iter().flat_map(|equation| equation.terms.iter().map(|(unknown, _)| *unknown));
    let mut ranges: BTreeMap<_, _> = (unknowns.chain(among.vars().map(Unknown::Difference)))
        .map(|unknown| {
            let range = match unknown {
                Unknown::First(var) => a.ranges[&var],
                Unknown::Second(var) => b.ranges[&var],
                Unknown::Difference(var) => {
                    let (first, second) = (a.ranges[&var], b.ranges[&var]);
                    Interval { low: first.low - second.high, high: first.high - second.low }
                }
            };
            (unknown, range)
        })
        .collect();
    if equations.iter().any(Equation::fails_gcd_test) {
        return false;
    }
    // Each round settles at least one more digit of a mixed-radix index.
    for _ in 0..=ranges.len() {
        if !equations.iter().all(|equation| equation.narrow(&mut ranges))
            || among.vars().all(|var| ranges[&Unknown::Difference(var)].within((0, 0)))
        {
            return false;
        }
    }
    true
}

impl<'t> Equation<'t> {
    /// `first = second`. A variable before `varying` has one value on both sides.
    fn between(first: &Affine<'t>, second: &Affine<'t>, varying: Var) -> Self {
        let mut terms = Vec::new();
        for &(var, coefficient) in &first.terms {
            if !second.coefficient(var).is_some_and(|other| other.equal(coefficient)) {
                terms.push((Unknown::First(var), coefficient));
            } else if var >= varying {
                terms.push((Unknown::Difference(var), coefficient));
            }
        }
        for &(var, coefficient) in &second.terms {
            if !first.coefficient(var).is_some_and(|other| other.equal(coefficient)) {
                terms.push((Unknown::Second(var), -coefficient));
            }
        }
        terms.retain(|(_, coefficient)| coefficient.abs().at_least(1));
        Self { terms, constant: first.constant - second.constant }
    }

    fn fails_gcd_test(&self) -> bool {
        match self.terms.iter().map(|(_, coefficient)| coefficient.abs()).reduce(Num::gcd) {
            Some(divisor) => !self.constant.is_multiple_of(divisor),
            None => !self.constant.equals(0),
        }
    }

    /// Narrows each unknown to what the others leave it. Gives `false` once one has no value left.
    fn narrow(&self, ranges: &mut BTreeMap<Unknown, Interval<'t>>) -> bool {
        self.terms.iter().all(|&(unknown, coefficient)| {
            let others = self.terms.iter().filter(|(other, _)| *other != unknown);
            let rest = others.fold(Interval { low: self.constant, high: self.constant }, |sum, (other, weight)| {
                let term = ranges[other].scaled(*weight);
                Interval { low: sum.low + term.low, high: sum.high + term.high }
            });
            let multiple = if coefficient.at_least(1) { Interval { low: -rest.high, high: -rest.low } } else { rest };
            let (size, old) = (coefficient.abs(), ranges[&unknown]);
            let (low, high) = (old.low.max(multiple.low.div_ceil(size)), old.high.min(multiple.high.div_floor(size)));
            ranges.insert(unknown, Interval { low, high });
            low.le(high)
        })
    }
}
