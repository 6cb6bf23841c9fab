//! Bounds whose only purpose is to fail with a useful message, or to stop a program whose IR would be wrong.

use super::{Aggregate, Called, Slot};
use crate::array::{AtomicView, View};
use crate::irregular::{Offsets, OffsetsView, UniqueIndices, UniqueIndicesView};
use crate::value::{Portable, for_tuples};

#[inline(always)]
pub fn assert_portable<T: Portable>() {}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot cast `{Self}`",
    note = "`as` takes a number, a `bool` or an enum that derives `Portable`; put `*` before a reference to one"
)]
pub trait Castable {}

#[diagnostic::do_not_recommend]
impl<T: Portable> Castable for T {}

#[inline(always)]
pub fn castable<T: Castable>(operand: T) -> T {
    operand
}

/// The IR reads a receiver through every reference, so it would lose the writes of a `self` that was a `&mut` itself.
pub fn assert_receiver<T: Receiver + ?Sized>() {}

#[diagnostic::on_unimplemented(
    message = "a `#[portable]` trait cannot be implemented for `{Self}`; implement it for a portable value or a view"
)]
pub trait Receiver {}

#[diagnostic::do_not_recommend]
impl<T: Aggregate + ?Sized> Receiver for T {}

/// Compiles only where both name one function.
pub fn same_function<F>(_: F, _: impl IsStandard<F>) {}

#[diagnostic::on_unimplemented(
    message = "a kernel takes this path for the standard function's, but it names another",
    note = "make the function `#[portable]`, import it, and call it without its module"
)]
pub trait IsStandard<Function> {}

#[diagnostic::do_not_recommend]
impl<F> IsStandard<F> for F {}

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
    note = "put `#[portable]` on its `impl`, and on its trait if it has one",
    note = "if it belongs to another library, call it before the launch or write it out"
)]
// For a reference rustc drops the message and quotes the next line, so that has the remedy too.
pub trait HasThisMethodMarkedPortable {} // This method is not `#[portable]`: put that on its `impl`.

#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a function by its name, or a closure from outside",
    label = "a device cannot run this",
    note = "pass a closure that is written in the kernel, such as `|x| square(x)` for a `#[portable]` function"
)]
pub trait WrittenInKernel {
    /// It cannot be resolved, which keeps rustc from reporting on the capture's uses.
    type Capture;

    fn never(&self) -> !;
}

/// Gives a captured function a message of its own.
pub trait HostFunction<Arguments> {
    fn __capture(&self) -> <Self as WrittenInKernel>::Capture
    where
        Self: WrittenInKernel,
    {
        self.never()
    }
}

macro_rules! host_functions {
    ($(($($argument:ident $number:tt)*))*) => {$(
        impl<Function: FnOnce($($argument),*) -> Output, Output, $($argument),*> HostFunction<($($argument,)*)> for Function {}
    )*};
}

host_functions!(());
for_tuples!(host_functions);

#[diagnostic::on_unimplemented(
    message = "a kernel cannot write to `{Self}`",
    label = "this is assigned to, or borrowed mutably",
    note = "write to an `Array` or a `ViewMut`, and update an atomic view with `store` or `fetch_add`",
    note = "to change a number or a Rust array within one iteration, copy it with `let mut` in the kernel"
)]
pub trait Writable {
    /// As [`WrittenInKernel::Capture`].
    type Capture;

    fn never(&self) -> !;
}

/// Gives a write to a capture that can only be read a message of its own.
pub trait ReadOnly {
    fn __capture_for_writing(&self) -> <Self as Writable>::Capture
    where
        Self: Writable,
    {
        self.never()
    }
}

impl<T: Portable> ReadOnly for T {}
impl<T, const N: usize> ReadOnly for View<'_, T, N> {}
impl<T, const N: usize> ReadOnly for AtomicView<'_, T, N> {}
impl<I> ReadOnly for Offsets<I> {}
impl<I> ReadOnly for OffsetsView<'_, I> {}
impl<I> ReadOnly for UniqueIndices<I> {}
impl<I> ReadOnly for UniqueIndicesView<'_, I> {}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot index `{Self}`",
    label = "this is not an array or a view",
    note = "give all of an array's indices at once, as in `a[[i, j]]`",
    note = "in place of an `impl Index`, write a `#[portable]` method"
)]
pub trait IsArray {}

/// Where no other type has these methods, rustc finds this trait and reports its bound.
pub trait Indexed {
    fn __element(&self) {}

    fn __element_mut(&self) {}
}

impl<T: IsArray> Indexed for T {}

/// Marks the twin of a method that takes `&mut self`.
pub struct ChangesSelf;

#[diagnostic::on_unimplemented(
    message = "this method takes `&mut self`, so the kernel must show that it writes here",
    label = "this is borrowed only for reading",
    note = "put `&mut` before what the method changes: `(&mut a[i]).method()` or `(&mut fields).method()`"
)]
pub trait OnlyReadsSelf {}

#[diagnostic::do_not_recommend]
impl OnlyReadsSelf for () {}

#[inline(always)]
pub fn call_reading<R, D>(_: Slot<D>, called: Called<R, D, impl OnlyReadsSelf>) -> R {
    called.value
}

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

#[diagnostic::do_not_recommend]
impl IsOption for Option<()> {}

pub fn assert_option(_: impl IsOption) {}
