//! How the values of a reduction or scan are combined.

use super::{Callee, Type};
use crate::ir::FoldOp;
use crate::scalar::Scalar;

#[derive(Clone, Copy, Debug)]
pub enum Reducer {
    /// The operator, on each scalar of the type apart.
    Each(FoldOp, Type),
    /// `MinLoc` or `MaxLoc`.
    Located(FoldOp, Scalar),
    /// One for each item of a tuple.
    Tuple(&'static [Reducer]),
    /// Several that all take one value, and give a tuple.
    Shared(&'static [Reducer]),
    /// Takes a `bool` and a value, and starts again wherever that is true.
    Segmented(&'static Reducer),
    /// Wraps a scan's whole reducer, so that the start of a segment sees the result of the one before it.
    Unreset(&'static Reducer),
    /// `describe` gives a user's operator, and the words of its identity.
    Custom { ty: Type, commutes: bool, describe: fn() -> (Callee, Vec<u64>) },
}

impl Reducer {
    pub fn commutes(self) -> bool {
        match self {
            Self::Each(..) | Self::Located(..) => true,
            Self::Tuple(parts) | Self::Shared(parts) => parts.iter().all(|part| part.commutes()),
            Self::Segmented(_) | Self::Unreset(_) => false,
            Self::Custom { commutes, .. } => commutes,
        }
    }
}
