//! The shape of a launch.

use super::{Definition, Member, Reducer, Type};
use crate::scalar::Scalar;

/// Everything about a kernel that its Rust types fix.
///
/// A launch supplies *inputs*, one word each: the space's, then each capture's in order, and last with
/// [`Total::OnDevice`] whether the space has any iteration. An empty one then passes for one with a single point.
#[derive(Debug)]
pub struct Signature {
    pub parallel: Parallel,
    pub total: Total,
    pub space: Space,
    pub captures: Vec<Capture>,
    pub definition: Definition,
}

/// Where the result of a reduction or scan goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Total {
    Returned,
    /// To the kernel's last closure, which runs once after every iteration.
    OnDevice,
}

#[derive(Clone, Copy, Debug)]
pub enum Parallel {
    For,
    Reduce(Reducer),
    Scan(Reducer),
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
    /// One counter from zero. Then the hints for the size and the vector length, which are 0 for none.
    Teams,
    /// One counter from zero. Then a view of rank 1, whose elements are the indices.
    List(Scalar, ViewKind),
    /// A counter of steps along each axis but the last. Then the first index and the direction of each axis, the sum of
    /// a point's steps, and the length of the last axis.
    Plane(Scalar, usize),
    /// The space's own. Then the block size, the chunk, the order plus one and a box's tile extents, all 0 for none.
    Hinted(&'static Space),
}

impl Space {
    /// The space under any hints.
    pub const fn bare(self) -> Self {
        if let Self::Hinted(space) = self { space.bare() } else { self }
    }

    /// Which inputs hold the lengths of the counters.
    pub fn lengths(self) -> impl Iterator<Item = usize> {
        let (counters, stride) = match self.bare() {
            Self::Range(_, stride) => (1, stride),
            Self::Box(_, stride, rank) => (rank, stride),
            Self::Plane(_, rank) => (rank - 1, Stride::UNIT),
            _ => (1, Stride::UNIT),
        };
        (0..counters).map(move |counter| 1 + counter * if stride.is_unit() { 2 } else { 4 })
    }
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
