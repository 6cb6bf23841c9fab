//! The locals behind mutable variables.

use super::alias::Route;
use super::place::Place;
use super::team::Level;
use super::value::member_of;
use super::{Lowered, Lowering, Value};
use crate::ir::{Binary, Local, LocalId, Op, Operand, Stmt};
use crate::syntax::Member;

#[derive(Clone, Debug)]
pub(super) enum Storage {
    Scalar(LocalId),
    Record(Vec<(Member, Storage)>),
    /// An array of data. One of structs has a local for each field.
    Array {
        len: usize,
        element: Box<Storage>,
    },
    /// Any other array.
    Items(Vec<Storage>),
    /// A part that is not data, and cannot be reassigned.
    Fixed(Value),
}

impl Storage {
    /// As [`Value::visit_operands`].
    pub fn visit_operands(&mut self, visit: &mut dyn FnMut(&mut Operand)) -> bool {
        match self {
            Self::Scalar(_) | Self::Array { .. } => true,
            Self::Record(fields) => fields.iter_mut().all(|(_, field)| field.visit_operands(visit)),
            Self::Items(items) => items.iter_mut().all(|item| item.visit_operands(visit)),
            Self::Fixed(value) => value.visit_operands(visit),
        }
    }
}

impl Lowering<'_> {
    /// A variable that could hold `like`, not yet assigned.
    pub(super) fn declare(&mut self, like: &Value) -> Place {
        Place::Local { storage: self.storage(like, 1), index: Operand::usize(0), route: Route::default() }
    }

    pub(super) fn new_variable(&mut self, value: &Value) -> Place {
        let (storage, index) = (self.storage(value, 1), Operand::usize(0));
        self.assign_scalars(&storage, index, value);
        Place::Local { storage, index, route: Route::default() }
    }

    fn storage(&mut self, like: &Value, len: usize) -> Storage {
        match like {
            Value::Scalar(operand) => {
                Storage::Scalar(self.tables.new_local(Local { ty: self.tables.type_of(*operand), len }))
            }
            Value::Record(fields) => Storage::Record(fields.iter().map(|(m, f)| (*m, self.storage(f, len))).collect()),
            Value::Array(items) if !items.is_empty() && items.iter().all(|item| is_alike(item, &items[0])) => {
                Storage::Array { len: items.len(), element: Box::new(self.storage(&items[0], len * items.len())) }
            }
            Value::Array(items) => Storage::Items(items.iter().map(|item| self.storage(item, len)).collect()),
            _ => Storage::Fixed(like.clone()),
        }
    }

    pub(super) fn flatten(&mut self, outer: Operand, len: usize, index: Operand) -> Operand {
        let first = self.binary(Binary::Mul, outer, Operand::usize(len));
        self.binary(Binary::Add, first, index)
    }

    pub(super) fn read_local(&mut self, storage: &Storage, index: Operand) -> Value {
        match storage {
            Storage::Scalar(local) => {
                Value::Scalar(self.define(self.tables.locals[local.0].ty, Op::GetLocal { local: *local, index }))
            }
            Storage::Record(fields) => {
                Value::Record(fields.iter().map(|(member, field)| (*member, self.read_local(field, index))).collect())
            }
            Storage::Array { len, element } => Value::Array(
                (0..*len)
                    .map(|k| {
                        let index = self.flatten(index, *len, Operand::usize(k));
                        self.read_local(element, index)
                    })
                    .collect(),
            ),
            Storage::Items(items) => Value::Array(items.iter().map(|item| self.read_local(item, index)).collect()),
            Storage::Fixed(value) => value.clone(),
        }
    }

    pub(super) fn write_local(&mut self, storage: &Storage, index: Operand, value: &Value) -> Lowered<()> {
        if !has_room(storage, value) {
            return self.refuse(
                "a variable that holds a view, slice, iterator, closure or `&mut` cannot be reassigned; bind a new name",
            );
        }
        let first_set = self.statements.len();
        self.assign_scalars(storage, index, value);
        let Level::Region { first_local, .. } = self.level else { return Ok(()) };
        if self.statements[first_set..]
            .iter()
            .any(|set| matches!(set, Stmt::SetLocal { local, .. } if *local < first_local))
        {
            return self.refuse(
                "a closure that a team shares out cannot assign a variable from outside it; \
                 return the value from `reduce` or `single`, or keep it in scratch",
            );
        }
        Ok(())
    }

    fn assign_scalars(&mut self, storage: &Storage, index: Operand, value: &Value) {
        match (storage, value) {
            (Storage::Scalar(local), Value::Scalar(value)) => {
                self.statements.push(Stmt::SetLocal { local: *local, index, value: *value });
            }
            (Storage::Record(parts), Value::Record(_)) => {
                for (member, part) in parts {
                    value.field(*member).into_iter().for_each(|field| self.assign_scalars(part, index, field));
                }
            }
            (Storage::Array { len, element }, Value::Array(items)) => {
                for (k, item) in items.iter().enumerate() {
                    let index = self.flatten(index, *len, Operand::usize(k));
                    self.assign_scalars(element, index, item);
                }
            }
            (Storage::Items(parts), Value::Array(items)) => {
                parts.iter().zip(items).for_each(|(part, item)| self.assign_scalars(part, index, item));
            }
            _ => {}
        }
    }
}

/// Whether both are data of one shape. Values of one type need not be: slices differ in length.
pub(super) fn is_alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Scalar(_), Value::Scalar(_)) => true,
        (Value::Record(fields), Value::Record(others)) => {
            fields.len() == others.len()
                && fields.iter().all(|(member, field)| b.field(*member).is_some_and(|other| is_alike(field, other)))
        }
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_alike(a, b)),
        _ => false,
    }
}

fn has_room(storage: &Storage, value: &Value) -> bool {
    match (storage, value) {
        (Storage::Scalar(_), Value::Scalar(_)) => true,
        (Storage::Record(parts), Value::Record(fields)) => {
            fields.iter().all(|(member, field)| member_of(parts, *member).is_some_and(|part| has_room(part, field)))
        }
        (Storage::Array { len, element }, Value::Array(items)) => {
            *len == items.len() && items.iter().all(|item| has_room(element, item))
        }
        (Storage::Items(parts), Value::Array(items)) => {
            parts.len() == items.len() && parts.iter().zip(items).all(|(part, item)| has_room(part, item))
        }
        _ => false,
    }
}
