//! Types of kernel values.

use crate::scalar::Scalar;

/// A kernel value's type, laid out as rustc laid it out. Device code addresses fields by these offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Scalar(Scalar),
    Array { element: &'static Type, len: usize },
    Record { size: usize, align: usize, fields: &'static [Field] },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub member: Member,
    pub offset: usize,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    Named(&'static str),
    Index(u32),
}

impl Type {
    pub const fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array { element, len } => element.size() * *len,
            Self::Record { size, .. } => *size,
        }
    }

    pub const fn align(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array { element, .. } => element.align(),
            Self::Record { align, .. } => *align,
        }
    }

    /// How many scalars a value holds.
    pub fn scalars(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Array { element, len } => element.scalars().saturating_mul(*len),
            Self::Record { fields, .. } => fields.iter().fold(0, |sum, field| sum.saturating_add(field.ty.scalars())),
        }
    }
}
