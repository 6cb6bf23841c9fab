//! The operators of reductions, scans and combined atomics.

use super::{AtomicOp, Block, ValueId};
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
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// Accumulates the value and then its position, which is `u64::MAX` while there is none.
    MinLoc,
    MaxLoc,
    /// Whether a segment has begun. Where the later operand's has, the next `folds` forget the earlier one.
    Segment {
        folds: usize,
    },
    /// One scalar of a run that one of the kernel's combiners takes together. `identity` is a word.
    Custom {
        combiner: usize,
        identity: u64,
    },
}

/// A user's operator. Where one of its checks fails, it sets the `bool` that is then the accumulator's last scalar.
///
/// It cannot report the failure itself: lanes also combine values whose results nothing reads.
#[derive(Clone, Debug)]
pub struct Combiner {
    pub earlier: Vec<ValueId>,
    pub later: Vec<ValueId>,
    pub body: Block,
}

pub const COMBINER_FAILED: &str = "its reducer's `combine` panicked; run it on `serial` to see where";

impl Fold {
    /// The value that changes nothing. For a float sum that is `-0.0`, as in Rust.
    #[inline]
    pub const fn identity(self) -> Constant {
        let Self { op, ty } = self;
        match (op, ty.is_float()) {
            (FoldOp::Custom { identity, .. }, _) => Constant { ty, word: identity },
            (FoldOp::Min | FoldOp::MinLoc, true) => Constant::float(ty, f64::INFINITY),
            (FoldOp::Max | FoldOp::MaxLoc, true) => Constant::float(ty, f64::NEG_INFINITY),
            (FoldOp::Product, true) => Constant::float(ty, 1.0),
            (_, true) => Constant::float(ty, -0.0),
            (FoldOp::Min | FoldOp::MinLoc, false) => Constant::integer(ty, ty.limits().1),
            (FoldOp::Max | FoldOp::MaxLoc, false) => Constant::integer(ty, ty.limits().0),
            (FoldOp::Product, false) => Constant::integer(ty, 1),
            (FoldOp::And, false) => Constant::integer(ty, if ty.is_integer() { -1 } else { 1 }),
            (FoldOp::Sum | FoldOp::Or | FoldOp::Xor | FoldOp::Segment { .. }, false) => Constant::integer(ty, 0),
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

    /// Whether the order in which values are combined can change the result's bits. Nothing is known of a user's fold.
    pub const fn rounds(self) -> bool {
        matches!(self.op, FoldOp::Custom { .. })
            || self.ty.is_float() && matches!(self.op, FoldOp::Sum | FoldOp::Product)
    }
}

impl FoldOp {
    pub const fn locates(self) -> bool {
        matches!(self, Self::MinLoc | Self::MaxLoc)
    }

    /// The fold that gathers many uses of `op` into one.
    pub const fn gathering(op: AtomicOp) -> Option<Self> {
        match op {
            AtomicOp::Add | AtomicOp::Sub => Some(Self::Sum),
            AtomicOp::Mul => Some(Self::Product),
            AtomicOp::Min => Some(Self::Min),
            AtomicOp::Max => Some(Self::Max),
            AtomicOp::And => Some(Self::And),
            AtomicOp::Or => Some(Self::Or),
            AtomicOp::Xor => Some(Self::Xor),
            AtomicOp::Load | AtomicOp::Store | AtomicOp::Swap => None,
        }
    }

    /// The atomic that applies what was gathered.
    pub fn applying(self) -> AtomicOp {
        match self {
            Self::Sum => AtomicOp::Add,
            Self::Product => AtomicOp::Mul,
            Self::Min => AtomicOp::Min,
            Self::Max => AtomicOp::Max,
            Self::And => AtomicOp::And,
            Self::Or => AtomicOp::Or,
            Self::Xor => AtomicOp::Xor,
            Self::MinLoc | Self::MaxLoc | Self::Segment { .. } | Self::Custom { .. } => {
                unreachable!("no atomic is gathered so")
            }
        }
    }
}

/// The empty accumulator of `folds`, which also gives the type of each of its scalars.
pub fn accumulator_identity(folds: &[Fold]) -> impl Iterator<Item = Constant> {
    folds.iter().flat_map(|fold| {
        let position = fold.op.locates().then_some(Constant::integer(Scalar::U64, -1));
        std::iter::once(fold.identity()).chain(position)
    })
}

/// Each is a register of every thread.
pub const MAX_ACCUMULATOR_WORDS: usize = 128;

/// Accumulators travel as 32-bit words: two for a 64-bit scalar, low half first, and one for any other.
pub fn accumulator_words(folds: &[Fold]) -> usize {
    accumulator_identity(folds).map(|scalar| scalar.ty.size().div_ceil(4)).sum()
}
