//! The Box-Muller transform, in operations that every device rounds alike.
//!
//! Vendors' `ln`, `sin` and `cos` differ in their last bits. Here the arguments are reduced exactly while they are still
//! integers, and Taylor series do the rest. Every sum of a product is a `mul_add`, which leaves a GPU nothing to fuse.

use std::f64::consts::{FRAC_PI_2, LN_2};

use parloom_macros::portable;

use crate::value::{Number, Real};

/// Makes a fraction of a 64-bit integer.
const FRACTION: f64 = 1.0 / (1_u128 << 64) as f64;

/// √2 in 64 bits, with the point after the first.
const ROOT_TWO: u64 = 0xb504_f333_f9de_6484;

/// Series in the square of their argument.
#[derive(Clone, Copy)]
enum Series {
    /// `sin(x) / x`, up to π/4.
    Sine,
    /// Up to π/4.
    Cosine,
    /// `atanh(x) / x`, up to `3 - √8`.
    Atanh,
}

impl Series {
    /// The first coefficients, from the highest power down.
    const fn doubles<const N: usize>(self) -> [f64; N] {
        let (mut terms, mut k) = ([1.0; N], 1);
        while k < N {
            let (power, before) = (2.0 * k as f64, terms[N - k]);
            terms[N - 1 - k] = match self {
                Self::Sine => -before / (power * (power + 1.0)),
                Self::Cosine => -before / (power * (power - 1.0)),
                Self::Atanh => 1.0 / (power + 1.0),
            };
            k += 1;
        }
        terms
    }

    const fn singles<const N: usize>(self) -> [f32; N] {
        let (doubles, mut terms, mut k) = (self.doubles::<N>(), [0.0; N], 0);
        while k < N {
            terms[k] = doubles[k] as f32;
            k += 1;
        }
        terms
    }
}

// In each, the first term left out is at most about half a unit in the last place.
const SINE: ([f32; 5], [f64; 8]) = (Series::Sine.singles(), Series::Sine.doubles());
const COSINE: ([f32; 5], [f64; 9]) = (Series::Cosine.singles(), Series::Cosine.doubles());
const ATANH: ([f32; 5], [f64; 10]) = (Series::Atanh.singles(), Series::Atanh.doubles());

#[portable]
fn horner<T: Real, const N: usize>(x: T, terms: [T; N]) -> T {
    (1..N).fold(terms[0], |sum, k| sum.mul_add(x, terms[k]))
}

#[portable]
fn series<T: Real, const S: usize, const D: usize>(square: T, terms: ([f32; S], [f64; D])) -> T {
    if const { size_of::<T>() == 4 } {
        horner(square.cast::<f32>(), terms.0).cast()
    } else {
        horner(square.cast::<f64>(), terms.1).cast()
    }
}

/// `√(-2 ln u)`, where `u` is `bits` as a fraction, and not zero.
#[portable]
fn radius<T: Real>(bits: u64) -> T {
    // `u` is `1 + offset` halved some times, with `1 + offset` between √½ and √2.
    let zeros = bits.leading_zeros();
    let doubled = (bits << zeros < ROOT_TWO) as u32;
    let offset = (bits << zeros << doubled).cast_signed().cast::<T>() * T::from_f64(FRACTION);
    let ratio = offset / (offset + T::from_f64(2.0));
    let within = T::from_f64(-4.0) * ratio * series(ratio * ratio, ATANH);
    (zeros + doubled).cast::<T>().mul_add(T::from_f64(const { 2.0 * LN_2 }), within).sqrt()
}

/// Two independent normal values from two uniform fractions, of which the first is not zero.
#[portable]
pub(super) fn normal_pair<T: Real>(length: u64, turn: u64) -> (T, T) {
    // Two bits choose a half of an axis, and the others an angle of up to π/4 on either side of it.
    let angle = (turn << 2).cast_signed().cast::<T>() * T::from_f64(const { FRAC_PI_2 * FRACTION });
    let (square, radius) = (angle * angle, radius::<T>(length));
    let radius = if turn >> 63 == 0 { radius } else { -radius };
    let (along, across) = (radius * series(square, COSINE), radius * angle * series(square, SINE));
    if (turn >> 62) & 1 == 0 { (along, across) } else { (across, along) }
}
