//! `num_complex::Complex` in kernels.

mod arithmetic;
mod functions;
mod methods;

use std::mem::offset_of;

pub use methods::ComplexMethods;
use num_complex::Complex;
use parloom_compiler::syntax::{Field, Member, Type};

use crate::backend::Words;
use crate::kernel::{Equality, Structural};
use crate::reducer::{Accumulator, Summand};
use crate::value::{Portable, Real, Zeroable};

const RE: Member = Member::Named("re");
const IM: Member = Member::Named("im");

// SAFETY: the layout is rustc's own, and the words come in the order of the fields.
#[diagnostic::do_not_recommend]
unsafe impl<T: Portable> Portable for Complex<T> {
    const TYPE: Type = Type::Record {
        size: size_of::<Self>(),
        align: align_of::<Self>(),
        fields: &[
            Field { member: RE, offset: offset_of!(Self, re), ty: T::TYPE },
            Field { member: IM, offset: offset_of!(Self, im), ty: T::TYPE },
        ],
    };

    #[inline]
    fn write_words(&self, words: &mut Words) {
        (self.re, self.im).write_words(words);
    }

    fn read_words(words: &mut dyn Iterator<Item = u64>) -> Self {
        Self::new(T::read_words(words), T::read_words(words))
    }
}

// SAFETY: both fields are valid when zeroed.
#[diagnostic::do_not_recommend]
unsafe impl<T: Zeroable> Zeroable for Complex<T> {}

#[diagnostic::do_not_recommend]
impl<T: Real> Equality for Complex<T> {
    #[inline(always)]
    fn __equals(&self, other: &Self) -> bool {
        self == other
    }
}

#[diagnostic::do_not_recommend]
impl<T: Real> Structural for Complex<T> {}

impl<T: Real> Accumulator for Complex<T> {
    type Lanes = <(T, T) as Accumulator>::Lanes;

    #[inline(always)]
    fn lanes() -> Self::Lanes {
        <(T, T)>::lanes()
    }

    #[inline(always)]
    unsafe fn get(lanes: &Self::Lanes, lane: usize) -> Self {
        // SAFETY: the caller has set the lane.
        let (re, im) = unsafe { <(T, T)>::get(lanes, lane) };
        Self::new(re, im)
    }

    #[inline(always)]
    unsafe fn set(self, lanes: &mut Self::Lanes, lane: usize) {
        // SAFETY: the caller keeps the lane below `LANES`.
        unsafe { (self.re, self.im).set(lanes, lane) };
    }

    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
        Self::new(T::from_words(words), T::from_words(words))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Real> Summand for Complex<T> {
    #[inline(always)]
    fn nothing() -> Self {
        Self::new(T::nothing(), T::nothing())
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}
