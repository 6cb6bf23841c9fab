//! Bounds on affine forms, from the ranges of their variables and the facts that hold at a point.

use super::affine::{Affine, Interval, Var};
use super::trace::Num;

/// How many facts one query may try. It keeps the analysis linear in the size of the kernel.
const FUEL: u32 = 24;

#[derive(Clone)]
pub(super) enum Fact<'t> {
    NonNegative(Affine<'t>),
    /// The form is zero. It comes from a test with `==`, or ties a quotient and a remainder to their dividend.
    Zero(Affine<'t>),
}

#[derive(Default)]
pub(super) struct Bounds<'t> {
    vars: Vec<Interval<'t>>,
    /// What holds on the path to the statement in hand.
    pub facts: Vec<Fact<'t>>,
}

impl<'t> Bounds<'t> {
    /// The variable that the next call of `new_var` makes.
    pub fn next_var(&self) -> Var {
        Var(self.vars.len())
    }

    pub fn new_var(&mut self, range: Interval<'t>) -> Affine<'t> {
        let var = self.next_var();
        self.vars.push(range);
        self.form_of(var)
    }

    pub fn form_of(&self, var: Var) -> Affine<'t> {
        let any = self.vars[var.0].low;
        Affine { terms: vec![(var, any.constant(1))], constant: any.constant(0) }
    }

    pub fn assume(&mut self, non_negative: Affine<'t>) {
        if non_negative.as_fixed().is_none() {
            self.facts.push(Fact::NonNegative(non_negative));
        }
    }

    pub fn range(&self, form: &Affine<'t>) -> Interval<'t> {
        Interval { low: -self.highest(&form.negated(), &mut { FUEL }), high: self.highest(form, &mut { FUEL }) }
    }

    pub fn never_above(&self, form: &Affine<'t>, limit: i128) -> bool {
        self.highest(form, &mut 0).at_most(limit) || self.highest(form, &mut { FUEL }).at_most(limit)
    }

    pub fn never_below(&self, form: &Affine<'t>, limit: i128) -> bool {
        self.never_above(&form.negated(), -limit)
    }

    pub fn always_within(&self, form: &Affine<'t>, (least, most): (i128, i128)) -> bool {
        self.never_below(form, least) && self.never_above(form, most)
    }

    /// An upper bound, found by removing the latest variable: by its range, or by adding a fact that cancels it.
    fn highest(&self, form: &Affine<'t>, fuel: &mut u32) -> Num<'t> {
        let Some(((var, coefficient), rest)) = form.split_last() else { return form.constant };
        let mut range = self.vars[var.0];
        let mut through_facts: Option<Num<'t>> = None;
        for fact in self.facts.iter().rev() {
            if *fuel == 0 {
                break;
            }
            let Fact::NonNegative(fact) = fact else { continue };
            let Some(&(_, weight)) = fact.terms.last().filter(|(last, _)| *last == var) else { continue };
            let opposed = if coefficient.at_least(0) { weight.at_most(-1) } else { weight.at_least(1) };
            if !opposed {
                continue;
            }
            *fuel -= 1;
            let (size, others) = (weight.abs(), fact.split_last().expect("it has a last term").1);
            if let Some(fixed) = others.as_fixed() {
                if weight.at_least(1) {
                    range.low = range.low.max((-fixed).div_ceil(size));
                } else {
                    range.high = range.high.min(fixed.div_floor(size));
                }
            } else if coefficient.is_multiple_of(size) && coefficient.abs().at_most(1 << 40) {
                let bound = self.highest(&rest.plus(&others.scaled(coefficient.abs().div_floor(size))), fuel);
                through_facts = Some(through_facts.map_or(bound, |best| best.min(bound)));
            }
        }
        let through_range = self.highest(&rest, fuel) + range.scaled(coefficient).high;
        through_facts.map_or(through_range, |best| best.min(through_range))
    }
}
