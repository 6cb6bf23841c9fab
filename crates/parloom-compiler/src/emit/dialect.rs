//! What differs between the GPU languages.

use crate::ir::AtomicOp;
use crate::scalar::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Cuda,
}

impl Dialect {
    /// Defines the types, qualifiers and `pl_` primitives that generated code is written in.
    pub(super) fn prelude(self) -> &'static str {
        match self {
            Self::Cuda => include_str!("c/cuda.h"),
        }
    }

    /// The function that makes `op` one instruction, where there is one.
    pub(super) fn native_atomic(self, op: AtomicOp, ty: Scalar) -> Option<&'static str> {
        match op {
            AtomicOp::Add => Some("atomicAdd"),
            _ if ty.is_float() => None,
            AtomicOp::Swap => Some("atomicExch"),
            AtomicOp::Min => Some("atomicMin"),
            AtomicOp::Max => Some("atomicMax"),
            AtomicOp::And => Some("atomicAnd"),
            AtomicOp::Or => Some("atomicOr"),
            AtomicOp::Xor => Some("atomicXor"),
            AtomicOp::Load | AtomicOp::Store | AtomicOp::Sub => None,
        }
    }
}
