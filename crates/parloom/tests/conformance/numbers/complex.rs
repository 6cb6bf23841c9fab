//! `Complex`, against what `num_complex` gives on the host.

use num_complex::{Complex, Complex32, Complex64};
use num_traits::Num;
use parloom::Result;
use parloom::prelude::*;

use super::{float, pairs, tabulate};
use crate::{assert_same, noise, vector};

fn grid<T: Real>(parts: &[f64]) -> Vec<Complex<T>> {
    let parts: Vec<T> = parts.iter().flat_map(|part| [*part, -part]).map(T::from_f64).collect();
    pairs(&parts).into_iter().map(|(re, im)| Complex::new(re, im)).collect()
}

#[portable]
fn flags<T: Real>(flags: [bool; 3]) -> Complex<T> {
    Complex::new(flags.into_iter().fold(0, |bits, flag| bits * 2 + flag as u8).cast(), T::ZERO)
}

#[portable]
fn updated<T: Real>(mut z: Complex<T>, update: impl Fn(&mut Complex<T>)) -> Complex<T> {
    update(&mut z);
    z
}

macro_rules! precisions {
    ($($exact:ident $close:ident $ty:ident;)*) => {$(
        #[test]
        fn $exact() -> Result<()> {
            let mut numbers = grid(&[0.0, 0.3, 1.7, f64::INFINITY]);
            numbers.extend([(1e-3, 7.0), ($ty::NAN, $ty::INFINITY), ($ty::MAX, 1.0)].map(|(re, im)| Complex { re, im }));
            let powers = (-9..=11).chain([i32::MIN, i32::MAX]).cycle();
            let inputs = pairs(&numbers).into_iter().zip(powers).collect();
            let dev = Device::from_env()?.reproducible();
            let cells = tabulate!(dev, inputs, |((z, w), n), ((Complex<$ty>, Complex<$ty>), i32)| -> Complex<$ty>,
                z + w, z - w, z * w, z / w, -z, z + w.re, z - w.re, z * w.re, z / w.re, w.re + z, w.re - z, w.re * z,
                w.re / z, 2.0 * z + 0.5, updated(z, |z| *z += w), updated(z, |z| *z -= w), updated(z, |z| *z *= w),
                updated(z, |z| *z /= w), updated(z, |z| *z += w.im), updated(z, |z| *z -= w.im),
                updated(z, |z| *z *= w.im), updated(z, |z| *z /= &w.im), z.conj(), z.inv(),
                z.scale(w.re), Complex::unscale(&z, w.im), z.powu(n as u32), z.powi(n),
                Complex::new(z.norm_sqr(), z.l1_norm()), Complex::from(z.im), w.im.into(), Complex::<$ty>::i() * z,
                Complex::<$ty>::I - Complex::<$ty>::ONE, [z, w, z].into_iter().sum(), [z, w].iter().product(),
                [z, w].iter().take(0).sum(), flags([z.is_nan(), z.is_infinite(), z.is_finite()]),
                flags([z.is_normal(), z == w, (z, n) != (w, 3)]),
            );
            for (input, name, found, expected) in cells {
                let same = float(found.re) == float(expected.re) && float(found.im) == float(expected.im);
                assert!(same, "`{name}` of {input:?} is {found:?}, not {expected:?}");
            }
            Ok(())
        }

        /// The grid has both sides of every branch cut.
        #[test]
        fn $close() -> Result<()> {
            let numbers = grid(&[0.0, 0.1, 0.6, 1.0, 2.5]);
            let others = [(2.0, 0.0), (0.0, 0.0), (0.7, -1.2)].map(|(re, im)| Complex { re, im });
            let inputs = numbers.into_iter().flat_map(|z| others.map(|w| (z, w))).collect();
            let cells = tabulate!(Device::from_env()?, inputs, |(z, w), (Complex<$ty>, Complex<$ty>)| -> Complex<$ty>,
                Complex::new(z.norm(), z.arg()), Complex::from_polar(z.to_polar().1, z.to_polar().0),
                Complex::cis(z.re), z.finv(), z.fdiv(w), z.exp(), z.exp2(), z.expf(3.0), z.ln(), z.log(3.0), z.log2(),
                z.log10(), z.sqrt(), z.cbrt(), z.powf(w.re), z.powc(w), z.sin(), z.cos(), z.tan(), z.sinh(), z.cosh(),
                z.tanh(), z.asin(), z.acos(), z.atan(), z.asinh(), z.acosh(), Complex::atanh(z),
            );
            for (input, name, found, expected) in cells {
                let close = (found - expected).norm() <= 64.0 * $ty::EPSILON * expected.norm().max(1.0);
                let agree = if expected.is_finite() { close } else { !found.is_finite() };
                assert!(agree, "`{name}` of {input:?} is {found:?}, not {expected:?}");
            }
            Ok(())
        }
    )*};
}

precisions! {
    complex32_has_its_exact_methods complex32_functions_are_close f32;
    complex64_has_its_exact_methods complex64_functions_are_close f64;
}

#[test]
fn complex_values_are_captured_updated_and_passed_to_generic_code() -> Result<()> {
    #[portable]
    #[expect(clippy::op_ref, reason = "references are operands too")]
    fn horner<T: Real + Num>(coefficients: [Complex<T>; 3], z: Complex<T>) -> Complex<T> {
        coefficients.iter().fold(Complex::from(T::ZERO), |value, next| &value * &z + next).conj()
    }

    let dev = Device::from_env()?;
    let start: Vec<Complex32> = grid(&[0.0, 1.0, 2.0]);
    let (mut a, shift) = (vector(&dev, "a", &start)?, Complex::new(2.0, -3.0));
    let coefficients = [Complex::I, shift, Complex::ONE];
    parallel_for!(dev, "update", 0..a.len(), |i| {
        a[i] *= horner(coefficients, a[i]);
        a[i].im += shift.re;
    })?;
    assert_same(&a.to_vec()?, start.iter().map(|z| z * horner(coefficients, *z) + Complex::new(0.0, 2.0)));
    assert_eq!(Array::<Complex64, 1>::zeros(&dev, "zeros", [2])?.to_vec()?, [Complex::ZERO; 2]);
    Ok(())
}

#[test]
fn sum_adds_complex_numbers_in_reductions_scans_and_teams() -> Result<()> {
    let dev = Device::from_env()?;
    for n in [0, 33, 4097] {
        let values: Vec<_> = noise(n, 1000).map(|k| Complex::new(k as f64, (k % 7 - 5) as f64)).collect();
        let (a, total) = (vector(&dev, "a", &values)?, values.iter().sum::<Complex64>());
        // The fields are written in the other order than their declaration's.
        let sums = parallel_reduce!(dev, "sum", 0..n, (Sum, Sum), |i| (Complex { im: a[i].im, re: a[i].re }, 1))?;
        assert_eq!(sums, (total, n));

        let mut out = Array::<Complex64, 1>::zeros(&dev, "out", [n])?;
        let scanned = parallel_scan!(dev, "scan", 0..n, Sum, |i| a[i], |i, before, own| out[i] = before + own.conj())?;
        let before = values.iter().scan(Complex64::ZERO, |sum, z| Some(std::mem::replace(sum, *sum + z) + z.conj()));
        assert_same(&out.to_vec()?, before);
        assert_eq!(scanned, total);

        let mut of_teams = Array::<Complex64, 1>::zeros(&dev, "of_teams", [2])?;
        parallel_for!(dev, "teams", Teams::new(2).size(45), |team| {
            let sum = team.reduce(0..n, Sum, |i| a[i]);
            team.single(|| of_teams[team.index()] = sum.conj());
        })?;
        assert_eq!(of_teams.to_vec()?, [total.conj(); 2]);
    }
    Ok(())
}

/// The optional types add `impl`s, which must not take away what rustc could infer without them.
#[test]
fn a_sums_type_is_still_inferred_from_its_use() -> Result<()> {
    let total: f64 = parallel_reduce!(Device::from_env()?, "inferred", 0..4, Sum, |i| i.into())?;
    assert_eq!(total, 6.0);
    Ok(())
}
