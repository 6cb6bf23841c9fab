//! Operations that give one value.

use super::{InputId, LocalId, ValueId, ViewId};
use crate::refusal::Location;
use crate::scalar::{Constant, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Constant(Constant),
    Input(InputId),
    Value(ValueId),
}

impl Operand {
    pub const fn integer(ty: Scalar, value: i128) -> Self {
        Self::Constant(Constant::integer(ty, value))
    }

    pub const fn usize(value: usize) -> Self {
        Self::integer(Scalar::U64, value as i128)
    }

    pub const fn bool(value: bool) -> Self {
        Self::Constant(Constant::bool(value))
    }

    pub const fn as_integer(self) -> Option<i128> {
        if let Self::Constant(constant) = self { constant.as_integer() } else { None }
    }
}

#[derive(Clone, Debug)]
pub enum Op {
    Unary(Unary, Operand),
    Binary(Binary, Operand, Operand),
    Compare(Compare, Operand, Operand),
    /// Rust's `as`, to the type of the result.
    Cast(Operand),
    Bitcast(Operand),
    Math(Math, Vec<Operand>),
    Select {
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    },
    /// `choices[index]`
    Pick {
        index: Operand,
        choices: Vec<Operand>,
    },
    GetLocal {
        local: LocalId,
        index: Operand,
    },
    Load(Access),
    /// The holder's token from the pool of `count`.
    Token {
        count: InputId,
        holder: Holder,
    },
    /// The running lane's own, of a value that differs between the lanes of a team. Nothing else may compute with one.
    Own(Operand),
    /// The `value` that another lane has, or anything if there is no such lane. Every lane of the team takes part.
    Shuffle {
        value: Operand,
        lane: Operand,
    },
    /// A bit for each of the first 64 lanes of the team, all of which take part.
    Ballot(Operand),
}

/// Who holds a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    /// The lanes that run one iteration of a region this deep, or one thread outside teams.
    Iteration {
        depth: usize,
    },
    Team,
}

/// One scalar inside one element of a view. The indices are in bounds.
#[derive(Clone, Debug)]
pub struct Access {
    pub view: ViewId,
    pub indices: Vec<Operand>,
    pub byte_offset: Operand,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Neg,
    Not,
}

/// Shifts take their count modulo the width. `Min` and `Max` pass over a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compare {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// A function of the maths library, or of integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Math {
    Abs,
    Acos,
    Acosh,
    Asin,
    Asinh,
    Atan,
    Atan2,
    Atanh,
    Cbrt,
    Ceil,
    Copysign,
    Cos,
    Cosh,
    Erf,
    Erfc,
    Exp,
    Exp2,
    ExpM1,
    Floor,
    Gamma,
    Hypot,
    Ln,
    Ln1p,
    LnGamma,
    Log10,
    Log2,
    MulAdd,
    Powf,
    Powi,
    Round,
    RoundTiesEven,
    Sin,
    Sinh,
    Sqrt,
    Tan,
    Tanh,
    Trunc,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    /// The high half of the product of two `u64`s.
    MulHigh,
    /// An integer to the power of a `u32`.
    WrappingPow,
    /// The floor of an unsigned integer's logarithm, to a base of 2 or more. It is a `u32`, and zero for zero.
    IntegerLog,
}

/// All are relaxed. Each but `Store` gives the old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Load,
    Store,
    Swap,
    Add,
    Sub,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl AtomicOp {
    /// Whether the new value is made from the old one and the operand.
    pub const fn combines(self) -> bool {
        !matches!(self, Self::Load | Self::Store | Self::Swap)
    }
}

impl Binary {
    /// The exact result on integers, where there is one whatever the width.
    pub fn exact(self, left: i128, right: i128) -> Option<i128> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Sub => left.checked_sub(right),
            Self::Mul => left.checked_mul(right),
            Self::Div => left.checked_div(right),
            Self::Rem => left.checked_rem(right),
            Self::And => Some(left & right),
            Self::Or => Some(left | right),
            Self::Xor => Some(left ^ right),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
            Self::Shl | Self::Shr => None,
        }
    }
}
