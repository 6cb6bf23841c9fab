//! Atomic views.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicIsize, AtomicU32, AtomicU64, AtomicUsize};

use parloom_compiler::ir::{AtomicOp, Fold};
use parloom_compiler::syntax::{self, Builtin};

use super::element::Coordinates;
use super::{View, ViewMut};
use crate::backend::{Arguments, Atomic, Context, PrivateCopies};
use crate::kernel::{Called, Capture, Describe, builtin};
use crate::reducer::{Folds, Max, Min};
use crate::value::{Integer, Machine, Number};

pub(super) mod api {
    pub use super::{AtomicCell, AtomicElement, AtomicView};
}

/// A view through which any iteration may update any element. Indexing it in a kernel gives an [`AtomicCell`].
///
/// Updates whose results are unused are gathered in registers or private copies where that is possible, so that a sum
/// into one cell runs as fast as a reduction.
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

/// One element of an [`AtomicView`]. It has these methods inside a kernel, all with relaxed ordering:
///
/// - `load()`, `store(value)` and `swap(value)`;
/// - `fetch_add`, `fetch_sub`, `fetch_min` and `fetch_max`, which give the old value. Integers wrap;
/// - on integers, `fetch_and`, `fetch_or` and `fetch_xor`.
#[derive(Clone, Copy)]
pub struct AtomicCell<'a, T> {
    element: *mut T,
    alone: bool,
    borrow: PhantomData<&'a T>,
}

/// A number that can be updated atomically: the floats, and the integers of 32 and 64 bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no atomic operations",
    note = "use a float, or an integer of 32 or 64 bits"
)]
pub trait AtomicElement: Number + Hardware {}

pub trait Hardware: Machine {
    /// What a cell that holds `self` holds after the operation.
    fn after(self, op: AtomicOp, operand: Self) -> Self;

    /// Gives the old value.
    ///
    /// # Safety
    /// `cell` is a live element, which other threads touch only through this function.
    unsafe fn apply(cell: *mut Self, op: AtomicOp, operand: Self) -> Self;
}

macro_rules! integers {
    ($($ty:ident $atomic:ident)*) => {$(
        impl AtomicElement for $ty {}

        impl Hardware for $ty {
            #[inline(always)]
            fn after(self, op: AtomicOp, operand: Self) -> Self {
                match op {
                    AtomicOp::Load => self,
                    AtomicOp::Store | AtomicOp::Swap => operand,
                    AtomicOp::Add => self.wrapping_add(operand),
                    AtomicOp::Sub => self.wrapping_sub(operand),
                    AtomicOp::Min => self.min(operand),
                    AtomicOp::Max => self.max(operand),
                    AtomicOp::And => self & operand,
                    AtomicOp::Or => self | operand,
                    AtomicOp::Xor => self ^ operand,
                }
            }

            #[inline(always)]
            unsafe fn apply(cell: *mut Self, op: AtomicOp, operand: Self) -> Self {
                // SAFETY: the caller's promise. On a 64-bit target the element is aligned as the atomic is.
                let cell = unsafe { $atomic::from_ptr(cell) };
                match op {
                    AtomicOp::Load => cell.load(Relaxed),
                    AtomicOp::Store => {
                        cell.store(operand, Relaxed);
                        operand
                    }
                    AtomicOp::Swap => cell.swap(operand, Relaxed),
                    AtomicOp::Add => cell.fetch_add(operand, Relaxed),
                    AtomicOp::Sub => cell.fetch_sub(operand, Relaxed),
                    AtomicOp::Min => cell.fetch_min(operand, Relaxed),
                    AtomicOp::Max => cell.fetch_max(operand, Relaxed),
                    AtomicOp::And => cell.fetch_and(operand, Relaxed),
                    AtomicOp::Or => cell.fetch_or(operand, Relaxed),
                    AtomicOp::Xor => cell.fetch_xor(operand, Relaxed),
                }
            }
        }
    )*};
}

integers!(i32 AtomicI32 i64 AtomicI64 isize AtomicIsize u32 AtomicU32 u64 AtomicU64 usize AtomicUsize);

macro_rules! floats {
    ($($ty:ident $bits:ident $atomic:ident)*) => {$(
        impl AtomicElement for $ty {}

        impl Hardware for $ty {
            #[inline(always)]
            fn after(self, op: AtomicOp, operand: Self) -> Self {
                match op {
                    AtomicOp::Add => self + operand,
                    AtomicOp::Sub => self - operand,
                    AtomicOp::Min | AtomicOp::Max if self.is_nan() => operand,
                    AtomicOp::Min => Min::combine(self, operand),
                    AtomicOp::Max => Max::combine(self, operand),
                    _ => Self::from_bits(self.to_bits().after(op, operand.to_bits())),
                }
            }

            #[inline(always)]
            unsafe fn apply(cell: *mut Self, op: AtomicOp, operand: Self) -> Self {
                if matches!(op, AtomicOp::Load | AtomicOp::Store | AtomicOp::Swap) {
                    // SAFETY: the caller's promise, and the integer has the float's layout.
                    return Self::from_bits(unsafe { $bits::apply(cell.cast(), op, operand.to_bits()) });
                }
                // SAFETY: as above.
                let cell = unsafe { $atomic::from_ptr(cell.cast()) };
                let changed = |old| Some(Self::from_bits(old).after(op, operand).to_bits()).filter(|new| *new != old);
                let (Ok(old) | Err(old)) = cell.fetch_update(Relaxed, Relaxed, changed);
                Self::from_bits(old)
            }
        }
    )*};
}

floats!(f32 u32 AtomicU32 f64 u64 AtomicU64);

impl<T: AtomicElement> AtomicCell<'_, T> {
    #[inline(always)]
    fn apply(self, op: AtomicOp, operand: T) -> T {
        if !self.alone {
            // SAFETY: the element is in bounds, and the view's borrow leaves only atomic accesses to it.
            return unsafe { T::apply(self.element, op, operand) };
        }
        // SAFETY: the element is in bounds, and this thread alone touches it.
        unsafe { self.element.replace((*self.element).after(op, operand)) }
    }
}

macro_rules! updates {
    ($($bound:ident: $($method:ident $op:ident)*;)*) => {$(
        #[doc(hidden)]
        impl<T: AtomicElement + $bound> AtomicCell<'_, T> {$(
            #[inline(always)]
            pub fn $method(self, _: Context, operand: T) -> Called<T, impl Describe + use<T>> {
                builtin(self.apply(AtomicOp::$op, operand), || Builtin::Atomic(AtomicOp::$op))
            }
        )*}
    )*};
}

updates! {
    Number: __portable_swap Swap __portable_fetch_add Add __portable_fetch_sub Sub __portable_fetch_min Min __portable_fetch_max Max;
    Integer: __portable_fetch_and And __portable_fetch_or Or __portable_fetch_xor Xor;
}

#[doc(hidden)]
impl<T: AtomicElement> AtomicCell<'_, T> {
    #[inline(always)]
    pub fn __portable_load(self, _: Context) -> Called<T, impl Describe + use<T>> {
        builtin(self.apply(AtomicOp::Load, T::ZERO), || Builtin::Atomic(AtomicOp::Load))
    }

    #[inline(always)]
    pub fn __portable_store(self, _: Context, value: T) -> Called<(), impl Describe + use<T>> {
        self.apply(AtomicOp::Store, value);
        builtin((), || Builtin::Atomic(AtomicOp::Store))
    }
}

/// Lets a cell stand where indexing gives a reference.
pub struct Held<T>(T);

impl<T> Deref for Held<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'a, T: AtomicElement, const N: usize> AtomicView<'a, T, N> {
    pub(super) fn new(elements: ViewMut<'a, T, N>) -> Self {
        Self { view: elements.view, alone: false, not_send: PhantomData }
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

    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn __element(&self, context: Context, index: impl Coordinates<N>) -> Held<AtomicCell<'a, T>> {
        Held(AtomicCell { element: self.view.address(context, index), alone: self.alone, borrow: PhantomData })
    }

    #[doc(hidden)]
    #[inline]
    pub fn __capture(&self) -> Self {
        *self
    }
}

impl<T: AtomicElement, const N: usize> Capture for AtomicView<'_, T, N> {
    type Open = Self;

    fn describe(captures: &mut Vec<syntax::Capture>) {
        captures.push(syntax::Capture::View { element: T::TYPE, rank: N, kind: syntax::ViewKind::Atomic });
    }

    #[inline]
    fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) {
        self.view
            .pass_as(arguments, Some(Atomic { bytes: self.view.layout.span() * size_of::<T>(), merge: merge::<T> }));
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

/// Applies what one thread gathered in `copy`, and leaves alone what it never touched.
///
/// # Safety
/// Both are `bytes` long, and no other thread touches the elements that the copy changed.
unsafe fn merge<T: AtomicElement>(first: *mut u8, copy: *const u8, bytes: usize, fold: Fold) {
    for offset in 0..bytes / size_of::<T>() {
        // SAFETY: the caller's promise.
        unsafe {
            let (cell, gathered) = (first.cast::<T>().add(offset), *copy.cast::<T>().add(offset));
            if gathered.to_word() != fold.atomic_identity().word {
                *cell = (*cell).after(fold.op.applying(), gathered);
            }
        }
    }
}

impl<T, const N: usize> fmt::Debug for AtomicView<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AtomicView").field(&self.view).finish()
    }
}
