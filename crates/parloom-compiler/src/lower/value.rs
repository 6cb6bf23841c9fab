//! What an expression stands for while it is lowered.

use std::rc::Rc;

use super::alias::Time;
use super::place::Place;
use super::sequence::Sequence;
use crate::ir::{Access, InputId, Operand, ViewId};
use crate::scalar::{Constant, Scalar};
use crate::syntax::{Member, Node, Pattern, Type};

/// Data is a tree of scalars. The rest exists only at compile time. A shared reference is the value itself, because
/// nothing can change behind it.
#[derive(Clone, Debug)]
pub(super) enum Value {
    Scalar(Operand),
    /// A struct, tuple, range or enum. Fields are known by their members, and only a tuple's are in order.
    Record(Vec<(Member, Value)>),
    Array(Vec<Value>),
    View(ViewId),
    /// What is left of a view with these indices along its first axes, which are in bounds.
    Row(ViewId, Vec<Operand>),
    AtomicCell(Access, Type),
    Team,
    Tokens(InputId),
    Closure {
        frame: usize,
        made: Time,
        parameters: &'static [Pattern],
        body: Node,
    },
    Sequence(Rc<Sequence>),
    MutRef(Box<Place>),
    /// One of several views or references, by a position that is known at run time.
    Choice(Operand, Vec<Value>),
}

pub(super) const START: Member = Member::Named("start");
pub(super) const END: Member = Member::Named("end");
/// The end of an inclusive range. No Rust field has this name.
pub(super) const LAST: Member = Member::Named("=");

/// A range value, taken apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub start: Operand,
    pub end: Operand,
    pub inclusive: bool,
}

impl Value {
    pub const UNIT: Self = Self::Record(Vec::new());

    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Record((0..).map(Member::Index).zip(items).collect())
    }

    pub fn option(is_some: Operand, payload: Self) -> Self {
        Self::Record(vec![(Member::Tag, Self::Scalar(is_some)), (Member::Variant(1), Self::tuple([payload]))])
    }

    /// A `None` that does not know what it would hold. Where it meets a `Some`, it takes that one's shape.
    pub fn none() -> Self {
        Self::Record(vec![(Member::Tag, Self::Scalar(Operand::bool(false)))])
    }

    pub fn zeroed(ty: &Type) -> Self {
        Self::of_type(ty, 0, &mut |ty, _| Operand::Constant(Constant { ty, word: 0 }))
    }

    /// A value of type `ty`. `scalar` gives each of its scalars in order, from its type and byte offset.
    pub fn of_type(ty: &Type, offset: usize, scalar: &mut impl FnMut(Scalar, usize) -> Operand) -> Self {
        match ty {
            Type::Scalar(ty) => Self::Scalar(scalar(*ty, offset)),
            Type::Array { element, len } => {
                Self::Array((0..*len).map(|k| Self::of_type(element, offset + k * element.size(), scalar)).collect())
            }
            Type::Record { fields, .. } => {
                let fields = fields.iter().filter(|field| !field.is_bare_variant());
                Self::Record(fields.map(|f| (f.member, Self::of_type(&f.ty, offset + f.offset, scalar))).collect())
            }
        }
    }

    pub fn field(&self, member: Member) -> Option<&Self> {
        let Self::Record(fields) = self else { return None };
        member_of(fields, member)
    }

    pub fn item(&self, position: usize) -> Option<&Self> {
        if let Self::Array(items) = self { items.get(position) } else { None }
    }

    pub fn as_scalar(&self) -> Option<Operand> {
        if let Self::Scalar(operand) = self { Some(*operand) } else { None }
    }

    pub fn as_range(&self) -> Option<Bounds> {
        let end = self.field(END).or(self.field(LAST))?.as_scalar()?;
        Some(Bounds { start: self.field(START)?.as_scalar()?, end, inclusive: self.field(LAST).is_some() })
    }

    /// The scalars in order, or `None` where the value is not all data.
    pub fn scalars(&self) -> Option<Vec<Operand>> {
        fn collect(value: &Value, into: &mut Vec<Operand>) -> bool {
            match value {
                Value::Scalar(operand) => {
                    into.push(*operand);
                    true
                }
                Value::Record(fields) => fields.iter().all(|(_, field)| collect(field, into)),
                Value::Array(items) => items.iter().all(|item| collect(item, into)),
                _ => false,
            }
        }
        let mut scalars = Vec::new();
        collect(self, &mut scalars).then_some(scalars)
    }

    /// The scalars in the order of `ty`, which is this value's type.
    pub fn scalars_as(&self, ty: &Type, into: &mut Vec<Operand>) -> Option<()> {
        match (ty, self) {
            (Type::Scalar(_), _) => into.push(self.as_scalar()?),
            (Type::Array { element, .. }, Self::Array(items)) => {
                items.iter().try_for_each(|item| item.scalars_as(element, into))?;
            }
            (Type::Record { fields, .. }, Self::Record(_)) => {
                for field in *fields {
                    match self.field(field.member) {
                        Some(value) => value.scalars_as(&field.ty, into)?,
                        None => into.extend(Self::zeroed(&field.ty).scalars()?),
                    }
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// The same tree with each scalar replaced, in order.
    pub fn map(&self, replace: &mut impl FnMut(Operand) -> Operand) -> Self {
        let mut mapped = self.clone();
        mapped.visit_operands(&mut |operand| *operand = replace(*operand));
        mapped
    }

    /// Visits the scalars, and the indices that references hold. Tells whether those are all that the value depends on.
    pub fn visit_operands(&mut self, visit: &mut dyn FnMut(&mut Operand)) -> bool {
        match self {
            Self::Scalar(operand) => visit(operand),
            Self::Record(fields) => return fields.iter_mut().all(|(_, field)| field.visit_operands(visit)),
            Self::Array(items) => return items.iter_mut().all(|item| item.visit_operands(visit)),
            Self::AtomicCell(access, _) => access.operands_mut().for_each(visit),
            Self::Row(_, fixed) => fixed.iter_mut().for_each(visit),
            Self::MutRef(place) => return place.visit_operands(visit),
            Self::Choice(position, options) => {
                visit(position);
                return options.iter_mut().all(|option| option.visit_operands(visit));
            }
            Self::Closure { .. } | Self::Sequence(_) => return false,
            Self::View(_) | Self::Team | Self::Tokens(_) => {}
        }
        true
    }
}

pub(super) fn member_of<T>(fields: &[(Member, T)], member: Member) -> Option<&T> {
    let member = match member {
        Member::FromEnd(back) => Member::Index((fields.len() as u32).checked_sub(back + 1)?),
        _ => member,
    };
    fields.iter().find(|(name, _)| *name == member).map(|(_, field)| field)
}
