//! The shape of a launch.

use super::{Definition, Member, Type};
use crate::scalar::Scalar;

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
    /// A struct that holds views. Inputs: each field's.
    Record(Vec<(Member, Capture)>),
    /// An array of views. Inputs: each item's.
    Array(Vec<Capture>),
}

/// A method of a validated array of indices.
#[derive(Clone, Copy, Debug)]
pub enum Irregular {}
