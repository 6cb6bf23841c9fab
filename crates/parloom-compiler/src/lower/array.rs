//! The items of Rust's own arrays and slices, whose lengths are all known here.

use super::place::Place;
use super::storage::{Storage, is_alike};
use super::{Lowered, Lowering, Stop, Value};
use crate::ir::{Binary, End, Failure, Op, Operand, Test};
use crate::scalar::Scalar;
use crate::syntax::{Checking, Type};

impl Lowering<'_> {
    pub(super) fn array_len(&self, array: &Place) -> Lowered<usize> {
        match array {
            Place::Value(Value::Array(items)) | Place::Captured(Value::Array(items)) => Ok(items.len()),
            Place::Local { storage: Storage::Items(items), .. } => Ok(items.len()),
            Place::Items(items) => Ok(items.len()),
            Place::Local { storage: Storage::Array { len, .. }, .. }
            | Place::Element { ty: Type::Array { len, .. }, .. } => Ok(*len),
            Place::Choice(_, options) => {
                let lens = options.iter().map(|option| self.array_len(option)).collect::<Lowered<Vec<_>>>()?;
                if lens.iter().any(|len| *len != lens[0]) {
                    return self
                        .refuse("this slice's length is chosen at run time; index it, or use it in each branch");
                }
                Ok(lens[0])
            }
            _ => self.untranslatable(),
        }
    }

    pub(super) fn item(&mut self, array: Place, index: Operand) -> Lowered<Place> {
        let len = self.array_len(&array)?;
        if index.as_integer().is_none_or(|index| index >= len as i128) {
            let failure = Failure::Bounds { view: None, axis: 0, index: Scalar::U64 };
            self.check(Test::InBounds { index, extent: Operand::usize(len) }, failure, Checking::Always);
        }
        self.item_in_bounds(&array, index)
    }

    pub(super) fn item_in_bounds(&mut self, array: &Place, index: Operand) -> Lowered<Place> {
        let len = self.array_len(array)?;
        if len == 0 {
            return Err(Stop::Diverged(End::Unreachable));
        }
        // Past a check that always fails, any item serves.
        let known = index.as_integer().map(|index| (index as usize).min(len - 1));
        let one_of = |mut places: Vec<Place>| match known {
            Some(index) => places.swap_remove(index),
            None => Place::Choice(index, places),
        };
        Ok(match array {
            Place::Value(Value::Array(items)) => Place::Value(self.pick(items, index, known)),
            Place::Captured(Value::Array(items)) => Place::Captured(self.pick(items, index, known)),
            Place::Local { storage: Storage::Array { element, .. }, index: outer, route } => Place::Local {
                storage: (**element).clone(),
                index: self.flatten(*outer, len, index),
                route: route.clone(),
            },
            Place::Local { storage: Storage::Items(items), index, route } => one_of(
                items
                    .iter()
                    .map(|item| Place::Local { storage: item.clone(), index: *index, route: route.clone() })
                    .collect(),
            ),
            Place::Element { access, ty: Type::Array { element, .. } } => {
                let bytes = self.binary(Binary::Mul, index, Operand::usize(element.size()));
                Place::Element { access: self.offset(access, bytes), ty: **element }
            }
            Place::Items(items) => one_of(items.clone()),
            Place::Choice(position, options) => {
                let items = options.iter().map(|option| self.item_in_bounds(option, index));
                Place::Choice(*position, items.collect::<Lowered<_>>()?)
            }
            _ => return self.untranslatable(),
        })
    }

    fn pick(&mut self, items: &[Value], index: Operand, known: Option<usize>) -> Value {
        known.map_or_else(|| self.pick_among(&items.iter().collect::<Vec<_>>(), index), |index| items[index].clone())
    }

    /// Picks scalar by scalar, so that only views and references are left to choose between.
    fn pick_among(&mut self, items: &[&Value], index: Operand) -> Value {
        let first = items[0];
        match first {
            Value::Scalar(operand) if items.iter().all(|item| is_alike(item, first)) => {
                let choices = items.iter().filter_map(|item| item.as_scalar()).collect();
                Value::Scalar(self.define(self.tables.type_of(*operand), Op::Pick { index, choices }))
            }
            Value::Record(fields) if items.iter().all(|item| has_same_members(item, first)) => {
                let parts = |member| items.iter().filter_map(|item| item.field(member)).collect::<Vec<_>>();
                Value::Record(
                    fields.iter().map(|(member, _)| (*member, self.pick_among(&parts(*member), index))).collect(),
                )
            }
            Value::Array(inner)
                if items.iter().all(|item| matches!(item, Value::Array(its) if its.len() == inner.len())) =>
            {
                let parts = |k| items.iter().filter_map(|item| item.item(k)).collect::<Vec<_>>();
                Value::Array((0..inner.len()).map(|k| self.pick_among(&parts(k), index)).collect())
            }
            _ => Value::Choice(index, items.iter().copied().cloned().collect()),
        }
    }
}

fn has_same_members(a: &Value, b: &Value) -> bool {
    let (Value::Record(fields), Value::Record(others)) = (a, b) else { return false };
    fields.len() == others.len() && fields.iter().all(|(member, _)| b.field(*member).is_some())
}
