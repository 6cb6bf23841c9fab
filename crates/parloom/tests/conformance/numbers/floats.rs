//! What floats do exactly on every device.

use parloom::Result;
use parloom::prelude::*;

use super::{agree, float, integer, launch, order, pairs, truth};
use crate::noise;

/// Special values, ties for rounding, and both sides of each integer type's limits.
pub fn edges<T: Real>() -> Vec<T> {
    let least = T::ZERO.next_up();
    let special = [T::INFINITY, T::MAX, T::MIN_POSITIVE, T::MIN_POSITIVE.next_down(), least, least + least + least];
    let plain = [0.0, 0.1, 0.5, 1.0, 1.5, 2.5, 3.5, 7.0, 11.0, 700.5, 6e9].map(T::from_f64);
    let limits = [7, 8, 15, 16, 31, 32, 63, 64].map(|bits| T::from_f64(2_f64.powi(bits)));
    let near = [T::from_f64(0.5), T::EPSILON.recip()].into_iter().chain(limits).map(T::next_down);
    let sizes = special.into_iter().chain(plain).chain(limits).chain(near);
    sizes.flat_map(|size| [size, -size]).chain([T::NAN, -T::NAN]).collect()
}

macro_rules! floats {
    ($($test:ident $ty:ident)*) => {$(
        #[test]
        fn $test() -> Result<()> {
            agree!(pairs(&edges()), |(a, b), ($ty, $ty)|
                float: [
                    a + b, a - b, a * b, a / b, a % b, -a, a.abs(), a.ceil(), a.floor(), a.round(), a.trunc(),
                    a.round_ties_even(), a.fract(), a.signum(), a.sqrt(), a.recip(), a.mul_add(b, 0.1), a.copysign(b),
                    a.clamp(-1.0, 2.5), a.div_euclid(b), a.rem_euclid(b), a.midpoint(b), a.next_up(), a.next_down(),
                    a.to_degrees(), a.to_radians(), $ty::sqrt(b), $ty::from_bits(a.to_bits() ^ 1),
                    $ty::from_be_bytes(a.to_le_bytes()), a as f32, a as f64,
                    // Rust leaves open which zero these give.
                    a.min(b) + 0.0, a.max(b) + 0.0,
                ]
                integer: [a as i8, a as i16, a as i32, a as i64, a as isize, a as u8, a as u16, a as u32, a as u64]
                order: [a.partial_cmp(&b), Some(a.total_cmp(&b))]
                truth: [
                    a < b, a <= b, a > b, a >= b, a == b, a != b, a.is_nan(), a.is_finite(), a.is_infinite(),
                    a.is_normal(), a.is_subnormal(), a.is_sign_positive(), a.is_sign_negative(),
                ]
            );
            Ok(())
        }
    )*};
}

floats!(f32_has_its_exact_methods f32 f64_has_its_exact_methods f64);

/// OpenCL kernels have code of their own for operands of equal size, which Intel's `fmod` can get wrong.
#[test]
fn a_remainder_is_exact_where_the_divisor_goes_in_evenly() -> Result<()> {
    fn operands<T: Real>() -> Vec<(T, T)> {
        let least = T::ZERO.next_up();
        let scales = std::iter::successors(Some(least), |scale| Some(*scale + *scale)).take(60);
        let sizes = scales.flat_map(|scale| noise(4, 1000).map(move |digits| scale * (digits + 1).cast()));
        let multiples = [1.0, -1.0, 2.0, -3.0, 2.5].map(T::from_f64);
        let signed = sizes.chain(edges()).flat_map(|size| [size, -size]);
        signed.flat_map(|divisor| multiples.map(|multiple| (divisor * multiple, divisor))).collect()
    }

    agree!(operands(), |(a, b), (f32, f32)| float: [a % b, a % a, a.rem_euclid(b)]);
    agree!(operands(), |(a, b), (f64, f64)| float: [a % b, a % a, a.rem_euclid(b)]);
    Ok(())
}

#[test]
fn a_cast_to_an_integer_saturates() -> Result<()> {
    #[portable]
    fn casts(value: f32) -> (u8, u32) {
        (value as u8, value as u32)
    }

    assert_eq!(launch!(casts, &[700.5, -3.5, f32::NAN, 6e9]), [(255, 700), (0, 0), (0, 0), (255, u32::MAX)]);
    Ok(())
}

#[test]
#[expect(clippy::excessive_precision, reason = "the last digit decides a rounding")]
fn an_unsuffixed_literal_has_the_type_of_its_later_use() -> Result<()> {
    #[portable]
    fn late(zero: u8) -> (f64, f32, f32, i64, u64, i8, f64) {
        // The third lies just above a tie between two `f32`s, which is lost if it is read as an `f64` first.
        let (double, single, above_tie) = (0.7, 0.7, 1.000_000_059_604_644_775_390_625_000_1);
        let (long, unsigned, byte, mut chosen) = (-3_000_000_000, 0xffff_ffff_ffff_ffff, -128, 0.1);
        if zero == 0 {
            chosen = 0.3;
        }
        (double, single, above_tie, long, unsigned, byte, chosen)
    }

    assert_eq!(launch!(late, &[0]), [(0.7, 0.7, 1_f32.next_up(), -3_000_000_000, u64::MAX, i8::MIN, 0.3)]);
    Ok(())
}

/// A compiler may know that a size is never negative, and forget that it can be NaN.
#[test]
fn a_size_that_is_nan_casts_to_zero_and_has_no_order() -> Result<()> {
    let dev = Device::from_env()?;
    let (singles, doubles) =
        (crate::vector(&dev, "f32", &[f32::NAN, 2.0])?, crate::vector(&dev, "f64", &[f64::NAN, 2.0])?);
    let sizes = |a: usize| {
        parallel_reduce!(dev, "sizes", 0..1, (Sum, Sum, Sum, Sum), |_| {
            let (x, y) = (singles[a], doubles[a]);
            let size = x.abs() + singles[1].abs();
            let mut ordered = 0;
            for size in [size, x.abs(), x.copysign(1.0), x * x, x.sqrt(), x.exp(), x.hypot(x), y.abs() as f32] {
                ordered += u32::from(size > -1.0) + u32::from(size >= 0.0) + u32::from(-size <= 0.0);
            }
            for size in [y.abs(), y.abs() + doubles[1].abs(), y.copysign(1.0), y * y] {
                ordered += u32::from(size > -1.0) + u32::from(size >= 0.0) + u32::from(size <= f64::INFINITY);
            }
            // NaN for the first, although every factor has the size of an integer.
            ordered += u32::from(a as f64 * (0.0 / a as f64) < 1.0) + u32::from(0.0 * (0.0 / a as f32) < 1.0);
            (size as i64, size as i16, (size * size) as i32, ordered)
        })
    };
    assert_eq!((sizes(0)?, sizes(1)?), ((0, 0, 0, 0), (4, 4, 16, 38)));
    Ok(())
}

#[test]
fn a_float_that_passes_through_an_integer_loses_the_sign_of_its_zero() -> Result<()> {
    let dev = Device::from_env()?;
    let values = crate::vector(&dev, "values", &[(-0.5_f32, -0.5_f64), (-0.0, -0.0), (-1e-30, -1e-300)])?;
    let signs = parallel_reduce!(dev, "zeros", 0..3_usize, Sum, |i| {
        let ((x, y), factor) = (values[i], i + 1);
        let singles = [x as i32 as f32, x as u32 as f32, x as i64 as f32, (factor as f32 * (x as i32 as f32)).round()];
        let doubles = [y as i32 as f64, y as u64 as f64, y as i64 as f64, (factor as f64 * (y as i64 as f64)).round()];
        [singles.map(|zero| zero.to_bits() >> 31), doubles.map(|zero| (zero.to_bits() >> 63) as u32)]
    })?;
    assert_eq!(signs, [[0; 4]; 2]);
    Ok(())
}
