//! Code that is generic over `Number` and `Real`, constants, and conversions.

use parloom::Result;
use parloom::prelude::*;

use super::{agree, float, integer, launch, pairs};

#[portable]
fn of_any_number<T: Number>((a, b): (T, T)) -> [T; 12] {
    let mut updated = a;
    updated *= b;
    updated -= T::ONE;
    updated %= b + b;
    let (seven, scaled) = (7_u8.cast::<T>(), (a.cast::<f64>() * 0.375).cast::<T>());
    let (quotient, remainder) = (a.div_euclid(b), T::rem_euclid(a, b));
    let clamped = a.clamp(T::ZERO, seven);
    [updated, a / b, scaled, quotient, remainder, a.min(b), T::max(a, b), clamped, a.midpoint(b), T::MIN, T::MAX, seven]
}

#[test]
fn number_gives_operators_methods_and_constants() -> Result<()> {
    assert_eq!(launch!(of_any_number, &[(11_u8, 4)]), [[3, 2, 4, 2, 3, 4, 11, 7, 7, 0, 255, 7]]);
    assert_eq!(launch!(of_any_number, &[(-11_i64, 4)]), [[-5, -2, -4, -3, 1, -11, 4, 0, -3, i64::MIN, i64::MAX, 7]]);
    let floats = [-5.0, -2.75, -4.125, -3.0, 1.0, -11.0, 4.0, 0.0, -3.5, f32::MIN, f32::MAX, 7.0];
    assert_eq!(launch!(of_any_number, &[(-11_f32, 4.0)]), [floats]);
    Ok(())
}

#[test]
fn real_gives_methods_and_constants() -> Result<()> {
    #[portable]
    fn of_any_real<T: Real>(x: T) -> [T; 8] {
        let order = (x.total_cmp(&T::ZERO) as i8 * 10 + T::ONE.partial_cmp(&x).unwrap() as i8).cast();
        [order, -x.abs(), T::sqrt(x * x), x.signum(), x * T::PI, T::from_f64(0.1), T::EPSILON, T::NEG_INFINITY]
    }

    let (single, double) = (-2.0 * std::f32::consts::PI, -2.0 * std::f64::consts::PI);
    assert_eq!(launch!(of_any_real, &[-2.0]), [[-9.0, -2.0, 2.0, -1.0, single, 0.1, f32::EPSILON, f32::NEG_INFINITY]]);
    assert_eq!(launch!(of_any_real, &[-2.0]), [[-9.0, -2.0, 2.0, -1.0, double, 0.1, f64::EPSILON, f64::NEG_INFINITY]]);
    Ok(())
}

#[test]
fn number_lets_the_host_sum_and_multiply() {
    fn totals<T: Number>(values: [T; 3]) -> (T, T) {
        (values.into_iter().sum(), values.into_iter().product())
    }

    assert_eq!((totals([2, 3, 4]), totals([0.5, 3.0, 4.0])), ((9, 24), (7.5, 6.0)));
}

#[test]
fn constants_and_conversions_are_rusts() -> Result<()> {
    #[portable]
    fn widened(value: i8) -> f64 {
        value.into()
    }

    agree!(pairs(&[i8::MIN, -1, 0, 1, i8::MAX]), |(a, b), (i8, i8)|
        integer: [
            i64::from(a), u64::from(a as u8), isize::from(b), i32::from(a < b), (a < b) as u8, i8::MIN, u16::MAX,
            i64::MIN, usize::MAX, u64::BITS, f32::MANTISSA_DIGITS, f64::MIN_EXP, f64::MAX_10_EXP, f32::RADIX,
        ]
        float: [
            f32::from(a), f64::from(b as f32 / 3.0), f32::from(a < b), widened(a), f32::MIN_POSITIVE, f64::MAX,
            f64::EPSILON, f32::NAN, f64::NEG_INFINITY, std::f32::consts::LN_2, std::f64::consts::TAU,
        ]
    );
    Ok(())
}

/// The analyses follow these into the bounds and ownership proofs.
#[test]
fn methods_can_compute_indices() -> Result<()> {
    let dev = Device::from_env()?;
    let n = 100_usize;
    let from = crate::vector(&dev, "from", &Vec::from_iter(0..n))?;
    let mut to = Array::<[usize; 4], 1>::zeros(&dev, "to", [n + 1])?;
    parallel_for!(dev, "neighbours", 0..n, |i| {
        let around = (i as isize - 3).rem_euclid(n as isize);
        to[i.wrapping_add(1)] = [from[i.saturating_sub(1)], from[around], from[i.abs_diff(50)], from[i.div_ceil(2)]];
    })?;
    let expected = (0..n).map(|i| [i.saturating_sub(1), (i + n - 3) % n, i.abs_diff(50), i.div_ceil(2)]);
    crate::assert_same(&to.to_vec()?[1..], expected);
    Ok(())
}
