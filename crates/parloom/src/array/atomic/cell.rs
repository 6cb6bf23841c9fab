//! One element of an atomic view, or a part of one.

use std::marker::PhantomData;
use std::ops::Deref;

use parloom_compiler::ir::AtomicOp;
use parloom_compiler::syntax::{Atomic, Builtin};
use parloom_macros::extension;

use super::hardware::{Exchange, after, same_bits, store_parts, update};
use crate::backend::{Context, Indexed, caller, out_of_bounds};
use crate::kernel::{Called, Describe, builtin};
use crate::value::{Integer, Number, Zeroable};

/// One element of an [`AtomicView`](super::AtomicView), or a field or item of one, as in `force[j].x.fetch_add(1.0)`.
///
/// It has these methods inside a kernel. All are relaxed, and all but the stores give the old value.
///
/// | on | methods |
/// |---|---|
/// | Any type | `load()`, `store(value)`, `swap(value)`, and as in the standard library `compare_exchange(current, new)`, which compares bits, and `fetch_update(\|old\| Some(new))` |
/// | Any type | `store_parts(value)`, which stores each of its numbers in a step of its own, and so needs no lock |
/// | Numbers | `fetch_add`, `fetch_sub`, `fetch_mul`, `fetch_min`, `fetch_max`. Integers wrap. |
/// | Integers | `fetch_and`, `fetch_or`, `fetch_xor` |
/// | Complex numbers | `fetch_add` and `fetch_sub`, which take each part in a step of its own, and `fetch_mul` |
///
/// Any other operation on a value of several numbers takes a lock. OpenCL devices refuse such a kernel, because they do
/// not promise that the lock's holder keeps running. One kernel cannot take a type both whole and in parts.
#[derive(Clone, Copy)]
pub struct AtomicCell<'a, T> {
    element: *mut T,
    /// No other thread touches the element, so that plain instructions serve.
    alone: bool,
    borrow: PhantomData<&'a T>,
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

impl<'a, T: Zeroable> AtomicCell<'a, T> {
    /// `element` is in bounds, and a view's borrow leaves only atomic accesses to it.
    #[inline(always)]
    pub(super) fn at(element: *mut T, alone: bool) -> Held<Self> {
        Held(Self { element, alone, borrow: PhantomData })
    }

    #[inline(always)]
    fn exchange(self, exchange: Exchange<T>) -> T {
        // SAFETY: see `at`. Lowering refuses a kernel that takes a value both whole and in parts.
        unsafe { if self.alone { exchange.alone(self.element) } else { exchange.shared(self.element) } }
    }

    /// `field` is shown a value of its own, as no reference to the element may exist.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __field<F: Zeroable>(&self, field: impl FnOnce(&T) -> &F) -> Held<AtomicCell<'a, F>> {
        // SAFETY: the type is valid when zeroed.
        let sample = &unsafe { std::mem::zeroed::<T>() };
        let offset = std::ptr::from_ref(field(sample)).addr().wrapping_sub(std::ptr::from_ref(sample).addr());
        assert!(offset <= size_of::<T>() && size_of::<F>() <= size_of::<T>() - offset, "a field lies in its struct");
        AtomicCell::at(self.element.wrapping_byte_add(offset).cast(), self.alone)
    }
}

/// Leaves a field as it is, where what has it turns out not to be a cell.
pub trait PlainField {
    #[inline(always)]
    fn __field<F: ?Sized>(&self, field: impl FnOnce(&Self) -> &F) -> &F {
        field(self)
    }
}

impl<T: ?Sized> PlainField for T {}

impl<'a, T: Zeroable, const N: usize> AtomicCell<'a, [T; N]> {
    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn __element(&self, _: Context, index: usize) -> Held<AtomicCell<'a, T>> {
        if index >= N {
            Context::abandon(out_of_bounds(Indexed::Local, 0, index as i128, N as u64, caller()));
        }
        AtomicCell::at(self.element.cast::<T>().wrapping_add(index), self.alone)
    }
}

#[doc(hidden)]
impl<T: Zeroable> AtomicCell<'_, T> {
    #[inline(always)]
    pub fn __portable_load(self, _: Context) -> Called<T, impl Describe + use<T>> {
        builtin(self.exchange(Exchange::Load), || Builtin::Atomic(Atomic::Apply(AtomicOp::Load)))
    }

    #[inline(always)]
    pub fn __portable_store(self, _: Context, value: T) -> Called<(), impl Describe + use<T>> {
        self.exchange(Exchange::Store(value));
        builtin((), || Builtin::Atomic(Atomic::Apply(AtomicOp::Store)))
    }

    #[inline(always)]
    pub fn __portable_store_parts(self, _: Context, value: T) -> Called<(), impl Describe + use<T>> {
        // SAFETY: as in `exchange`. An array's element is valid whenever each of its scalars is.
        unsafe { if self.alone { self.element.write(value) } else { store_parts(self.element, value) } };
        builtin((), || Builtin::Atomic(Atomic::StoreParts))
    }

    #[inline(always)]
    pub fn __portable_swap(self, _: Context, value: T) -> Called<T, impl Describe + use<T>> {
        builtin(self.exchange(Exchange::Swap(value)), || Builtin::Atomic(Atomic::Apply(AtomicOp::Swap)))
    }

    #[inline(always)]
    pub fn __portable_compare_exchange(
        self,
        _: Context,
        current: T,
        new: T,
    ) -> Called<Result<T, T>, impl Describe + use<T>> {
        let old = self.exchange(Exchange::Replace { expected: current, by: new });
        builtin(if same_bits(old, current) { Ok(old) } else { Err(old) }, || Builtin::Atomic(Atomic::CompareExchange))
    }
}

#[extension(AtomicMethods<T>: Sized)]
impl<'a, T: Zeroable> AtomicCell<'a, T> {
    fn fetch_update<F: FnMut(T) -> Option<T>>(self, mut update: F) -> Result<T, T> {
        let mut old = self.load();
        while let Some(new) = update(old) {
            match self.compare_exchange(old, new) {
                Ok(_) => return Ok(old),
                Err(seen) => old = seen,
            }
        }
        Err(old)
    }
}

impl<T: Number> AtomicCell<'_, T> {
    #[inline(always)]
    fn apply(self, op: AtomicOp, operand: T) -> T {
        if !self.alone {
            // SAFETY: as in `exchange`.
            return unsafe { update(self.element, op, operand) };
        }
        // SAFETY: the element is in bounds, and this thread alone touches it.
        unsafe { self.element.replace(after(*self.element, op, operand)) }
    }
}

macro_rules! updates {
    ($($bound:ident: $($method:ident $op:ident),*;)*) => {$(
        #[doc(hidden)]
        impl<T: $bound> AtomicCell<'_, T> {$(
            #[inline(always)]
            pub fn $method(self, _: Context, operand: T) -> Called<T, impl Describe + use<T>> {
                builtin(self.apply(AtomicOp::$op, operand), || Builtin::Atomic(Atomic::Apply(AtomicOp::$op)))
            }
        )*}
    )*};
}

updates! {
    Number: __portable_fetch_add Add, __portable_fetch_sub Sub, __portable_fetch_mul Mul;
    Number: __portable_fetch_min Min, __portable_fetch_max Max;
    Integer: __portable_fetch_and And, __portable_fetch_or Or, __portable_fetch_xor Xor;
}

#[cfg(feature = "num-complex")]
pub(super) mod complex {
    use num_complex::Complex;

    use super::{Atomic, AtomicCell, AtomicOp, Builtin, Called, Context, Describe, builtin, extension};
    use crate::value::Real;

    macro_rules! by_parts {
        ($($method:ident $op:ident),*) => {
            #[doc(hidden)]
            impl<T: Real> AtomicCell<'_, Complex<T>> {$(
                #[inline(always)]
                pub fn $method(self, _: Context, operand: Complex<T>) -> Called<Complex<T>, impl Describe + use<T>> {
                    let re = self.__field(|z| &z.re).apply(AtomicOp::$op, operand.re);
                    let im = self.__field(|z| &z.im).apply(AtomicOp::$op, operand.im);
                    builtin(Complex::new(re, im), || Builtin::Atomic(Atomic::Apply(AtomicOp::$op)))
                }
            )*}
        };
    }

    by_parts!(__portable_fetch_add Add, __portable_fetch_sub Sub);

    #[extension(ComplexAtomicMethods<T>: Sized)]
    impl<'a, T: Real> AtomicCell<'a, Complex<T>> {
        fn fetch_mul(self, factor: Complex<T>) -> Complex<T> {
            let (a, b) = (factor.re, factor.im);
            let times = |z: Complex<T>| Some(Complex { re: z.re * a - z.im * b, im: z.re * b + z.im * a });
            let (Ok(old) | Err(old)) = self.fetch_update(times);
            old
        }
    }
}
