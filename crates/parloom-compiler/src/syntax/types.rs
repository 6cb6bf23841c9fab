//! Types of kernel values, and the shape of a launch.

use super::Definition;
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

/// Everything about a kernel that its Rust types fix.
///
/// A launch supplies *inputs*, one word each: the space's, then each capture's in order.
#[derive(Debug)]
pub struct Signature {
    pub parallel: Parallel,
    pub space: Space,
    pub captures: Vec<Capture>,
    pub definition: Definition,
}

#[derive(Clone, Copy, Debug)]
pub enum Parallel {
    For,
    Reduce(Reducer),
    Scan(Reducer),
}

#[derive(Clone, Copy, Debug)]
pub enum Reducer {
    Sum(Scalar),
    Min(Scalar),
    Max(Scalar),
    MinLoc(Scalar),
    Tuple(&'static [Reducer]),
}

/// Inputs: the start and the length of each axis, and for teams the size hint (0 for none).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Range(Scalar),
    Box(Scalar, usize),
    Teams,
}

#[derive(Debug)]
pub enum Capture {
    /// Inputs: one for each scalar.
    Value(Type),
    /// A named constant. No inputs.
    Constant(Type, Vec<u64>),
    /// Inputs: the extents, then the strides in elements. An atomic view adds whether another overlaps it.
    View { element: Type, rank: usize, atomic: bool },
    /// Inputs: how many there are.
    Tokens,
}
