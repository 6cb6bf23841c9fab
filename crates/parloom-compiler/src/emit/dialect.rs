//! What differs between the GPU languages.

use crate::ir::AtomicOp;
use crate::scalar::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Cuda,
    Hip,
    /// OpenCL C 1.2, with Intel's subgroups where the schedule has shuffles.
    OpenCl,
}

/// What not every device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    pub doubles: bool,
    /// Atomics on 64 bits.
    pub wide_atomics: bool,
    /// A thread may wait for a lock, because the one that holds it keeps running.
    pub locks: bool,
    /// `f32` keeps its subnormals, and there is a way to round each operation on it correctly.
    pub exact_singles: bool,
}

impl Features {
    pub const ALL: Self = Self { doubles: true, wide_atomics: true, locks: true, exact_singles: true };
}

impl Dialect {
    /// Defines the types, qualifiers and `pl_` primitives that generated code is written in.
    pub(super) fn prelude(self) -> &'static [&'static str] {
        match self {
            Self::Cuda => &[include_str!("c/cuda_and_hip.h"), include_str!("c/cuda.h")],
            Self::Hip => &[include_str!("c/cuda_and_hip.h"), include_str!("c/hip.h")],
            Self::OpenCl => &[include_str!("c/opencl.h")],
        }
    }

    /// Whether an address is passed as a buffer and an offset.
    pub(super) fn passes_buffers(self) -> bool {
        self == Self::OpenCl
    }

    /// Whether each branch holds a mask of lanes in scalar registers, which spill when a loop of branches is unrolled.
    pub(super) fn masks_take_registers(self) -> bool {
        self == Self::Hip
    }

    /// The function that makes `op` one instruction, where there is one.
    pub(super) fn native_atomic(self, op: AtomicOp, ty: Scalar) -> Option<String> {
        let (camel_case, opencl) = match op {
            _ if ty.size() < 4 => return None,
            // HIP's plain `atomicAdd` of a float is a loop, in case the memory is the host's. Arrays never are.
            AtomicOp::Add if ty.is_float() && self == Self::Hip => return Some("unsafeAtomicAdd".into()),
            AtomicOp::Add if !(ty.is_float() && self == Self::OpenCl) => ("Add", "add"),
            _ if ty.is_float() => return None,
            AtomicOp::Swap => ("Exch", "xchg"),
            AtomicOp::Min => ("Min", "min"),
            AtomicOp::Max => ("Max", "max"),
            AtomicOp::And => ("And", "and"),
            AtomicOp::Or => ("Or", "or"),
            AtomicOp::Xor => ("Xor", "xor"),
            AtomicOp::Add | AtomicOp::Load | AtomicOp::Store | AtomicOp::Sub | AtomicOp::Mul => return None,
        };
        Some(match self {
            Self::Cuda | Self::Hip => format!("atomic{camel_case}"),
            Self::OpenCl if ty.size() == 8 => format!("atom_{opencl}"),
            Self::OpenCl => format!("atomic_{opencl}"),
        })
    }
}
