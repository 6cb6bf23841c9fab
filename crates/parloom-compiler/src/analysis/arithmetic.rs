//! What each operation does to the forms of integers and to what is known of `bool`s.
//!
//! A result that may wrap gets no form, and so may be anything of its type.

use super::affine::{Affine, Interval};
use super::bounds::Fact;
use super::ranges::{Ranges, Truth};
use super::trace::Num;
use crate::ir::{Binary, Compare, Math, Op, Operand, Unary, ValueId};
use crate::scalar::Scalar;

/// Larger coefficients would let sums of terms leave `i128`.
const MAX_COEFFICIENT: i128 = 1 << 40;

/// What is known of a value where its block ends.
pub(super) enum Yielded<'t> {
    Integer(Affine<'t>, Interval<'t>),
    Bool(Truth<'t>),
    Float,
}

/// The facts of both, or `None` where either is impossible.
fn both<'t>(a: Option<Vec<Fact<'t>>>, b: Option<Vec<Fact<'t>>>) -> Option<Vec<Fact<'t>>> {
    Some([a?, b?].concat())
}

/// What holds on one of two paths: the facts of one only where the other is impossible.
fn either<'t>(a: Option<Vec<Fact<'t>>>, b: Option<Vec<Fact<'t>>>) -> Option<Vec<Fact<'t>>> {
    if a.is_some() && b.is_some() { Some(Vec::new()) } else { a.or(b) }
}

impl<'t> Truth<'t> {
    fn negated(self) -> Self {
        Self { if_true: self.if_false, if_false: self.if_true }
    }

    fn and(self, other: Self) -> Self {
        Self { if_true: both(self.if_true, other.if_true), if_false: either(self.if_false, other.if_false) }
    }
}

impl<'t> Ranges<'_, 't> {
    pub(super) fn operation(&mut self, value: ValueId, op: &Op) {
        let tables = &self.kernel.tables;
        let ty = tables.values[value.0];
        if ty == Scalar::Bool {
            return self.logic(value, op);
        }
        let form = match *op {
            _ if ty.is_float() => None,
            Op::Binary(op, left, right) => self.binary(op, left, right),
            Op::Cast(operand) if !tables.type_of(operand).is_float() => Some(self.form(operand)),
            Op::Select { condition, then, otherwise } => match self.truth(condition) {
                Truth { if_false: None, .. } => Some(self.form(then)),
                Truth { if_true: None, .. } => Some(self.form(otherwise)),
                _ => self.any_of(&[then, otherwise]),
            },
            Op::Pick { ref choices, .. } => self.any_of(choices),
            Op::Math(Math::CountOnes | Math::LeadingZeros | Math::TrailingZeros, _) => {
                Some(self.between(self.trace.constant(0), self.trace.constant(64)))
            }
            Op::Token { count, holder } => {
                self.tokens.insert(Operand::Value(value), (count, holder));
                Some(self.between(self.trace.constant(0), self.trace.input(count, Scalar::U64) - 1))
            }
            _ => None,
        };
        if let Some(form) = form {
            self.define(value, form);
        }
    }

    pub(super) fn cannot_overflow(&mut self, op: Binary, left: Operand, right: Operand) -> bool {
        let limits = self.kernel.tables.type_of(left).limits();
        self.binary(op, left, right).is_some_and(|form| self.bounds.always_within(&form, limits))
    }

    fn between(&mut self, low: Num<'t>, high: Num<'t>) -> Affine<'t> {
        self.bounds.new_var(Interval { low, high })
    }

    fn any_of(&mut self, operands: &[Operand]) -> Option<Affine<'t>> {
        let forms: Vec<_> = operands.iter().map(|operand| self.form(*operand)).collect();
        let hull = forms.iter().map(|form| self.bounds.range(form)).reduce(Interval::hull)?;
        Some(self.bounds.new_var(hull))
    }

    /// The exact result, which the caller compares with the type's limits.
    fn binary(&mut self, op: Binary, left: Operand, right: Operand) -> Option<Affine<'t>> {
        let bits = self.kernel.tables.type_of(left).bits();
        let power = right.as_integer().map(|count| self.trace.constant(1 << count.rem_euclid(bits.into())));
        let (a, b) = (self.form(left), self.form(right));
        match op {
            Binary::Add => Some(a.plus(&b)),
            Binary::Sub => Some(a.minus(&b)),
            Binary::Mul => self.product(&a, &b),
            Binary::Shl => self.product(&a, &power?.into()),
            Binary::Div => self.division(&a, &b).map(|[quotient, _]| quotient),
            Binary::Shr => Some(self.divided(&a, power?)[0].clone()),
            Binary::Rem => self.division(&a, &b).map(|[_, remainder]| remainder).or_else(|| self.signed_remainder(&b)),
            Binary::Min | Binary::Max => Some(self.extreme(op, &a, &b)),
            Binary::And => self.masked(&a, &b).or_else(|| self.masked(&b, &a)),
            Binary::Or | Binary::Xor => {
                let (a, b) = (self.bounds.range(&a), self.bounds.range(&b));
                (a.low.at_least(0) && b.low.at_least(0)).then(|| self.between(self.trace.constant(0), a.high + b.high))
            }
        }
    }

    fn product(&mut self, a: &Affine<'t>, b: &Affine<'t>) -> Option<Affine<'t>> {
        for (form, factor) in [(a, b), (b, a)] {
            let Some(factor) = factor.as_fixed() else { continue };
            let small = |number: Num<'t>, limit| number.saturating_mul(factor).abs().at_most(limit);
            if small(form.constant, 1 << 80) && form.terms.iter().all(|(_, c)| small(*c, MAX_COEFFICIENT)) {
                return Some(form.scaled(factor));
            }
        }
        let range = self.bounds.range(a).times(self.bounds.range(b));
        range.within((i64::MIN.into(), u64::MAX.into())).then(|| self.bounds.new_var(range))
    }

    /// The quotient and remainder, where neither operand is negative.
    fn division(&mut self, dividend: &Affine<'t>, divisor: &Affine<'t>) -> Option<[Affine<'t>; 2]> {
        if !self.bounds.never_below(dividend, 0) || !self.bounds.never_below(divisor, 0) {
            return None;
        }
        if let Some(divisor) = divisor.as_fixed().filter(|divisor| divisor.at_least(1)) {
            return Some(self.divided(dividend, divisor));
        }
        // A division by zero abandons the iteration, so the divisor is at least one.
        let (zero, most) = (self.trace.constant(0), self.bounds.range(dividend).high);
        let (quotient, remainder) = (self.between(zero, most), self.between(zero, most));
        self.bounds.assume(divisor.minus(&remainder).offset(-1));
        Some([quotient, remainder])
    }

    /// Floor division by a positive number.
    fn divided(&mut self, dividend: &Affine<'t>, divisor: Num<'t>) -> [Affine<'t>; 2] {
        if let Some(dividend) = dividend.as_fixed() {
            let quotient = dividend.div_floor(divisor);
            return [quotient.into(), (dividend - quotient * divisor).into()];
        }
        if let Some((.., known)) = self.divisions.iter().find(|(a, b, _)| a.same(dividend) && b.same(divisor)) {
            return known.clone();
        }
        let range = self.bounds.range(dividend);
        let quotient = self.between(range.low.div_floor(divisor), range.high.div_floor(divisor));
        let remainder = self.between(self.trace.constant(0), divisor - 1);
        if divisor.at_most(MAX_COEFFICIENT) {
            let rest = dividend.minus(&quotient.scaled(divisor));
            self.bounds.facts.push(Fact::Zero(rest.minus(&remainder)));
            self.bounds.assume(rest.minus(&remainder));
            self.bounds.assume(rest);
        }
        self.divisions.push((dividend.clone(), divisor, [quotient.clone(), remainder.clone()]));
        [quotient, remainder]
    }

    fn signed_remainder(&mut self, divisor: &Affine<'t>) -> Option<Affine<'t>> {
        let most = divisor.as_fixed()?.abs() - 1;
        Some(self.between(-most, most))
    }

    fn masked(&mut self, value: &Affine<'t>, mask: &Affine<'t>) -> Option<Affine<'t>> {
        let literal = mask.as_fixed().and_then(Num::as_literal);
        if let Some(modulus) = literal.map(|mask| mask + 1).filter(|m| *m > 0 && m.count_ones() == 1) {
            return Some(self.divided(value, self.trace.constant(modulus))[1].clone());
        }
        let mask = self.bounds.range(mask);
        (value.as_fixed().is_none() && mask.low.at_least(0)).then(|| self.between(self.trace.constant(0), mask.high))
    }

    fn extreme(&mut self, op: Binary, a: &Affine<'t>, b: &Affine<'t>) -> Affine<'t> {
        let pick = |a: Num<'t>, b| if op == Binary::Min { a.min(b) } else { a.max(b) };
        if let (Some(a), Some(b)) = (a.as_fixed(), b.as_fixed()) {
            return pick(a, b).into();
        }
        let (x, y) = (self.bounds.range(a), self.bounds.range(b));
        let result = self.between(pick(x.low, y.low), pick(x.high, y.high));
        for operand in [a, b] {
            self.bounds.assume(if op == Binary::Min { operand.minus(&result) } else { result.minus(operand) });
        }
        result
    }

    pub(super) fn truth(&self, condition: Operand) -> Truth<'t> {
        let possible = |outcome| condition.as_integer().is_none_or(|value| value == outcome).then(Vec::new);
        let known = if let Operand::Value(value) = condition { self.truths.get(&value).cloned() } else { None };
        known.unwrap_or_else(|| Truth { if_true: possible(1), if_false: possible(0) })
    }

    fn logic(&mut self, value: ValueId, op: &Op) {
        let truth = match *op {
            Op::Unary(Unary::Not, operand) => self.truth(operand).negated(),
            Op::Binary(Binary::And, a, b) => self.truth(a).and(self.truth(b)),
            Op::Binary(Binary::Or, a, b) => self.truth(a).negated().and(self.truth(b).negated()).negated(),
            Op::Compare(op, a, b) if self.kernel.tables.type_of(a).is_integer() => {
                let difference = self.form(a).minus(&self.form(b));
                let truth = match op {
                    Compare::Ge => self.non_negative(&difference),
                    Compare::Lt => self.non_negative(&difference).negated(),
                    Compare::Le => self.non_negative(&difference.negated()),
                    Compare::Gt => self.non_negative(&difference.negated()).negated(),
                    Compare::Eq => self.zero(&difference),
                    Compare::Ne => self.zero(&difference).negated(),
                };
                if let (Some(decided), true) = (&mut self.decided, truth.if_true.is_none() != truth.if_false.is_none())
                {
                    decided.push((value, truth.if_false.is_none()));
                }
                truth
            }
            _ => return,
        };
        self.truths.insert(value, truth);
    }

    fn non_negative(&self, form: &Affine<'t>) -> Truth<'t> {
        let outcome = |holds: Affine<'t>| {
            let facts = holds.as_fixed().is_none().then(|| Fact::NonNegative(holds.clone()));
            (!self.bounds.never_above(&holds, -1)).then(|| facts.into_iter().collect())
        };
        Truth { if_true: outcome(form.clone()), if_false: outcome(form.negated().offset(-1)) }
    }

    fn zero(&self, form: &Affine<'t>) -> Truth<'t> {
        let mut truth = self.non_negative(form).and(self.non_negative(&form.negated()));
        // Ownership sees only ranges and equations, and no range can say that two variables are equal.
        if let (Some(facts), 2..) = (&mut truth.if_true, form.terms.len()) {
            facts.push(Fact::Zero(form.clone()));
        }
        truth
    }

    pub(super) fn yielded(&mut self, operand: Operand) -> Yielded<'t> {
        match self.kernel.tables.type_of(operand) {
            Scalar::Bool => Yielded::Bool(self.truth(operand)),
            ty if ty.is_float() => Yielded::Float,
            _ => {
                let form = self.form(operand);
                let range = self.bounds.range(&form);
                Yielded::Integer(form, range)
            }
        }
    }

    /// Defines a branch's results from the arms that can finish, each given with the facts that it added.
    pub(super) fn join(&mut self, exits: Vec<(Vec<Fact<'t>>, Vec<Yielded<'t>>)>, results: &[ValueId]) {
        if let [(facts, _)] = exits.as_slice() {
            self.bounds.facts.extend(facts.iter().cloned());
        }
        for (number, &result) in results.iter().enumerate() {
            let mut truth = Truth { if_true: None, if_false: None };
            let mut integers = Vec::new();
            for (facts, yields) in &exits {
                match &yields[number] {
                    Yielded::Integer(form, range) => integers.push((form, *range)),
                    Yielded::Bool(arm) => {
                        truth.if_true = either(truth.if_true, both(Some(facts.clone()), arm.if_true.clone()));
                        truth.if_false = either(truth.if_false, both(Some(facts.clone()), arm.if_false.clone()));
                    }
                    Yielded::Float => {}
                }
            }
            let form = match integers.as_slice() {
                [(only, _)] => (*only).clone(),
                [(_, a), (_, b)] => self.bounds.new_var(a.hull(*b)),
                _ => {
                    self.truths.insert(result, truth);
                    continue;
                }
            };
            self.define(result, form);
        }
    }
}
