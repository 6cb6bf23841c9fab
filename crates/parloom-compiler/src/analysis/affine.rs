//! Affine forms over exact integers.

use super::trace::Num;

/// An integer that varies within a launch. Later ones may be bounded in terms of earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Var(pub usize);

/// `constant + Σ coefficient × var`, with the terms in order of their variables.
#[derive(Clone)]
pub(super) struct Affine<'t> {
    pub terms: Vec<(Var, Num<'t>)>,
    pub constant: Num<'t>,
}

#[derive(Clone, Copy)]
pub(super) struct Interval<'t> {
    pub low: Num<'t>,
    pub high: Num<'t>,
}

impl<'t> From<Num<'t>> for Affine<'t> {
    fn from(constant: Num<'t>) -> Self {
        Self { terms: Vec::new(), constant }
    }
}

impl<'t> Affine<'t> {
    /// The value, where it is the same throughout the launch.
    pub fn as_fixed(&self) -> Option<Num<'t>> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn coefficient(&self, var: Var) -> Option<Num<'t>> {
        self.terms.iter().find(|(other, _)| *other == var).map(|(_, coefficient)| *coefficient)
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.terms.iter().map(|(var, _)| *var)
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.merge(other, |a, b| a + b)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.merge(other, |a, b| a - b)
    }

    pub fn offset(&self, by: i128) -> Self {
        Self { terms: self.terms.clone(), constant: self.constant + by }
    }

    pub fn scaled(&self, factor: Num<'t>) -> Self {
        let terms = self.terms.iter().map(|&(var, coefficient)| (var, coefficient * factor));
        Self { terms: terms.filter(|(_, c)| c.as_literal() != Some(0)).collect(), constant: self.constant * factor }
    }

    pub fn negated(&self) -> Self {
        self.scaled(self.constant.constant(-1))
    }

    /// The term of the latest variable, and the rest.
    pub fn split_last(&self) -> Option<((Var, Num<'t>), Self)> {
        let (last, rest) = self.terms.split_last()?;
        Some((*last, Self { terms: rest.to_vec(), constant: self.constant }))
    }

    /// Whether the two are equal in every launch, as far as their history shows.
    pub fn same(&self, other: &Self) -> bool {
        self.constant.same(other.constant)
            && self.terms.len() == other.terms.len()
            && self.terms.iter().zip(&other.terms).all(|(a, b)| a.0 == b.0 && a.1.same(b.1))
    }

    fn merge(&self, other: &Self, combine: impl Fn(Num<'t>, Num<'t>) -> Num<'t>) -> Self {
        let zero = self.constant.constant(0);
        let mut vars: Vec<_> = self.vars().chain(other.vars()).collect();
        vars.sort_unstable();
        vars.dedup();
        let term = |var| (var, combine(self.coefficient(var).unwrap_or(zero), other.coefficient(var).unwrap_or(zero)));
        let terms = vars.into_iter().map(term).filter(|(_, c)| c.as_literal() != Some(0)).collect();
        Self { terms, constant: combine(self.constant, other.constant) }
    }
}

impl<'t> Interval<'t> {
    pub fn scaled(self, factor: Num<'t>) -> Self {
        let (a, b) = (self.low * factor, self.high * factor);
        match factor.as_literal() {
            Some(0..) => Self { low: a, high: b },
            Some(_) => Self { low: b, high: a },
            None => Self { low: a.min(b), high: a.max(b) },
        }
    }

    pub fn times(self, other: Self) -> Self {
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| a.saturating_mul(b)));
        let [[a, b], [c, d]] = corners;
        Self { low: a.min(b).min(c.min(d)), high: a.max(b).max(c.max(d)) }
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn within(self, (least, most): (i128, i128)) -> bool {
        self.low.at_least(least) && self.high.at_most(most)
    }
}
