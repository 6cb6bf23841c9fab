//! The operators of reductions, scans and combined atomics.

use super::AtomicOp;
use crate::scalar::{Constant, Scalar};

/// One operator over one type. An *accumulator* is the scalars of a list of folds, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub op: FoldOp,
    pub ty: Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldOp {
    Sum,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// Accumulates the value and then its position, which is `u64::MAX` while there is none.
    MinLoc,
}

impl Fold {
    /// The value that changes nothing. For a float sum that is `-0.0`, as in Rust.
    #[inline]
    pub const fn identity(self) -> Constant {
        let Self { op, ty } = self;
        match (op, ty.is_float()) {
            (FoldOp::Min | FoldOp::MinLoc, true) => Constant::float(ty, f64::INFINITY),
            (FoldOp::Max, true) => Constant::float(ty, f64::NEG_INFINITY),
            (_, true) => Constant::float(ty, -0.0),
            (FoldOp::Min | FoldOp::MinLoc, false) => Constant::integer(ty, ty.limits().1),
            (FoldOp::Max, false) => Constant::integer(ty, ty.limits().0),
            (FoldOp::And, false) => Constant::integer(ty, -1),
            (FoldOp::Sum | FoldOp::Or | FoldOp::Xor, false) => Constant::integer(ty, 0),
        }
    }

    /// What a private copy of an atomic cell starts from. Unlike infinity, NaN leaves a cell that holds NaN alone.
    #[inline]
    pub const fn atomic_identity(self) -> Constant {
        match self.op {
            FoldOp::Min | FoldOp::Max if self.ty.is_float() => Constant::float(self.ty, f64::NAN),
            _ => self.identity(),
        }
    }
}

impl FoldOp {
    /// The fold that gathers many uses of `op` into one.
    pub const fn gathering(op: AtomicOp) -> Option<Self> {
        match op {
            AtomicOp::Add | AtomicOp::Sub => Some(Self::Sum),
            AtomicOp::Min => Some(Self::Min),
            AtomicOp::Max => Some(Self::Max),
            AtomicOp::And => Some(Self::And),
            AtomicOp::Or => Some(Self::Or),
            AtomicOp::Xor => Some(Self::Xor),
            AtomicOp::Load | AtomicOp::Store | AtomicOp::Swap => None,
        }
    }

    /// The atomic that applies what was gathered.
    pub const fn applying(self) -> AtomicOp {
        match self {
            Self::Sum => AtomicOp::Add,
            Self::Min | Self::MinLoc => AtomicOp::Min,
            Self::Max => AtomicOp::Max,
            Self::And => AtomicOp::And,
            Self::Or => AtomicOp::Or,
            Self::Xor => AtomicOp::Xor,
        }
    }
}

/// The empty accumulator of `folds`, which also gives the type of each of its scalars.
pub fn accumulator_identity(folds: &[Fold]) -> impl Iterator<Item = Constant> {
    folds.iter().flat_map(|fold| {
        let position = (fold.op == FoldOp::MinLoc).then_some(Constant::integer(Scalar::U64, -1));
        std::iter::once(fold.identity()).chain(position)
    })
}
