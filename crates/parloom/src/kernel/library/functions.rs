//! Free functions, which the macros know by their paths, and a few methods that belong nowhere else.

use parloom_compiler::syntax::{Builtin, Callee, Iteration};
use parloom_macros::extension;

use crate::backend::Context;
use crate::kernel::{Aggregate, Called, Describe};
use crate::value::Primitive;

/// Has each function's twin.
pub struct Standard;

#[extension(Functions)]
impl Standard {
    fn swap<T: Copy>(a: &mut T, b: &mut T) {
        (*a, *b) = (*b, *a);
    }

    fn replace<T: Copy>(place: &mut T, value: T) -> T {
        let old = *place;
        *place = value;
        old
    }

    fn min<T: Primitive + Ord + Copy>(a: T, b: T) -> T {
        if b < a { b } else { a }
    }

    fn max<T: Primitive + Ord + Copy>(a: T, b: T) -> T {
        if b < a { a } else { b }
    }
}

pub struct FromFn<const N: usize>;

impl<const N: usize> Describe for FromFn<N> {
    fn callee() -> Callee {
        Callee::Builtin(Builtin::Iteration(Iteration::FromFn(N)))
    }
}

impl Standard {
    #[inline(always)]
    pub fn __portable_from_fn<T, const N: usize, F: FnMut(usize) -> T>(
        item: F,
        _: Context,
    ) -> Called<[T; N], FromFn<N>> {
        Called::new(std::array::from_fn(item))
    }
}

#[extension(BoolMethods: Sized)]
impl bool {
    fn then<T, F: FnOnce() -> T>(self, value: F) -> Option<T> {
        if self { Some(value()) } else { None }
    }

    fn then_some<T>(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }
}

#[extension(Duplicate: Sized)]
impl<T: Aggregate + Copy> T {
    fn clone(&self) -> Self {
        *self
    }
}
