//! Slots: zero-sized values whose types record what rustc inferred at one place in a body.

use std::marker::PhantomData;

use parloom_compiler::syntax::{Builtin, Callee, Definition, Function, Resolved};

use crate::backend::Words;
use crate::value::Portable;

pub struct Slot<T>(PhantomData<fn(T) -> T>);

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

impl<T> Slot<T> {
    #[inline(always)]
    #[expect(clippy::new_without_default, reason = "only macros make slots")]
    pub fn new() -> Self {
        Self(PhantomData)
    }

    #[inline(always)]
    pub fn tie(self, value: T) -> T {
        value
    }

    #[inline(always)]
    pub fn none(self) -> Option<T> {
        None
    }

    #[inline(always)]
    pub fn call<R>(self, called: Called<R, T>) -> R {
        called.value
    }

    pub fn constant(self, value: T) -> Resolved
    where
        T: Portable,
    {
        Resolved::Constant(T::TYPE, Words::of(&value))
    }

    pub fn ty(self) -> Resolved
    where
        T: Portable,
    {
        Resolved::Type(T::TYPE)
    }

    pub fn callee(self) -> Resolved
    where
        T: Describe,
    {
        Resolved::Function(T::callee())
    }
}

pub fn definition<const N: usize>(function: &'static Function, resolved: [Resolved; N]) -> Definition {
    Definition { function, resolved: resolved.into() }
}

/// What a function's twin returns: the value, in a type that says which function it was.
///
/// That type holds the types of the function's own callees, so recursion does not compile.
pub struct Called<R, D> {
    value: R,
    callee: PhantomData<D>,
}

pub trait Describe {
    fn callee() -> Callee;
}

impl<R, D> Called<R, D> {
    #[inline(always)]
    pub(crate) fn new(value: R) -> Self {
        Self { value, callee: PhantomData }
    }
}

/// A closure that captures nothing of any size, and so can be called given only its type.
pub struct Stateless<F>(F);

impl<F: Copy + Fn() -> R, R> Stateless<F> {
    /// Gives `None` where the closure has state after all. Whoever names this type was handed a value of `F`.
    pub(super) fn try_call() -> Option<R> {
        // SAFETY: `F` has no bytes, and it is `Copy`, so this is one more copy of the value that was handed over.
        (size_of::<F>() == 0).then(|| unsafe { std::ptr::dangling::<F>().read() }())
    }

    pub(super) fn call() -> R {
        const { assert!(size_of::<F>() == 0, "a kernel's definition may name only constants") };
        Self::try_call().expect("the closure has no size")
    }
}

impl<F: Copy + Fn() -> Callee> Describe for Stateless<F> {
    fn callee() -> Callee {
        Self::call()
    }
}

#[inline(always)]
pub fn called<R, F: Copy + Fn() -> Callee>(value: R, _: F) -> Called<R, Stateless<F>> {
    Called::new(value)
}

#[inline(always)]
pub(crate) fn builtin<R, F: Copy + Fn() -> Builtin>(value: R, _: F) -> Called<R, BuiltinOf<F>> {
    Called::new(value)
}

pub struct BuiltinOf<F>(F);

impl<F: Copy + Fn() -> Builtin> Describe for BuiltinOf<F> {
    fn callee() -> Callee {
        Callee::Builtin(Stateless::<F>::call())
    }
}
