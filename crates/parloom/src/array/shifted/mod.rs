//! Arrays and views whose indices do not start at zero.

mod element;

use std::fmt;
use std::ops::Range;

pub use element::ShiftedCapture;

use super::{Array, AtomicView, Slice, UnsafeView, View, ViewMut};
use crate::error::{Error, ErrorKind, Result};
use crate::value::{Portable, Zeroable};

/// An [`Array`] or a view whose indices start where you choose, also below zero, as those of a grid with a halo do.
///
/// [`Array::shifted`], [`View::shifted`] and [`ViewMut::shifted`] make one. Kernels index it with integers of any type, and
/// it is checked and proved as a plain one is. A `#[portable]` function or struct takes a `Shifted<View<T, N>>` or a
/// `Shifted<ViewMut<T, N>>`.
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let u = Array::from_slice(&dev, "u", [5], &[1, 4, 9, 16, 25])?.shifted([-1])?;
/// let mut slope = Array::<i32, 1>::zeros(&dev, "slope", [3])?;
/// parallel_for!(dev, "slope", 0..3_isize, |i| slope[i] = (u[i + 1] - u[i - 1]) / 2)?;
/// assert_eq!((u.get([-1])?, slope.to_vec()?), (1, vec![4, 6, 8]));
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Copy)]
pub struct Shifted<A> {
    pub(super) inner: A,
    /// For the greatest rank, so that the type needs none. Each start plus its extent fits an `isize`.
    starts: [isize; 8],
}

impl<A> Shifted<A> {
    /// The array or view, with indices from zero again.
    pub fn into_inner(self) -> A {
        self.inner
    }

    /// The same lower bounds, for something of the same shape.
    #[inline(always)]
    pub(super) fn around<B>(&self, inner: B) -> Shifted<B> {
        Shifted { inner, starts: self.starts }
    }

    /// As [`around`](Self::around), for a mutable borrow.
    #[inline(always)]
    pub(super) fn around_mut<'a, B>(&'a mut self, borrow: impl FnOnce(&'a mut A) -> B) -> Shifted<B> {
        Shifted { starts: self.starts, inner: borrow(&mut self.inner) }
    }

    #[inline(always)]
    pub(super) fn starts<const N: usize>(&self) -> [isize; N] {
        *self.starts.first_chunk().expect("an array's rank is at most 8")
    }

    #[inline(always)]
    fn ends<const N: usize>(&self, shape: [usize; N]) -> [isize; N] {
        std::array::from_fn(|axis| self.starts[axis].wrapping_add_unsigned(shape[axis]))
    }

    /// The index from zero.
    #[inline]
    pub(super) fn position<const N: usize>(
        &self,
        label: &str,
        shape: [usize; N],
        index: [isize; N],
    ) -> Result<[usize; N]> {
        let position: [usize; N] = std::array::from_fn(|axis| index[axis].wrapping_sub(self.starts[axis]) as usize);
        if (0..N).any(|axis| position[axis] >= shape[axis]) {
            let bounds = ranges(self.starts(), self.ends(shape));
            let message = format!("array `{label}`: index {index:?} is outside its bounds; stay within {bounds:?}");
            return Err(Error::new(ErrorKind::OutOfBounds, message));
        }
        Ok(position)
    }
}

fn ranges<const N: usize>(starts: [isize; N], ends: [isize; N]) -> [Range<isize>; N] {
    std::array::from_fn(|axis| starts[axis]..ends[axis])
}

impl<T: Portable, const N: usize> View<'_, T, N> {
    /// Gives `start` as [`Shifted`] keeps it.
    fn checked_starts(&self, start: [isize; N]) -> Result<[isize; 8]> {
        let (label, shape) = (self.label(), self.shape());
        self.bad_slice.map_or(Ok(()), |slice| Err(slice.error(label)))?;
        if (0..N).any(|axis| start[axis].checked_add_unsigned(shape[axis]).is_none()) {
            let message =
                format!("array `{label}`: from {start:?}, the shape {shape:?} passes `isize::MAX`; start it lower");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        Ok(std::array::from_fn(|axis| start.get(axis).copied().unwrap_or(0)))
    }
}

macro_rules! readable {
    ($($inner:ty),*) => {$(
        impl<T: Portable, const N: usize> $inner {
            /// The same elements, of which the first has the index `start`.
            ///
            /// # Errors
            /// An axis would end beyond `isize::MAX`, or this is a slice that does not lie within its array.
            pub fn shifted(self, start: [isize; N]) -> Result<Shifted<Self>> {
                Ok(Shifted { starts: self.view().checked_starts(start)?, inner: self })
            }
        }

        impl<T: Portable, const N: usize> Shifted<$inner> {
            /// The first index along each axis. Kernels can call this, [`end`](Self::end), [`shape`](Self::shape) and
            /// [`view`](Self::view) too.
            pub fn start(&self) -> [isize; N] {
                self.starts()
            }

            /// The index after the last along each axis.
            pub fn end(&self) -> [isize; N] {
                self.ends(self.shape())
            }

            /// The extent of each axis.
            pub fn shape(&self) -> [usize; N] {
                self.inner.shape()
            }

            /// The indices of each axis, which are a space that a kernel can iterate over.
            pub fn bounds(&self) -> [Range<isize>; N] {
                ranges(self.start(), self.end())
            }

            /// A shared borrow with the same indices.
            #[inline(always)]
            pub fn view(&self) -> Shifted<View<'_, T, N>> {
                self.around(self.inner.view())
            }

            /// A view of all the elements with indices from zero, as copies and `to_vec` need.
            pub fn unshifted(&self) -> View<'_, T, N> {
                self.inner.view()
            }

            /// As [`View::slice`], in this array's indices. Those of the result start at zero.
            pub fn slice<const M: usize>(&self, slice: impl Slice<N, M, isize>) -> View<'_, T, M> {
                self.unshifted().picked(slice.picks(), self.start())
            }

            /// As [`View::get`].
            pub fn get(&self, index: [isize; N]) -> Result<T> {
                self.inner.get(self.position(self.unshifted().label(), self.shape(), index)?)
            }
        }
    )*};
}

readable!(Array<T, N>, View<'_, T, N>, ViewMut<'_, T, N>);

macro_rules! writable {
    ($($inner:ty),*) => {$(
        impl<T: Portable, const N: usize> Shifted<$inner> {
            /// An exclusive borrow with the same indices.
            pub fn view_mut(&mut self) -> Shifted<ViewMut<'_, T, N>> {
                self.around_mut(|inner| inner.view_mut())
            }

            /// As [`unshifted`](Self::unshifted), for writing.
            pub fn unshifted_mut(&mut self) -> ViewMut<'_, T, N> {
                self.inner.view_mut()
            }

            /// As [`slice`](Self::slice), for writing.
            pub fn slice_mut<const M: usize>(&mut self, slice: impl Slice<N, M, isize>) -> ViewMut<'_, T, M> {
                let start = self.start();
                ViewMut::exclusive(self.unshifted_mut().view.picked(slice.picks(), start))
            }

            /// As [`Array::set`].
            pub fn set(&mut self, index: [isize; N], value: T) -> Result<()> {
                self.inner.set(self.position(self.unshifted().label(), self.shape(), index)?, value)
            }

            /// As [`Array::copy_within`], in this array's indices.
            pub fn copy_within<const M: usize>(
                &mut self,
                from: impl Slice<N, M, isize>,
                to: impl Slice<N, M, isize>,
            ) -> Result<()> {
                let start = self.start();
                self.unshifted_mut().write_within::<M>(from.picks(), to.picks(), start)
            }

            /// As [`Array::atomic`], with the same indices.
            pub fn atomic(&mut self) -> Shifted<AtomicView<'_, T, N>>
            where
                T: Zeroable,
            {
                self.around_mut(|inner| inner.atomic())
            }

            /// A view with the same indices that is exempt from the ownership check.
            ///
            /// # Safety
            /// As for [`Array::assume_disjoint`].
            pub unsafe fn assume_disjoint(&mut self) -> Shifted<UnsafeView<'_, T, N>> {
                // SAFETY: the caller's promise.
                self.around_mut(|inner| unsafe { inner.assume_disjoint() })
            }
        }
    )*};
}

writable!(Array<T, N>, ViewMut<'_, T, N>);

impl<A: fmt::Debug> fmt::Debug for Shifted<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shifted").field(&self.inner).finish()
    }
}
