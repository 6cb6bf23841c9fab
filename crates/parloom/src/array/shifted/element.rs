//! Shifted arrays and views as kernels see them.

use std::ops::{Index, IndexMut};

use parloom_compiler::syntax::{self, Builtin, ViewMethod};

use super::Shifted;
use crate::array::atomic::{AtomicCell, Held};
use crate::array::element::{AnyCoordinate, Coordinates, Written};
use crate::array::{Array, AtomicView, UnsafeView, View, ViewMut};
use crate::backend::{Arguments, Context, PrivateCopies};
use crate::kernel::diagnostics::ReadOnly;
use crate::kernel::{Aggregate, Called, Capture, Describe, Key, Part, builtin};
use crate::value::{Portable, Zeroable};

/// A user's index, with the lower bounds that it counts from.
#[derive(Clone, Copy)]
struct Relative<I, const N: usize>(I, [isize; N]);

#[diagnostic::do_not_recommend]
impl<I: Coordinates<N>, const N: usize> Coordinates<N> for Relative<I, N> {
    const IS_SHIFTED: bool = true;

    #[inline(always)]
    fn along(self, axis: usize) -> AnyCoordinate {
        self.0.along(axis)
    }

    #[inline(always)]
    fn start(self, axis: usize) -> isize {
        self.1[axis]
    }
}

/// The capture of a view of rank `N`, and then its lower bounds.
#[derive(Clone, Copy)]
pub struct ShiftedCapture<C, const N: usize>(Shifted<C>);

impl<C: Capture, const N: usize> Capture for ShiftedCapture<C, N> {
    type Open = Shifted<C::Open>;

    fn describe(captures: &mut Vec<syntax::Capture>) {
        C::describe(captures);
        let view = captures.pop().expect("a view is one capture");
        captures.push(syntax::Capture::Shifted(Box::new(view)));
    }

    #[inline]
    fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) {
        self.0.inner.pass(arguments);
        self.0.starts::<N>().write_words(&mut arguments.inputs);
    }

    #[inline]
    fn privatise(&mut self, copies: &mut PrivateCopies<'_>) {
        self.0.inner.privatise(copies);
    }

    #[inline(always)]
    fn open(self) -> Self::Open {
        self.0.around(self.0.inner.open())
    }
}

macro_rules! read {
    ($($inner:ty),*) => {$(
        #[doc(hidden)]
        impl<T: Portable, const N: usize> Shifted<$inner> {
            #[inline]
            pub fn __capture(&self) -> ShiftedCapture<View<'_, T, N>, N> {
                ShiftedCapture(self.around(self.inner.view()))
            }
        }
    )*};
}

read!(Array<T, N>, View<'_, T, N>, ViewMut<'_, T, N>, UnsafeView<'_, T, N>);

macro_rules! written {
    ($($inner:ty => $capture:ty),*) => {$(
        #[doc(hidden)]
        impl<T: Portable, const N: usize> Shifted<$inner> {
            #[inline]
            pub fn __capture_for_writing(&mut self) -> ShiftedCapture<$capture, N> {
                ShiftedCapture(self.around_mut(|inner| inner.__capture_for_writing()))
            }
        }
    )*};
}

written! {
    Array<T, N> => Written<'_, T, N>,
    ViewMut<'_, T, N> => Written<'_, T, N>,
    UnsafeView<'_, T, N> => crate::array::unsafe_view::Exempt<'_, T, N>
}

/// The views that a kernel's body sees.
macro_rules! opened {
    ($($view:ident<T: $bound:ident> $part:expr;)*) => {$(
        #[doc(hidden)]
        impl<T: $bound, const N: usize> Shifted<$view<'_, T, N>> {
            #[inline(always)]
            pub fn __portable_start(&self, _: Context) -> Called<[isize; N], impl Describe + use<T, N>> {
                builtin(self.starts(), || Builtin::View(ViewMethod::Start))
            }

            #[inline(always)]
            pub fn __portable_end(&self, _: Context) -> Called<[isize; N], impl Describe + use<T, N>> {
                builtin(self.ends(self.inner.shape()), || Builtin::View(ViewMethod::End))
            }

            #[inline(always)]
            pub fn __portable_shape(&self, context: Context) -> Called<[usize; N], impl Describe + use<T, N>> {
                self.inner.__portable_shape(context)
            }
        }

        impl<'a, T: $bound, const N: usize> Part for Shifted<$view<'a, T, N>> {
            #[inline]
            fn __part(&self) -> impl Capture<Open = Self> + use<'a, T, N> {
                ShiftedCapture::<_, N>(self.around($part(&self.inner)))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: $bound, const N: usize> Aggregate for Shifted<$view<'_, T, N>> {}
    )*};
}

opened! {
    View<T: Portable> Clone::clone;
    ViewMut<T: Portable> Written::of;
    AtomicView<T: Zeroable> Clone::clone;
}

macro_rules! readable {
    ($($view:ident),*) => {$(
        #[doc(hidden)]
        impl<T: Portable, const N: usize> Shifted<$view<'_, T, N>> {
            #[inline(always)]
            #[track_caller]
            pub fn __element(&self, context: Context, index: impl Coordinates<N>) -> &T {
                self.inner.__element(context, Relative(index, self.starts()))
            }

            #[inline(always)]
            pub fn __portable_view(&self, _: Context) -> Called<Shifted<View<'_, T, N>>, impl Describe + use<T, N>> {
                builtin(self.view(), || Builtin::Identity)
            }
        }

        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<T: Portable, const N: usize, I: Coordinates<N>> Index<Key<I>> for Shifted<$view<'_, T, N>> {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, key: Key<I>) -> &T {
                self.__element(key.0, key.1)
            }
        }
    )*};
}

readable!(View, ViewMut);

#[doc(hidden)]
impl<T: Portable, const N: usize> Shifted<ViewMut<'_, T, N>> {
    #[inline(always)]
    #[track_caller]
    pub fn __element_mut(&mut self, context: Context, index: impl Coordinates<N>) -> &mut T {
        self.inner.__element_mut(context, Relative(index, self.starts()))
    }
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<T: Portable, const N: usize, I: Coordinates<N>> IndexMut<Key<I>> for Shifted<ViewMut<'_, T, N>> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, key: Key<I>) -> &mut T {
        self.__element_mut(key.0, key.1)
    }
}

#[doc(hidden)]
impl<'a, T: Zeroable, const N: usize> Shifted<AtomicView<'a, T, N>> {
    #[inline]
    pub fn __capture(&self) -> ShiftedCapture<AtomicView<'a, T, N>, N> {
        ShiftedCapture(*self)
    }

    #[inline(always)]
    #[track_caller]
    pub fn __element(&self, context: Context, index: impl Coordinates<N>) -> Held<AtomicCell<'a, T>> {
        self.inner.__element(context, Relative(index, self.starts()))
    }
}

impl<T, const N: usize> ReadOnly for Shifted<View<'_, T, N>> {}
impl<T, const N: usize> ReadOnly for Shifted<AtomicView<'_, T, N>> {}
