//! Patterns: testing one against a place, and binding its names.

use super::alias::Step;
use super::place::Place;
use super::{Lowered, Lowering, Stop, Value};
use crate::ir::{Binary, Compare, End, Operand};
use crate::scalar::{Constant, Scalar};
use crate::syntax::{Arm, Binding, Bound, Constructor, Member, Pattern, Variant};

/// The patterns directly inside another, each with its part of the place.
type Parts = Vec<(&'static Pattern, Place)>;

impl Lowering<'_> {
    pub(super) fn match_arms(&mut self, scrutinee: &Place, arms: &'static [Arm]) -> Lowered {
        let cases = arms.iter().flat_map(|arm| arm.alternatives.iter().map(move |pattern| (pattern, arm)));
        self.first_match(scrutinee, &cases.collect::<Vec<_>>())
    }

    fn first_match(&mut self, scrutinee: &Place, cases: &[(&'static Pattern, &'static Arm)]) -> Lowered {
        let [(pattern, arm), later @ ..] = cases else { return Err(Stop::Diverged(End::Unreachable)) };
        let Some(mut matched) = self.test(pattern, scrutinee)? else { return self.first_match(scrutinee, later) };
        // Names are bound once where that is safe, so that what a guard tests is the very value that the arm uses.
        let binds_late = scrutinee.clone().followed().holds_mutable_reference();
        if !binds_late {
            self.bind(pattern, scrutinee.clone())?;
        }
        let with_names = |this: &mut Self, expr| {
            if binds_late {
                this.bind(pattern, scrutinee.clone())?;
            }
            this.expr(expr)
        };
        // rustc has shown that some arm matches.
        if later.is_empty() && arm.guard.is_none() {
            return with_names(self, &arm.body);
        }
        if let Some(guard) = &arm.guard {
            matched = self.and_then(matched, |this| with_names(this, guard))?;
        }
        self.branch(matched, |this| with_names(this, &arm.body), |this| this.first_match(scrutinee, later))
    }

    fn and_then(&mut self, first: Operand, second: impl FnOnce(&mut Self) -> Lowered) -> Lowered<Operand> {
        let both = self.branch(first, second, |_| Ok(Value::Scalar(Operand::bool(false))))?;
        Ok(self.data(&both)?[0])
    }

    pub(super) fn bind(&mut self, pattern: &'static Pattern, place: Place) -> Lowered<()> {
        self.bind_in_mode(pattern, place, false)
    }

    /// Once a pattern has looked through a `&mut`, its names bind by reference.
    fn bind_in_mode(&mut self, pattern: &'static Pattern, place: Place, by_reference: bool) -> Lowered<()> {
        let by_reference = match *pattern {
            Pattern::Bind { variable, mode } => {
                let value = if mode == Binding::RefMut || (by_reference && mode == Binding::Plain) {
                    self.forbid_nested_reference(&place)?;
                    self.borrow_mut(place)?
                } else {
                    self.read(place)?
                };
                let bound = if mode == Binding::Mutable { self.new_variable(&value) } else { Place::Value(value) };
                self.frames[self.frame].variables.insert(variable, bound);
                return Ok(());
            }
            Pattern::Both(_) => by_reference,
            Pattern::Deref(_) => false,
            _ => by_reference || place.is_mutable_reference(),
        };
        let parts = self.parts(pattern, &place)?.ok_or(Stop::Diverged(End::Unreachable))?;
        parts.into_iter().try_for_each(|(part, place)| self.bind_in_mode(part, place, by_reference))
    }

    /// Whether `place` matches. Gives `None` where it lacks the parts that the pattern names.
    fn test(&mut self, pattern: &'static Pattern, place: &Place) -> Lowered<Option<Operand>> {
        let mut tests = Vec::new();
        match *pattern {
            Pattern::Equal(bound) => {
                let value = self.read(place.clone()).and_then(|value| self.dereferenced(value))?;
                let constant = self.bound(bound, &value)?;
                tests.push(self.equal(&value, &constant)?);
            }
            Pattern::Range { start, end, inclusive } => {
                let value = self.read(place.clone().followed())?;
                let upper = if inclusive { Compare::Le } else { Compare::Lt };
                for (op, bound) in [(Compare::Ge, start), (upper, end)] {
                    let Some(bound) = bound else { continue };
                    let operands = self.data(&Value::Array(vec![value.clone(), self.bound(bound, &value)?]))?;
                    tests.push(self.compare(op, operands[0], operands[1]));
                }
            }
            Pattern::Or(alternatives) => {
                let each = alternatives.iter().map(|pattern| self.test(pattern, place)).collect::<Lowered<Vec<_>>>()?;
                let Some(any) = each.into_iter().flatten().reduce(|a, b| self.binary(Binary::Or, a, b)) else {
                    return Ok(None);
                };
                tests.push(any);
            }
            Pattern::Record { variant, .. } => {
                if let Some(word) = self.tag_of(variant) {
                    let tag = place.clone().followed().field(self, Member::Tag);
                    let tag = self.read(tag.unwrap_or(Place::Undefined)).and_then(|tag| self.data(&tag))?[0];
                    tests.push(self.is_variant(tag, word));
                }
            }
            Pattern::Wild | Pattern::Bind { .. } | Pattern::Both(_) | Pattern::Deref(_) | Pattern::Array { .. } => {}
        }
        let Some(parts) = self.parts(pattern, place)? else { return Ok(None) };
        for (part, place) in parts {
            let Some(matches) = self.test_after(&tests, part, &place)? else { return Ok(None) };
            tests.push(matches);
        }
        Ok(Some(self.all(tests)))
    }

    /// As `test`, but reads through a `&mut` only where the `earlier` tests show that there is one.
    fn test_after(
        &mut self,
        earlier: &[Operand],
        pattern: &'static Pattern,
        place: &Place,
    ) -> Lowered<Option<Operand>> {
        if matches!(pattern, Pattern::Wild | Pattern::Bind { .. }) || !place.holds_mutable_reference() {
            return self.test(pattern, place);
        }
        let (earlier, mut has_parts) = (self.all(earlier.to_vec()), true);
        let matches = self.and_then(earlier, |this| {
            let matches = this.test(pattern, place)?;
            has_parts = matches.is_some();
            Ok(Value::Scalar(matches.unwrap_or(Operand::bool(false))))
        })?;
        Ok(has_parts.then_some(matches))
    }

    fn bound(&self, bound: Bound, matched: &Value) -> Lowered {
        let constant = match (bound, matched.as_scalar().map(|matched| self.tables.type_of(matched))) {
            (Bound::Constant(slot), _) => return self.slot_value(slot),
            (Bound::Integer(value), Some(ty)) => Constant::integer(ty, value),
            (Bound::Float(single, _), Some(Scalar::F32)) => Constant::float(Scalar::F32, single.into()),
            (Bound::Float(_, double), Some(ty)) => Constant::float(ty, double),
            (_, None) => return self.untranslatable(),
        };
        Ok(Value::Scalar(Operand::Constant(constant)))
    }

    fn tag_of(&self, variant: Variant) -> Option<u64> {
        match variant {
            Variant::Only => None,
            Variant::None => Some(0),
            Variant::Some => Some(1),
            Variant::Constructor(slot) => match self.constructor(slot) {
                Constructor::Struct => None,
                Constructor::Variant(_, word) => Some(word),
            },
        }
    }

    fn parts(&mut self, pattern: &'static Pattern, place: &Place) -> Lowered<Option<Parts>> {
        let whole = place.clone().followed();
        Ok(Some(match *pattern {
            Pattern::Both(both) => both.iter().map(|part| (part, place.clone())).collect(),
            Pattern::Deref(part) => vec![(part, whole)],
            Pattern::Record { fields: [], .. } => Vec::new(),
            Pattern::Record { variant, fields } => {
                // The only variant of an enum is the first, and so has the tag 0.
                let word = self.tag_of(variant).or_else(|| whole.field(self, Member::Tag).map(|_| 0));
                let record = match word.map(|word| whole.field(self, Member::Variant(word))) {
                    Some(None) if matches!(whole, Place::Choice(..)) => return self.untranslatable(),
                    Some(None) => return Ok(None),
                    Some(Some(payload)) => payload,
                    None => whole,
                };
                let parts = fields.iter().map(|(member, part)| Some((part, record.field(self, *member)?)));
                parts.collect::<Option<_>>().map_or_else(|| self.untranslatable(), Ok)?
            }
            Pattern::Array { first, rest, last } => {
                let len = self.array_len(&whole)?;
                let Some(skipped) = len.checked_sub(first.len() + last.len()).filter(|n| *n == 0 || rest.is_some())
                else {
                    return Ok(None);
                };
                let items = (0..len).map(|k| self.item_in_bounds(&whole, Operand::usize(k)));
                let mut items = items.collect::<Lowered<Vec<_>>>()?;
                items.iter_mut().enumerate().for_each(|(k, item)| item.reach_by(&[Step::Item(k)]));
                let between = Place::Items(items.drain(first.len()..first.len() + skipped).collect());
                first.iter().chain(last).zip(items).chain(rest.map(|rest| (rest, between))).collect()
            }
            Pattern::Wild | Pattern::Bind { .. } | Pattern::Equal(_) | Pattern::Range { .. } | Pattern::Or(_) => {
                Vec::new()
            }
        }))
    }
}
