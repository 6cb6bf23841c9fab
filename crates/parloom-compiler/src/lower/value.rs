//! What an expression stands for while it is lowered.

use super::place::Place;
use crate::ir::{Access, InputId, Operand, ViewId};
use crate::scalar::Scalar;
use crate::syntax::{Member, Node, Pattern, Type};

/// Data is a tree of scalars. The rest exists only at compile time, so it cannot depend on control flow.
#[derive(Clone, Debug)]
pub(super) enum Value {
    Scalar(Operand),
    /// A struct, tuple, range or option.
    Record(Vec<(Member, Value)>),
    Array(Vec<Value>),
    View(ViewId),
    AtomicCell(Access),
    Team,
    Tokens(InputId),
    Closure {
        frame: usize,
        parameters: &'static [Pattern],
        body: Node,
    },
    MutRef(Box<Place>),
}

pub(super) const START: Member = Member::Named("start");
pub(super) const END: Member = Member::Named("end");
/// The end of an inclusive range. No Rust field has this name or the next two.
pub(super) const LAST: Member = Member::Named("=");
pub(super) const IS_SOME: Member = Member::Named("?");
pub(super) const PAYLOAD: Member = Member::Named("!");

/// A range value, taken apart.
#[derive(Clone, Copy)]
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
        Self::Record(vec![(IS_SOME, Self::Scalar(is_some)), (PAYLOAD, payload)])
    }

    /// A value of type `ty`. `scalar` gives each of its scalars in order, from its type and byte offset.
    pub fn of_type(ty: &Type, offset: usize, scalar: &mut impl FnMut(Scalar, usize) -> Operand) -> Self {
        match ty {
            Type::Scalar(ty) => Self::Scalar(scalar(*ty, offset)),
            Type::Array { element, len } => {
                Self::Array((0..*len).map(|k| Self::of_type(element, offset + k * element.size(), scalar)).collect())
            }
            Type::Record { fields, .. } => Self::Record(
                fields.iter().map(|f| (f.member, Self::of_type(&f.ty, offset + f.offset, scalar))).collect(),
            ),
        }
    }

    pub fn field(&self, member: Member) -> Option<&Self> {
        let Self::Record(fields) = self else { return None };
        fields.iter().find(|(name, _)| *name == member).map(|(_, value)| value)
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

    /// The same tree with each scalar replaced, in order.
    pub fn map(&self, replace: &mut impl FnMut(Operand) -> Operand) -> Self {
        match self {
            Self::Scalar(operand) => Self::Scalar(replace(*operand)),
            Self::Record(fields) => Self::Record(fields.iter().map(|(name, f)| (*name, f.map(replace))).collect()),
            Self::Array(items) => Self::Array(items.iter().map(|item| item.map(replace)).collect()),
            other => other.clone(),
        }
    }
}
