//! Atomic views.

#[doc(hidden)]
mod cell;
mod fence;
mod hardware;

use std::fmt;
use std::marker::PhantomData;

pub use cell::{AtomicCell, Held};
pub use fence::memory_fence;
use parloom_compiler::syntax::{self, Builtin, ViewMethod};

use super::element::Coordinates;
use super::row::HasRows;
use super::{Coordinate, View, ViewMut};
use crate::backend::{Arguments, Atomic, Context, PrivateCopies};
use crate::kernel::{Called, Capture, Describe, builtin};
use crate::value::Zeroable;

/// What a kernel's host code has in scope.
pub mod traits {
    #[cfg(feature = "num-complex")]
    pub use super::cell::complex::ComplexAtomicMethods as _;
    pub use super::cell::{AtomicMethods as _, PlainField as _};
}

/// A view through which any iteration may update any element. Indexing it in a kernel gives an [`AtomicCell`].
///
/// Updates whose results are unused are gathered in registers or private copies where that is possible, so that a sum
/// into one cell runs as fast as a reduction. This makes it the scatter-add too: each launch picks atomics or copies.
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let mut counts = Array::<u32, 1>::zeros(&dev, "counts", [3])?;
/// let bins = counts.atomic();
/// parallel_for!(dev, "histogram", 0..10_usize, |i| {
///     bins[i % 3].fetch_add(1);
/// })?;
/// assert_eq!(counts.to_vec()?, [4, 3, 3]);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Copy)]
pub struct AtomicView<'a, T, const N: usize> {
    view: View<'a, T, N>,
    /// No other thread touches the elements, so that plain instructions serve.
    alone: bool,
    /// Two host threads cannot launch on one view at once, so a launch knows every access that it may meet.
    not_send: PhantomData<*mut T>,
}

impl<'a, T: Zeroable, const N: usize> AtomicView<'a, T, N> {
    pub(super) fn new(elements: ViewMut<'a, T, N>) -> Self {
        Self { view: elements.view, alone: false, not_send: PhantomData }
    }

    /// On the CPU a team is one thread.
    #[inline(always)]
    pub(crate) fn of_scratch(scratch: ViewMut<'a, T, N>) -> Self {
        Self { view: scratch.view, alone: true, not_send: PhantomData }
    }

    /// The extent of each axis. Kernels can call this too.
    pub fn shape(&self) -> [usize; N] {
        self.view.shape()
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn __portable_shape(&self, context: Context) -> Called<[usize; N], impl Describe + use<T, N>> {
        self.view.__portable_shape(context)
    }

    /// As [`View::row`].
    pub fn row<const M: usize>(&self, index: usize) -> AtomicView<'a, T, M>
    where
        [usize; N]: HasRows<M>,
    {
        AtomicView { view: self.view.row(index), alone: self.alone, not_send: PhantomData }
    }

    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn __portable_row<const M: usize, C: Coordinate>(
        &self,
        context: Context,
        index: C,
    ) -> Called<AtomicView<'a, T, M>, impl Describe + use<T, N, M, C>>
    where
        [usize; N]: HasRows<M>,
    {
        let row = AtomicView { view: self.view.checked_row(context, index), alone: self.alone, not_send: PhantomData };
        builtin(row, || Builtin::View(ViewMethod::Row))
    }

    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn __element(&self, context: Context, index: impl Coordinates<N>) -> Held<AtomicCell<'a, T>> {
        AtomicCell::at(self.view.address(context, index), self.alone)
    }

    #[doc(hidden)]
    #[inline]
    pub fn __capture(&self) -> Self {
        *self
    }
}

impl<T: Zeroable, const N: usize> Capture for AtomicView<'_, T, N> {
    type Open = Self;

    fn describe(captures: &mut Vec<syntax::Capture>) {
        captures.push(syntax::Capture::View { element: T::TYPE, rank: N, kind: syntax::ViewKind::Atomic });
    }

    #[inline]
    fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) {
        self.view.pass_as(
            arguments,
            Some(Atomic { bytes: self.view.layout.span() * size_of::<T>(), merge: hardware::merge }),
        );
    }

    #[inline]
    fn privatise(&mut self, copies: &mut PrivateCopies<'_>) {
        if let Some(first) = copies.next_view() {
            (self.view.first, self.alone) = (first.cast(), true);
        }
    }

    #[inline(always)]
    fn open(self) -> Self {
        self
    }
}

impl<T, const N: usize> fmt::Debug for AtomicView<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AtomicView").field(&self.view).finish()
    }
}
