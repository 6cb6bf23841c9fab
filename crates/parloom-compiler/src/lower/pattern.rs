//! Patterns: testing one against a place, and binding its names.

use super::place::Place;
use super::value::{IS_SOME, PAYLOAD};
use super::{Lowered, Lowering, Value};
use crate::ir::{Binary, Compare, Op, Operand, Unary};
use crate::scalar::Scalar;
use crate::syntax::{Pattern, Slot};

impl Lowering<'_> {
    pub(super) fn bind(&mut self, pattern: &'static Pattern, place: Place) -> Lowered<()> {
        self.bind_in_mode(pattern, place, false)
    }

    /// Once a pattern has looked through a `&mut`, its names bind by reference.
    fn bind_in_mode(&mut self, pattern: &'static Pattern, place: Place, by_reference: bool) -> Lowered<()> {
        if let Pattern::Bind { variable, mutable } = *pattern {
            let value = if by_reference && !mutable {
                self.forbid_nested_reference(&place)?;
                Value::MutRef(Box::new(place))
            } else {
                self.read(place)?
            };
            let bound = if mutable { self.new_variable(&value)? } else { Place::Value(value) };
            self.frames[self.frame].variables.insert(variable, bound);
            return Ok(());
        }
        let by_reference = (by_reference || place.is_mutable_reference()) && !matches!(pattern, Pattern::Deref(_));
        self.parts(pattern, &place)?
            .into_iter()
            .try_for_each(|(part, place)| self.bind_in_mode(part, place, by_reference))
    }

    /// Whether `place` matches.
    pub(super) fn test(&mut self, pattern: &'static Pattern, place: &Place) -> Lowered<Operand> {
        let mut tests = Vec::new();
        match *pattern {
            Pattern::Constant(slot) => tests = self.against(Compare::Eq, place, slot)?,
            Pattern::Range { start, end, inclusive } => {
                let upper = if inclusive { Compare::Le } else { Compare::Lt };
                for (op, bound) in [(Compare::Ge, start), (upper, end)] {
                    tests.extend(bound.map(|bound| self.against(op, place, bound)).transpose()?.into_iter().flatten());
                }
            }
            Pattern::Or(alternatives) => {
                let each = alternatives.iter().map(|pattern| self.test(pattern, place)).collect::<Lowered<Vec<_>>>()?;
                tests.extend(each.into_iter().reduce(|a, b| self.binary(Binary::Or, a, b)));
            }
            Pattern::Some(_) | Pattern::None => {
                let flag = self.field(place.clone().followed(), IS_SOME)?;
                let flag = self.read(flag)?;
                let is_some = self.data(&flag)?[0];
                let wanted = matches!(pattern, Pattern::Some(_));
                tests.push(if wanted { is_some } else { self.define(Scalar::Bool, Op::Unary(Unary::Not, is_some)) });
            }
            Pattern::Wild | Pattern::Bind { .. } | Pattern::Deref(_) | Pattern::Record(_) | Pattern::Array(_) => {}
        }
        for (part, place) in self.parts(pattern, place)? {
            tests.push(self.test(part, &place)?);
        }
        Ok(tests.into_iter().reduce(|a, b| self.binary(Binary::And, a, b)).unwrap_or(Operand::bool(true)))
    }

    /// Compares each scalar of `place` with that of a constant.
    fn against(&mut self, op: Compare, place: &Place, constant: Slot) -> Lowered<Vec<Operand>> {
        let (value, constant) = (self.read(place.clone().followed())?, self.slot_value(constant)?);
        let pairs = self.data(&value)?.into_iter().zip(self.data(&constant)?);
        let compare = |(scalar, constant)| {
            // A literal in a pattern has no slot of its own type.
            let constant = self.cast(constant, self.tables.type_of(scalar));
            self.compare(op, scalar, constant)
        };
        Ok(pairs.map(compare).collect())
    }

    /// The patterns directly inside `pattern`, each with its part of `place`.
    fn parts(&mut self, pattern: &'static Pattern, place: &Place) -> Lowered<Vec<(&'static Pattern, Place)>> {
        let whole = || place.clone().followed();
        match *pattern {
            // `Some { .. }` and `None {}` look like structs, and would match whatever the option held.
            Pattern::Record(_) if whole().is_option() => {
                self.refuse("write an option's pattern as `Some(_)` or `None`")
            }
            Pattern::Record(fields) => {
                fields.iter().map(|(member, part)| Ok((part, self.field(whole(), *member)?))).collect()
            }
            Pattern::Array(items) => {
                items.iter().enumerate().map(|(k, part)| Ok((part, self.item(whole(), Operand::usize(k))?))).collect()
            }
            Pattern::Deref(part) => Ok(vec![(part, whole())]),
            Pattern::Some(part) => Ok(vec![(part, self.field(whole(), PAYLOAD)?)]),
            _ => Ok(Vec::new()),
        }
    }
}
