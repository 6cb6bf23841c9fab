//! The operators, and the sums and products of iterators. Each rounds where `num_complex` does.

use std::slice::Iter;

use num_complex::Complex;
use parloom_compiler::syntax::Callee;

use crate::kernel::library::{Term, Total};
use crate::kernel::numeric::foreign::{callee_of, operators};
use crate::{Real, portable};

#[portable]
pub fn new<T: Real>(re: T, im: T) -> Complex<T> {
    Complex { re, im }
}

#[portable]
pub fn norm_sqr<T: Real>(z: &Complex<T>) -> T {
    z.re * z.re + z.im * z.im
}

operators! {
    [T]
    Neg negated(z: Complex<T>) -> Complex<T> { new(-z.re, -z.im) }

    Add plus[AddAssign add](z: Complex<T>, w: Complex<T>) -> Complex<T> { new(z.re + w.re, z.im + w.im) }
    Sub minus[SubAssign subtract](z: Complex<T>, w: Complex<T>) -> Complex<T> { new(z.re - w.re, z.im - w.im) }
    Mul times[MulAssign multiply](z: Complex<T>, w: Complex<T>) -> Complex<T> {
        new(z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re)
    }
    Div over[DivAssign divide](z: Complex<T>, w: Complex<T>) -> Complex<T> {
        over_real(times(z, new(w.re, -w.im)), norm_sqr(&w))
    }

    Add plus_real[AddAssign add_real](z: Complex<T>, x: T) -> Complex<T> { new(z.re + x, z.im) }
    Sub minus_real[SubAssign subtract_real](z: Complex<T>, x: T) -> Complex<T> { new(z.re - x, z.im) }
    Mul times_real[MulAssign multiply_by_real](z: Complex<T>, x: T) -> Complex<T> { new(z.re * x, z.im * x) }
    Div over_real[DivAssign divide_by_real](z: Complex<T>, x: T) -> Complex<T> { new(z.re / x, z.im / x) }

    Add real_plus(x: T, z: Complex<T>) -> Complex<T> { plus_real(z, x) }
    // Subtracting a zero from zero gives a positive one, which negating it would not.
    Sub real_minus(x: T, z: Complex<T>) -> Complex<T> { minus(new(x, T::ZERO), z) }
    Mul real_times(x: T, z: Complex<T>) -> Complex<T> { times_real(z, x) }
    Div real_over(x: T, z: Complex<T>) -> Complex<T> {
        let conjugate = over_real(times_real(z, x), norm_sqr(&z));
        new(conjugate.re, T::ZERO - conjugate.im)
    }
}

// To the compiler all iterators are alike, and a shared reference is its value, so these two serve every iterator.
#[portable]
fn sum<T: Real>(terms: Iter<'_, Complex<T>>) -> Complex<T> {
    terms.fold(new(T::ZERO, T::ZERO), |total, term| plus(total, *term))
}

#[portable]
fn product<T: Real>(factors: Iter<'_, Complex<T>>) -> Complex<T> {
    factors.fold(new(T::ONE, T::ZERO), |total, factor| times(total, *factor))
}

#[diagnostic::do_not_recommend]
impl<T: Real> Total for Complex<T> {
    fn __sum() -> Callee {
        callee_of(|terms, context, (): ()| sum::__portable::<T>(terms, context))
    }

    fn __product() -> Callee {
        callee_of(|factors, context, (): ()| product::__portable::<T>(factors, context))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Real> Term for Complex<T> {}

#[diagnostic::do_not_recommend]
impl<T: Real> Term for &Complex<T> {}
