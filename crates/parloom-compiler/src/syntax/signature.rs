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
    /// One for each field of a struct.
    Record(&'static [(Member, Reducer)]),
}

/// Inputs: the start and the length of each counter, each followed by what its variant adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Unless the stride is a unit, the counter starts at zero, and the first index and the gap follow it.
    Range(Scalar, Stride),
    /// As that many ranges.
    Box(Scalar, Stride, usize),
    /// One counter from zero. Then the first and last index of each axis, and the parity.
    Checkerboard(Scalar, usize),
    /// One counter from zero. Then the size hint, which is 0 for none.
    Teams,
}

/// How a range goes from one index to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stride {
    pub stepped: bool,
    pub reversed: bool,
}

impl Stride {
    pub const UNIT: Self = Self { stepped: false, reversed: false };

    pub const fn is_unit(self) -> bool {
        !self.stepped && !self.reversed
    }
}

#[derive(Debug)]
pub enum Capture {
    /// Inputs: one for each scalar.
    Value(Type),
    /// A named constant. No inputs.
    Constant(Type, Vec<u64>),
    /// Inputs: the extents, then the strides in elements. Then what its kind adds.
    View { element: Type, rank: usize, kind: ViewKind },
    /// A view with lower bounds. Inputs: the view's, then the first index along each axis.
    Shifted(Box<Capture>),
    /// Inputs: how many there are.
    Tokens,
    /// A struct that holds views. Inputs: each field's.
    Record(Vec<(Member, Capture)>),
    /// An array of views. Inputs: each item's.
    Array(Vec<Capture>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewKind {
    Plain,
    /// Inputs: whether another atomic view overlaps it.
    Atomic,
    /// Inputs: its least and its greatest value.
    Validated(Promise),
    Unsafe,
}

/// What validation showed of an array of integers, beside that none is negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    /// There is at least one, and none is less than the one before it.
    Offsets,
    /// No two are equal.
    Unique,
}

/// A function for irregular writes.
#[derive(Clone, Copy, Debug)]
pub enum Irregular {
    /// How many rows some offsets have.
    Rows,
    /// The range of one of those rows.
    Row,
}
