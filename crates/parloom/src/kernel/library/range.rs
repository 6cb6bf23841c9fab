//! Ranges as values.

use std::ops::{Range, RangeInclusive};

use parloom_compiler::syntax::Builtin;
use parloom_macros::extension;

use crate::backend::Context;
use crate::kernel::{Called, builtins};
use crate::value::Number;

builtins! {
    Ends = Builtin::Ends;
    Len = Builtin::Len;
}

pub trait RangeBuiltins<T> {
    /// Stands for no method of Rust's.
    #[expect(non_snake_case, reason = "it is the twin of `__ends`")]
    fn __portable___ends(&self, context: Context) -> Called<(T, T), Ends>;

    #[inline(always)]
    fn __portable_len(&self, _: Context) -> Called<usize, Len>
    where
        Self: ExactSizeIterator,
    {
        Called::new(self.len())
    }
}

impl<T: Number> RangeBuiltins<T> for Range<T> {
    #[inline(always)]
    fn __portable___ends(&self, _: Context) -> Called<(T, T), Ends> {
        Called::new((self.start, self.end))
    }
}

/// Kernels never advance a range, so it is never exhausted.
impl<T: Number> RangeBuiltins<T> for RangeInclusive<T> {
    #[inline(always)]
    fn __portable___ends(&self, _: Context) -> Called<(T, T), Ends> {
        Called::new((*self.start(), *self.end()))
    }
}

#[extension(RangeMethods<T>: Sized)]
impl<T: Number> Range<T> {
    fn contains(&self, item: &T) -> bool {
        self.start <= *item && *item < self.end
    }

    fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }

    fn clone(&self) -> Self {
        self.start..self.end
    }
}

#[extension(InclusiveRangeMethods<T>: Sized)]
impl<T: Number> RangeInclusive<T> {
    fn contains(&self, item: &T) -> bool {
        let (first, last) = self.__ends();
        first <= *item && *item <= last
    }

    fn is_empty(&self) -> bool {
        let (first, last) = self.__ends();
        !(first <= last)
    }

    fn clone(&self) -> Self {
        let (first, last) = self.__ends();
        first..=last
    }
}
