//! Bounds whose only purpose is to fail with a useful message, or to stop a program whose IR would be wrong.

use super::Aggregate;
use crate::value::Portable;

#[inline(always)]
pub fn assert_portable<T: Portable>() {}

/// The IR reads a receiver through every reference, so it would lose the writes of a `self` that was a `&mut` itself.
pub fn assert_receiver<T: Aggregate + ?Sized>() {}

/// Compiles only where both name one function.
pub fn same_function<F>(_: F, _: F) {}

#[diagnostic::on_unimplemented(
    message = "this `#[portable]` function can only be called from a kernel",
    label = "its views may be in a device's memory",
    note = "call it inside `parallel_for!` or `parallel_reduce!`, or read elements with `get([..])` or `to_vec()`"
)]
pub trait CallableOnHost {}

#[diagnostic::on_unimplemented(
    message = "this function is not `#[portable]`",
    label = "a kernel cannot call it",
    note = "put `#[portable]` on its definition; of the standard library, kernels can call `mem::swap`, \
            `mem::replace`, `cmp::min`, `cmp::max` and `array::from_fn`, written with their modules"
)]
pub trait MarkedPortable {}

/// What a function's name stands for where it has no twin.
pub struct PlainFunction;

pub trait Twin {
    fn __portable() {}
}

impl<T: MarkedPortable> Twin for T {}

#[diagnostic::on_unimplemented(
    message = "this method of `{Self}` is not `#[portable]`",
    label = "a kernel cannot call it",
    note = "put `#[portable]` on its `impl`, and on its trait if it has one"
)]
pub trait HasThisMethodMarkedPortable {}

/// The macros implement this for a user's type, which conflicts with the `impl` below if the type has `Deref`. The IR
/// reads fields and receivers directly, so it would part from the host's code on such a type.
pub trait PortableTypesCannotImplementDeref {}

impl<T: std::ops::Deref> PortableTypesCannotImplementDeref for T {}

/// Likewise, because the IR runs no destructors.
pub trait PortableTypesCannotImplementDrop {}

#[expect(drop_bounds, reason = "it is the `impl` of `Drop` itself that matters")]
impl<T: Drop> PortableTypesCannotImplementDrop for T {}

/// The type that the macros give one variable, in code that never runs, to see that rustc resolves names as they did.
pub struct Binder<const VARIABLE: u32>;

#[diagnostic::on_unimplemented(
    message = "a macro or an item has brought two meanings of this name into one kernel",
    label = "this is not the variable that its spelling suggests",
    note = "rename one of them"
)]
pub trait IsBinder<const VARIABLE: u32> {}

#[diagnostic::do_not_recommend]
impl<const VARIABLE: u32> IsBinder<VARIABLE> for Binder<VARIABLE> {}

impl<const VARIABLE: u32> Binder<VARIABLE> {
    pub fn names(_: &impl IsBinder<VARIABLE>) {}
}

#[diagnostic::on_unimplemented(
    message = "in a kernel, `None` and `Some` must be those of `Option`",
    note = "write this variant with the name of its enum"
)]
pub trait IsOption {}

impl IsOption for Option<()> {}

pub fn assert_option(_: impl IsOption) {}
