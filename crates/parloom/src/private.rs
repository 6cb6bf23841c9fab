//! What the macros' expansions refer to. None of it is a stable API.

pub use crate::array::coordinate;
pub use crate::backend::{Context, Programs, Words};
pub use crate::irregular::races;
pub use crate::kernel::{
    Binder, CallableOnHost, Called, Describe, Name, Operands, Operator, Slot, assert_portable, called, counted,
    definition, device, inlined, label, launch, op, parallel_for, parallel_reduce, parallel_scan,
};
pub use crate::value::PortableTypesCannotImplementDeref;
pub use parloom_compiler::syntax;
pub use parloom_macros::kernel;

pub mod tree {
    pub use parloom_compiler::ir::{Binary, Compare, Unary};
    pub use parloom_compiler::syntax::{Arm, Checking, Expr, Function, Member, Operator, Pattern, Receiver, Statement};
}

/// The traits whose methods a kernel's host code calls.
pub mod methods {
    pub use crate::array::{HostSlice as _, LocalArray as _};
    pub use crate::kernel::numeric::traits::*;
    pub use crate::kernel::{CaptureReference as _, CaptureValue as _};
}
