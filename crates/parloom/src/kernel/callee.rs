//! The types through which a call says which function it reached.

use std::cell::RefCell;
use std::marker::PhantomData;

use parloom_compiler::syntax::{Builtin, Callee};

/// What a function's twin returns: the value, in a type that says which function it was.
///
/// That type holds the types of the function's own callees, so plain recursion does not compile.
pub struct Called<R, D, Receiver = ()> {
    pub(super) value: R,
    callee: PhantomData<(D, Receiver)>,
}

pub trait Describe {
    fn callee() -> Callee;
}

impl<R, D, Receiver> Called<R, D, Receiver> {
    #[inline(always)]
    pub(crate) fn new(value: R) -> Self {
        Self { value, callee: PhantomData }
    }
}

/// A closure that captures nothing of any size, and so can be called given only its type.
pub struct Stateless<F>(F);

impl<F: Copy> Stateless<F> {
    /// Gives `None` where the closure has state after all. Whoever names this type was shown a value of `F`.
    pub(super) fn try_get() -> Option<F> {
        // SAFETY: `F` has no bytes, and it is `Copy`, so this is one more copy of the value that was shown.
        (size_of::<F>() == 0).then(|| unsafe { std::ptr::dangling::<F>().read() })
    }

    pub(super) fn get() -> F {
        const { assert!(size_of::<F>() == 0, "a kernel's definition may name only constants") };
        Self::try_get().expect("the closure has no size")
    }
}

impl<F: Copy + Fn() -> Callee> Describe for Stateless<F> {
    fn callee() -> Callee {
        Self::get()()
    }
}

#[inline(always)]
pub fn called<R, F: Copy + Fn() -> Callee, Receiver>(value: R, _: F) -> Called<R, Stateless<F>, Receiver> {
    Called::new(value)
}

#[inline(always)]
pub(crate) fn builtin<R, F: Copy + Fn() -> Builtin>(value: R, _: F) -> Called<R, BuiltinOf<F>> {
    Called::new(value)
}

pub struct BuiltinOf<F>(F);

impl<F: Copy + Fn() -> Builtin> Describe for BuiltinOf<F> {
    fn callee() -> Callee {
        Callee::Builtin(Stateless::<F>::get()())
    }
}

/// Declares types that each stand for one builtin.
macro_rules! builtins {
    ($($name:ident = $builtin:expr;)*) => {$(
        pub struct $name;

        impl $crate::kernel::Describe for $name {
            fn callee() -> parloom_compiler::syntax::Callee {
                parloom_compiler::syntax::Callee::Builtin($builtin)
            }
        }
    )*};
}
pub(crate) use builtins;

type Description = fn() -> Option<Callee>;

/// A definition holds those of its callees, so one that reaches itself through a trait or an operator would never end.
pub(super) fn unless_recursive(describe: Description) -> Option<Callee> {
    thread_local! {
        static OPEN: RefCell<Vec<Description>> = const { RefCell::new(Vec::new()) };
    }
    // A thread that is ending has no list, and may still launch.
    if OPEN.try_with(|open| open.borrow().iter().any(|other| std::ptr::fn_addr_eq(*other, describe))) == Ok(true) {
        return Some(Callee::Refused(
            "a function or operator cannot use itself, because calls are inlined; use a loop",
        ));
    }
    let _ = OPEN.try_with(|open| open.borrow_mut().push(describe));
    let callee = describe();
    let _ = OPEN.try_with(|open| open.borrow_mut().pop());
    callee
}
