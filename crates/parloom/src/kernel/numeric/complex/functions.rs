//! What devices compute for each method. Functions with many values give the principal one.

use num_complex::Complex;
use num_traits::Num;

pub use super::arithmetic::{new, norm_sqr};
use crate::{Real, portable};

#[portable]
pub fn from_real<T: Real>(re: T) -> Complex<T> {
    new(re, T::ZERO)
}

#[portable]
pub fn i<T: Real>() -> Complex<T> {
    new(T::ZERO, T::ONE)
}

#[portable]
fn one<T: Real>() -> Complex<T> {
    from_real(T::ONE)
}

#[portable]
fn halved<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    z * T::from_f64(0.5)
}

/// Times −i, with no arithmetic that an infinity could turn into NaN.
#[portable]
fn clockwise<T: Real>(z: Complex<T>) -> Complex<T> {
    new(z.im, -z.re)
}

#[portable]
fn anticlockwise<T: Real>(z: Complex<T>) -> Complex<T> {
    new(-z.im, z.re)
}

#[portable]
pub fn conj<T: Real>(z: &Complex<T>) -> Complex<T> {
    new(z.re, -z.im)
}

#[portable]
pub fn scale<T: Real + Num>(z: &Complex<T>, factor: T) -> Complex<T> {
    *z * factor
}

#[portable]
pub fn unscale<T: Real + Num>(z: &Complex<T>, divisor: T) -> Complex<T> {
    *z / divisor
}

#[portable]
pub fn inv<T: Real + Num>(z: &Complex<T>) -> Complex<T> {
    conj(z) / norm_sqr(z)
}

#[portable]
pub fn l1_norm<T: Real>(z: &Complex<T>) -> T {
    z.re.abs() + z.im.abs()
}

/// The product does not start from one, because multiplying by that can change a zero or an infinity.
#[portable]
pub fn powu<T: Real + Num>(z: &Complex<T>, power: u32) -> Complex<T> {
    let (mut square, mut rest, mut product) = (*z, power, None::<Complex<T>>);
    while rest > 0 {
        if rest % 2 == 1 {
            product = Some(if let Some(lower) = product { lower * square } else { square });
        }
        (square, rest) = (square * square, rest / 2);
    }
    product.unwrap_or(one())
}

#[portable]
pub fn powi<T: Real + Num>(z: &Complex<T>, power: i32) -> Complex<T> {
    powu(&if power < 0 { inv(z) } else { *z }, power.unsigned_abs())
}

#[portable]
pub fn is_nan<T: Real>(z: Complex<T>) -> bool {
    z.re.is_nan() | z.im.is_nan()
}

#[portable]
pub fn is_finite<T: Real>(z: Complex<T>) -> bool {
    z.re.is_finite() & z.im.is_finite()
}

#[portable]
pub fn is_infinite<T: Real>(z: Complex<T>) -> bool {
    !(is_finite(z) | is_nan(z))
}

#[portable]
pub fn is_normal<T: Real>(z: Complex<T>) -> bool {
    z.re.is_normal() & z.im.is_normal()
}

#[portable]
pub fn norm<T: Real>(z: Complex<T>) -> T {
    z.re.hypot(z.im)
}

#[portable]
pub fn arg<T: Real>(z: Complex<T>) -> T {
    z.im.atan2(z.re)
}

#[portable]
pub fn to_polar<T: Real>(z: Complex<T>) -> (T, T) {
    (norm(z), arg(z))
}

#[portable]
pub fn cis<T: Real>(angle: T) -> Complex<T> {
    new(angle.cos(), angle.sin())
}

#[portable]
pub fn from_polar<T: Real + Num>(radius: T, angle: T) -> Complex<T> {
    cis(angle) * radius
}

/// Unlike `inv`, this squares nothing, so it works over the whole range.
#[portable]
pub fn finv<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    let size = norm(z);
    conj(&(z / size)) / size
}

#[portable]
pub fn fdiv<T: Real + Num>(z: Complex<T>, divisor: Complex<T>) -> Complex<T> {
    z * finv(divisor)
}

/// A power of zero comes here with a real part of minus infinity, and any angle.
#[portable]
pub fn exp<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    from_polar(z.re.exp(), if z.re == T::NEG_INFINITY && !z.im.is_finite() { T::ZERO } else { z.im })
}

#[portable]
pub fn exp2<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    cis(z.im * T::LN_2) * z.re.exp2()
}

#[portable]
pub fn expf<T: Real + Num>(z: Complex<T>, base: T) -> Complex<T> {
    cis(z.im * base.ln()) * base.powf(z.re)
}

#[portable]
pub fn ln<T: Real>(z: Complex<T>) -> Complex<T> {
    new(norm(z).ln(), arg(z))
}

#[portable]
pub fn log<T: Real + Num>(z: Complex<T>, base: T) -> Complex<T> {
    ln(z) / base.ln()
}

#[portable]
pub fn log2<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    ln(z) * T::LOG2_E
}

#[portable]
pub fn log10<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    ln(z) * T::LOG10_E
}

/// The greater part comes from a sum that cannot cancel, and the lesser from `2 * re * im == z.im`.
#[portable]
pub fn sqrt<T: Real>(z: Complex<T>) -> Complex<T> {
    let greater = z.re.abs().midpoint(norm(z)).sqrt();
    let lesser = if greater == T::ZERO || z.im.is_infinite() { greater } else { z.im.abs() / (greater + greater) };
    if z.re < T::ZERO { new(lesser, greater.copysign(z.im)) } else { new(greater, lesser.copysign(z.im)) }
}

#[portable]
pub fn cbrt<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    cis(arg(z) / T::from_f64(3.0)) * norm(z).cbrt()
}

#[portable]
pub fn powf<T: Real + Num>(z: Complex<T>, power: T) -> Complex<T> {
    if power == T::ZERO { one() } else { cis(arg(z) * power) * norm(z).powf(power) }
}

#[portable]
pub fn powc<T: Real + Num>(z: Complex<T>, power: Complex<T>) -> Complex<T> {
    if power == from_real(T::ZERO) { one() } else { exp(ln(z) * power) }
}

#[portable]
pub fn sinh<T: Real>(z: Complex<T>) -> Complex<T> {
    let turn = cis(z.im);
    new(turn.re * z.re.sinh(), turn.im * z.re.cosh())
}

#[portable]
pub fn cosh<T: Real>(z: Complex<T>) -> Complex<T> {
    let turn = cis(z.im);
    new(turn.re * z.re.cosh(), turn.im * z.re.sinh())
}

#[portable]
pub fn tanh<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    let (turn, growth) = (cis(z.im + z.im), z.re + z.re);
    new(growth.sinh(), turn.im) / (growth.cosh() + turn.re)
}

#[portable]
pub fn sin<T: Real>(z: Complex<T>) -> Complex<T> {
    clockwise(sinh(anticlockwise(z)))
}

#[portable]
pub fn cos<T: Real>(z: Complex<T>) -> Complex<T> {
    cosh(anticlockwise(z))
}

#[portable]
pub fn tan<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    clockwise(tanh(anticlockwise(z)))
}

// On a branch cut the sign of a zero picks the side. The inverse functions take the host's side by treating one and i
// as complex numbers, whose zero parts take part in the arithmetic.

#[portable]
pub fn asin<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    let cosine = sqrt(one::<T>() - z * z);
    clockwise(ln(cosine + i::<T>() * z))
}

#[portable]
pub fn acos<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    let sine = sqrt(one::<T>() - z * z);
    clockwise(ln(z + i::<T>() * sine))
}

#[portable]
pub fn atan<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    clockwise(atanh(i::<T>() * z))
}

#[portable]
pub fn asinh<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    ln(z + sqrt(z * z + one::<T>()))
}

#[portable]
pub fn acosh<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    let two = from_real(T::ONE + T::ONE);
    let half = ln(sqrt((z + one::<T>()) / two) + sqrt((z - one::<T>()) / two));
    half + half
}

#[portable]
pub fn atanh<T: Real + Num>(z: Complex<T>) -> Complex<T> {
    halved(ln(one::<T>() + z) - ln(one::<T>() - z))
}
