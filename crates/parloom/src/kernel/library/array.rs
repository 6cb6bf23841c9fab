//! Rust's own arrays and slices.

use std::slice;

use parloom_compiler::syntax::{Builtin, Iteration};
use parloom_macros::extension;

use crate::backend::{Context, Indexed, caller, out_of_bounds};
use crate::kernel::{Called, Structural, builtins};

builtins! {
    Len = Builtin::Len;
    Iter = Builtin::Iteration(Iteration::Iter);
    IterMut = Builtin::Iteration(Iteration::IterMut);
    Map = Builtin::Iteration(Iteration::MapArray);
}

#[cold]
#[inline(never)]
#[track_caller]
fn bad_item(index: usize, len: usize) -> ! {
    Context::abandon(out_of_bounds(Indexed::Local, 0, index as i128, len as u64, caller()))
}

/// Indexing fails with the same errors as a view's.
pub trait SliceBuiltins<T> {
    #[track_caller]
    fn __element(&self, context: Context, index: usize) -> &T;

    #[track_caller]
    fn __element_mut(&mut self, context: Context, index: usize) -> &mut T;

    fn __portable_len(&self, context: Context) -> Called<usize, Len>;

    fn __portable_iter(&self, context: Context) -> Called<slice::Iter<'_, T>, Iter>;

    fn __portable_iter_mut(&mut self, context: Context) -> Called<slice::IterMut<'_, T>, IterMut>;
}

impl<T> SliceBuiltins<T> for [T] {
    #[inline(always)]
    fn __element(&self, _: Context, index: usize) -> &T {
        if index < self.len() { &self[index] } else { bad_item(index, self.len()) }
    }

    #[inline(always)]
    fn __element_mut(&mut self, _: Context, index: usize) -> &mut T {
        if index < self.len() { &mut self[index] } else { bad_item(index, self.len()) }
    }

    #[inline(always)]
    fn __portable_len(&self, _: Context) -> Called<usize, Len> {
        Called::new(self.len())
    }

    #[inline(always)]
    fn __portable_iter(&self, _: Context) -> Called<slice::Iter<'_, T>, Iter> {
        Called::new(self.iter())
    }

    #[inline(always)]
    fn __portable_iter_mut(&mut self, _: Context) -> Called<slice::IterMut<'_, T>, IterMut> {
        Called::new(self.iter_mut())
    }
}

pub trait ArrayBuiltins<T, const N: usize> {
    fn __portable_map<U>(self, context: Context, convert: impl FnMut(T) -> U) -> Called<[U; N], Map>;
}

impl<T, const N: usize> ArrayBuiltins<T, N> for [T; N] {
    #[inline(always)]
    fn __portable_map<U>(self, _: Context, convert: impl FnMut(T) -> U) -> Called<[U; N], Map> {
        Called::new(self.map(convert))
    }
}

#[extension(SliceMethods<T>)]
impl<T> [T] {
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn swap(&mut self, a: usize, b: usize)
    where
        T: Copy,
    {
        (self[a], self[b]) = (self[b], self[a]);
    }

    fn reverse(&mut self)
    where
        T: Copy,
    {
        for k in 0..self.len() / 2 {
            self.swap(k, self.len() - 1 - k);
        }
    }

    fn fill(&mut self, value: T)
    where
        T: Copy,
    {
        for item in self {
            *item = value;
        }
    }

    fn contains(&self, value: &T) -> bool
    where
        T: PartialEq + Structural,
    {
        self.iter().any(|item| item == value)
    }
}
