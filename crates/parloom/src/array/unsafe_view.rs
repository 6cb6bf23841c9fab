//! The view that the ownership check passes over.

use std::fmt;

use parloom_compiler::syntax;

use super::element::Written;
use super::{View, ViewMut};
use crate::backend::Arguments;
use crate::kernel::Capture;
use crate::value::Portable;

/// A view that is exempt from the ownership check, for writes that only the programmer knows to be disjoint.
///
/// [`Array::assume_disjoint`](crate::Array::assume_disjoint) makes one. Inside a kernel it is a [`ViewMut`], and its
/// indices are still checked against its shape.
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let mut a = Array::<usize, 1>::zeros(&dev, "a", [7])?;
/// // SAFETY: multiplying by 3 permutes the remainders of 7, so no two iterations write one element.
/// let mut cells = unsafe { a.assume_disjoint() };
/// parallel_for!(dev, "shuffle", 0..7_usize, |i| cells[3 * i % 7] = i)?;
/// assert_eq!(a.to_vec()?, [0, 5, 3, 1, 6, 4, 2]);
/// # Ok(())
/// # }
/// ```
pub struct UnsafeView<'a, T, const N: usize>(pub(super) ViewMut<'a, T, N>);

impl<T: Portable, const N: usize> UnsafeView<'_, T, N> {
    /// A shared borrow of the same elements.
    #[inline]
    pub fn view(&self) -> View<'_, T, N> {
        self.0.view()
    }

    /// A kernel that only reads cannot race.
    #[doc(hidden)]
    #[inline]
    pub fn __capture(&self) -> View<'_, T, N> {
        self.view()
    }

    #[doc(hidden)]
    #[inline]
    pub fn __capture_for_writing(&mut self) -> Exempt<'_, T, N> {
        Exempt(self.0.__capture_for_writing())
    }
}

#[derive(Clone, Copy)]
pub struct Exempt<'a, T, const N: usize>(Written<'a, T, N>);

impl<'v, T: Portable, const N: usize> Capture for Exempt<'v, T, N> {
    type Open = ViewMut<'v, T, N>;

    fn describe(captures: &mut Vec<syntax::Capture>) {
        captures.push(syntax::Capture::View { element: T::TYPE, rank: N, kind: syntax::ViewKind::Unsafe });
    }

    #[inline]
    fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) {
        self.0.pass(arguments);
    }

    #[inline(always)]
    fn open(self) -> Self::Open {
        self.0.open()
    }
}

impl<T, const N: usize> fmt::Debug for UnsafeView<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("UnsafeView").field(&self.0.view).finish()
    }
}
