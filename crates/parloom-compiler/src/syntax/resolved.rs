//! What only rustc knows about a tree: types, constants and callees.

use super::{Function, Irregular, Numeric, Reducer, Type};
use crate::ir::AtomicOp;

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
    Function(Callee),
    /// An operator on primitive operands.
    Primitive,
}

#[derive(Debug)]
pub enum Callee {
    Portable(Definition),
    Builtin(Builtin),
}

/// A function that the compiler implements itself.
#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    Numeric(Numeric),
    Irregular(Irregular),
    /// Gives its first argument.
    Identity,
    Shape,
    Len,
    Atomic(AtomicOp),
    WithToken,
    TeamIndex,
    TeamCount,
    TeamForEach,
    TeamReduce(Reducer),
    TeamSingle,
    TeamScratch(Type),
}
