//! What only rustc knows about a tree: types, constants and callees.

use super::{Format, Function, Irregular, Numeric, Reducer, Type};
use crate::ir::AtomicOp;
use crate::scalar::Scalar;

/// One instance of a function, with its generics filled in.
#[derive(Debug)]
pub struct Definition {
    pub function: &'static Function,
    pub resolved: Vec<Resolved>,
}

#[derive(Debug)]
pub enum Resolved {
    /// A value, as one word for each scalar in it.
    Constant(Type, Vec<u64>),
    Type(Type),
    Constructor(Constructor),
    Function(Callee),
    Format(Format),
    /// An operator on primitive operands, or `==` on their aggregates.
    Primitive,
}

/// What the path in a literal or a pattern names.
#[derive(Clone, Copy, Debug)]
pub enum Constructor {
    Struct,
    /// The enum, and the word of the variant's tag.
    Variant(Type, u64),
}

#[derive(Debug)]
pub enum Callee {
    Portable(Definition),
    Builtin(Builtin),
    /// One that only its types show to be untranslatable, with the reason.
    Refused(&'static str),
}

/// A function that the compiler implements itself.
#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    Numeric(Numeric),
    Irregular(Irregular),
    Iteration(Iteration),
    /// The two ends of a range.
    Ends,
    /// Gives its first argument.
    Identity,
    View(ViewMethod),
    Shape,
    Len,
    Atomic(Atomic),
    MemoryFence,
    WithToken,
    Team(TeamMethod),
    Lanes(LaneMethod),
}

#[derive(Clone, Copy, Debug)]
pub enum ViewMethod {
    /// The part at one index along the first axis.
    Row,
    /// Of a view with lower bounds: the first index along each axis, and the one after the last.
    Start,
    End,
}

/// A method of an atomic cell.
#[derive(Clone, Copy, Debug)]
pub enum Atomic {
    /// An operation that combines takes each number of the cell apart.
    Apply(AtomicOp),
    CompareExchange,
    /// Stores each scalar in a step of its own.
    StoreParts,
}

#[derive(Clone, Copy, Debug)]
pub enum TeamMethod {
    Index,
    Count,
    ForEach,
    Reduce(Reducer),
    Scan(Reducer),
    Single,
    Scratch(Type, Placement, ScratchKind),
    Lanes,
    /// Calls a closure, the iterations of whose regions are taken on trust to keep apart. Teams are still checked.
    AssumeDisjoint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScratchKind {
    Zeroed,
    /// It may hold what an earlier team left there.
    Unfilled,
    /// Zeroed, and touched only by atomic operations.
    Atomic,
}

/// Where a GPU keeps some scratch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// If all such scratch fits there.
    OnChip,
    Global,
}

#[derive(Clone, Copy, Debug)]
pub enum LaneMethod {
    Len,
    Map,
    Enumerate,
    Zip,
    ForEach,
    Get,
    Shuffle,
    Ballot,
    Reduce(Reducer),
    Scan(Reducer),
}

/// The bits of a ballot.
pub const MAX_LANES: usize = 64;

pub const TOO_MANY_LANES: &str = "`lanes` was asked for more than 64 lanes; share out more values with `for_each`";

pub const STEP_OF_ZERO: &str = "`step_by` was given a step of zero";

/// A method of iterators, or one that makes an iterator or an array.
#[derive(Clone, Copy, Debug)]
pub enum Iteration {
    Iter,
    IterMut,
    IntoIter,
    Rev,
    StepBy,
    Skip,
    Take,
    Enumerate,
    Zip,
    Copied,
    Map,
    Filter,
    Sum(Scalar),
    Product(Scalar),
    Reduce,
    /// An array of this length, from a closure of the position.
    FromFn(usize),
    MapArray,
}
