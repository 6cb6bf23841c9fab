//! What the macros' expansions are made of: slots, captures, the twins of standard methods, and the launch.

mod capture;
mod carry;
mod launch;
pub mod numeric;
mod operator;
mod patterns;
mod slot;

pub use capture::{Capture, CaptureReference, CaptureValue, Name};
pub use launch::{device, label, launch};
pub use operator::{Operands, Operator, op};
pub use patterns::{parallel_for, parallel_reduce, parallel_scan};
pub(crate) use slot::builtin;
pub use slot::{Called, Describe, Slot, called, definition};

use crate::space::Axis;

/// Passes what a kernel's `for` can loop over.
#[inline(always)]
pub fn counted<A: Axis>(range: A) -> A {
    range
}

/// A closure can have attributes only as an argument.
#[inline(always)]
pub fn inlined<F>(closure: F) -> F {
    closure
}

#[inline(always)]
pub fn assert_portable<T: crate::Portable>() {}

#[diagnostic::on_unimplemented(
    message = "this `#[portable]` function can only be called from a kernel",
    label = "its views may be in a device's memory",
    note = "call it inside `parallel_for!` or `parallel_reduce!`, or read elements with `get([..])` or `to_vec()`"
)]
pub trait CallableOnHost {}

/// The type that the macros give one variable, in code that never runs, to see that rustc resolves names as they did.
pub struct Binder<const VARIABLE: u32>;

#[diagnostic::on_unimplemented(
    message = "a macro has brought two variables of this name into one kernel",
    label = "this is not the variable that its spelling suggests",
    note = "rename one of them"
)]
pub trait IsBinder<const VARIABLE: u32> {}

#[diagnostic::do_not_recommend]
impl<const VARIABLE: u32> IsBinder<VARIABLE> for Binder<VARIABLE> {}

impl<const VARIABLE: u32> Binder<VARIABLE> {
    pub fn names(_: &impl IsBinder<VARIABLE>) {}
}
