//! The equations that hold if two accesses, each in an iteration of its own, touch one element.

use std::collections::BTreeMap;

use super::{Iterations, Touch};
use crate::analysis::affine::{Affine, Interval, Var};
use crate::analysis::trace::Num;

/// A variable as the first access sees it, one as the second does, or the former less the latter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unknown {
    First(Var),
    Second(Var),
    Difference(Var, Var),
}

/// `constant + Σ coefficient × unknown = 0`, with no coefficient zero.
pub(super) struct Equation<'t> {
    pub terms: Vec<(Unknown, Num<'t>)>,
    pub constant: Num<'t>,
}

pub(super) struct System<'a, 't> {
    pub first: &'a Touch<'t>,
    pub second: &'a Touch<'t>,
    pub among: Iterations,
    pub equations: Vec<Equation<'t>>,
    pub ranges: BTreeMap<Unknown, Interval<'t>>,
}

impl<'a, 't> System<'a, 't> {
    pub fn new(first: &'a Touch<'t>, second: &'a Touch<'t>, among: Iterations) -> Self {
        let mut this = Self { first, second, among, equations: Vec::new(), ranges: BTreeMap::new() };
        among.vars().for_each(|var| this.introduce(Unknown::Difference(var, var)));
        this
    }

    fn introduce(&mut self, unknown: Unknown) {
        let range = self.range_of(unknown);
        self.ranges.insert(unknown, range);
    }

    fn range_of(&self, unknown: Unknown) -> Interval<'t> {
        self.ranges.get(&unknown).copied().unwrap_or_else(|| match unknown {
            Unknown::First(var) => self.first.ranges[&var],
            Unknown::Second(var) => self.second.ranges[&var],
            Unknown::Difference(first, second) => {
                let (first, second) = (self.first.ranges[&first], self.second.ranges[&second]);
                Interval { low: first.low - second.high, high: first.high - second.low }
            }
        })
    }

    pub fn equate(&mut self, first: &Affine<'t>, second: &Affine<'t>) {
        let equation = self.between(first, second);
        equation.terms.iter().for_each(|(unknown, _)| self.introduce(*unknown));
        self.equations.push(equation);
    }

    /// Whether the ranges so far leave the two forms no way to differ.
    pub fn implies_equal(&self, first: &Affine<'t>, second: &Affine<'t>) -> bool {
        let Equation { terms, constant } = self.between(first, second);
        sum(constant, terms.iter().map(|(unknown, weight)| self.range_of(*unknown).scaled(*weight))).within((0, 0))
    }

    /// Narrows the ranges. Gives `false` where the equations have no solution, or only within one iteration.
    pub fn leaves_room_for_a_race(&mut self) -> bool {
        if self.equations.iter().any(Equation::fails_gcd_test) {
            return false;
        }
        // Each round settles at least one more digit of a mixed-radix index.
        (0..=self.ranges.len()).all(|_| {
            self.equations.iter().all(|equation| equation.narrow(&mut self.ranges))
                && !self.among.vars().all(|var| self.ranges[&Unknown::Difference(var, var)].within((0, 0)))
        })
    }

    /// `first = second`. Terms with equal coefficients become one difference where they are of one variable, or of two
    /// lookups in one array. A variable before the iterations' own has one value on both sides.
    fn between(&self, first: &Affine<'t>, second: &Affine<'t>) -> Equation<'t> {
        let (mut terms, mut unpaired) = (Vec::new(), second.terms.clone());
        for &(var, coefficient) in &first.terms {
            let is_itself = |&(other, weight): &(Var, Num<'t>)| other == var && weight.equal(coefficient);
            let is_akin = |&(other, weight): &(Var, Num<'t>)| {
                first.coefficient(other).is_none() && self.are_akin(var, other) && weight.equal(coefficient)
            };
            let partner = unpaired.iter().position(is_itself).or_else(|| unpaired.iter().position(is_akin));
            match partner.map(|at| unpaired.remove(at).0) {
                None => terms.push((Unknown::First(var), coefficient)),
                Some(other) if other == var && var < self.among.first => {}
                Some(other) => terms.push((Unknown::Difference(var, other), coefficient)),
            }
        }
        terms.extend(unpaired.into_iter().map(|(var, coefficient)| (Unknown::Second(var), -coefficient)));
        terms.retain(|(_, coefficient)| coefficient.abs().at_least(1));
        Equation { terms, constant: first.constant - second.constant }
    }

    fn are_akin(&self, first: Var, second: Var) -> bool {
        let link_of = |touch: &'a Touch<'t>, var| touch.links.iter().find(|link| link.var == var);
        link_of(self.first, first).zip(link_of(self.second, second)).is_some_and(|(u, v)| u.pairs_with(v))
    }
}

fn sum<'t>(constant: Num<'t>, terms: impl Iterator<Item = Interval<'t>>) -> Interval<'t> {
    let start = Interval { low: constant, high: constant };
    terms.fold(start, |sum, term| Interval { low: sum.low + term.low, high: sum.high + term.high })
}

impl<'t> Equation<'t> {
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
            let rest = sum(self.constant, others.map(|(other, weight)| ranges[other].scaled(*weight)));
            let multiple = if coefficient.at_least(1) { Interval { low: -rest.high, high: -rest.low } } else { rest };
            let (size, old) = (coefficient.abs(), ranges[&unknown]);
            let (low, high) = (old.low.max(multiple.low.div_ceil(size)), old.high.min(multiple.high.div_floor(size)));
            ranges.insert(unknown, Interval { low, high });
            low.le(high)
        })
    }
}
