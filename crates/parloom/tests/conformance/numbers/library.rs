//! The functions that each device takes from its own maths library, within the limits in `docs/numbers.md`.

use parloom::Result;
use parloom::math::{erf, erfc, gamma, ln_gamma};
use parloom::prelude::*;

use super::{launch, pairs};
use crate::noise;

const SAMPLES: usize = 4096;

/// Numbers spread evenly over a range.
fn even(low: f64, high: f64) -> Vec<f64> {
    noise(SAMPLES, 1 << 44).map(|k| low + (high - low) * k as f64 / 2_f64.powi(44)).collect()
}

/// Numbers spread evenly over the exponents from 2^`low` to 2^`high`.
fn wide(low: f64, high: f64) -> Vec<f64> {
    even(low, high).into_iter().map(f64::exp2).collect()
}

fn either_sign(sizes: Vec<f64>) -> Vec<f64> {
    sizes.into_iter().zip([1.0, -1.0].into_iter().cycle()).map(|(size, sign)| size * sign).collect()
}

/// How many floats apart two results are. A NaN, an infinity or a sign that only one has puts them out of any limit.
fn ulps<T: Real>(a: T, b: T) -> u64 {
    let bits = |x: T| if size_of::<T>() == 4 { x.cast::<f32>().to_bits().into() } else { x.cast::<f64>().to_bits() };
    match (a.is_nan(), b.is_nan()) {
        (true, true) => 0,
        (false, false) if a.is_finite() == b.is_finite() => bits(a).abs_diff(bits(b)),
        _ => u64::MAX,
    }
}

/// A row is the limit in ULPs, the function, and the samples of `x`. Those of `y` lie between 1.5 and 8.
macro_rules! library {
    (|$x:ident, $y:ident| $($limit:literal: $expression:expr, $samples:expr;)*) => {
        const ROWS: usize = [$($limit),*].len();

        #[portable]
        fn table<T: Real>((xs, $y): ([T; ROWS], T)) -> [T; ROWS] {
            let mut row = 0;
            [$({
                row += 1;
                let $x = xs[row - 1];
                $expression
            }),*]
        }

        fn rows() -> [(u64, &'static str, Vec<f64>); ROWS] {
            [$(($limit, stringify!($expression), $samples)),*]
        }
    };
}

library! { |x, y|
    4: x.exp(), even(-80.0, 80.0);
    4: x.exp2(), even(-120.0, 120.0);
    4: x.exp_m1(), either_sign(wide(-40.0, 6.0));
    4: x.ln(), wide(-120.0, 120.0);
    4: x.ln(), even(0.5, 2.0);
    4: x.ln_1p(), either_sign(wide(-40.0, 0.0));
    4: x.log2(), wide(-120.0, 120.0);
    4: x.log10(), wide(-120.0, 120.0);
    4: x.cbrt(), either_sign(wide(-120.0, 120.0));
    8: x.hypot(y), either_sign(wide(-10.0, 10.0));
    8: x.hypot(x), wide(-120.0, 120.0);
    8: x.log(y), wide(-120.0, 120.0);
    8: x.sin(), either_sign(wide(-10.0, 40.0));
    8: x.cos(), either_sign(wide(-10.0, 40.0));
    8: x.sin_cos().0, even(-7.0, 7.0);
    8: x.sin_cos().1, even(-7.0, 7.0);
    8: x.tan(), either_sign(wide(-10.0, 40.0));
    8: x.asin(), even(-1.0, 1.0);
    8: x.acos(), even(-1.0, 1.0);
    8: x.atan(), either_sign(wide(-20.0, 20.0));
    8: y.atan2(x), either_sign(wide(-20.0, 20.0));
    8: x.sinh(), either_sign(wide(-20.0, 6.0));
    8: x.cosh(), either_sign(wide(-20.0, 6.0));
    8: x.tanh(), either_sign(wide(-20.0, 6.0));
    8: x.asinh(), either_sign(wide(-20.0, 60.0));
    8: x.acosh(), wide(0.25, 60.0);
    8: x.atanh(), even(-0.9, 1.0);
    20: x.powf(y), wide(-15.0, 15.0);
    20: y.powf(x), even(-40.0, 40.0);
    20: x.powi((y * y).cast::<i8>() as i32 - 30), either_sign(wide(-3.0, 3.0));
    20: erf(x), either_sign(wide(-20.0, 3.0));
    20: erfc(x), even(-4.0, 9.0);
    20: gamma(x), even(-25.0, 34.0);
    20: ln_gamma(x), wide(1.5, 60.0);
    20: ln_gamma(x), wide(-60.0, -0.5);
}

fn stays_within_the_limits<T: Real>() -> Result<()> {
    let (rows, ys) = (rows(), even(1.5, 8.0));
    let sampled = ys.iter().rev().enumerate().map(|(k, y)| (rows.each_ref().map(|row| row.2[k].cast()), y.cast()));
    let special = [0.0, 0.5, 1.0, 2.0, f64::INFINITY].into_iter().flat_map(|x| [x, -x]).chain([f64::NAN]);
    let special: Vec<T> = special.map(T::from_f64).collect();
    let inputs: Vec<([T; ROWS], T)> = sampled.chain(pairs(&special).into_iter().map(|(x, y)| ([x; ROWS], y))).collect();

    let found = launch!(table, &inputs);
    let expected: Vec<_> = inputs.iter().copied().map(table).collect();
    let mut beyond = Vec::new();
    for (row, (limit, name, _)) in rows.iter().enumerate() {
        let gaps = (0..inputs.len()).map(|k| (ulps(found[k][row], expected[k][row]), k));
        let (gap, k) = gaps.max().expect("there are samples");
        let (ty, (xs, y), found, expected) = (std::any::type_name::<T>(), inputs[k], found[k][row], expected[k][row]);
        let report = format!("{ty} `{name}`: {gap} ULPs at x = {:?}, y = {y:?}: {found:?} for {expected:?}", xs[row]);
        println!("{report}");
        beyond.extend((gap > *limit).then_some(report));
    }
    assert!(beyond.is_empty(), "{beyond:#?}");
    Ok(())
}

#[test]
fn f32_functions_stay_within_their_limits() -> Result<()> {
    stays_within_the_limits::<f32>()
}

#[test]
fn f64_functions_stay_within_their_limits() -> Result<()> {
    stays_within_the_limits::<f64>()
}

/// The table compares devices with the host, so this ties the host to values that are known.
#[test]
fn special_functions_have_their_known_values() {
    fn check<T: Real>() {
        let [half, five] = [0.5, 5.0].map(T::from_f64);
        let known = [
            (erf(T::ONE), 0.842_700_792_949_714_9),
            (erfc(five), 1.537_459_794_428_035e-12),
            (gamma(five), 24.0),
            (gamma(half), std::f64::consts::PI.sqrt()),
            (gamma(-T::ONE), f64::NAN),
            (ln_gamma(-half), (2.0 * std::f64::consts::PI.sqrt()).ln()),
            (ln_gamma(T::from_f64(201.0)), 863.231_987_192_405_4),
        ];
        for (found, expected) in known {
            assert!(ulps(found, T::from_f64(expected)) <= 4, "{found} is not {expected}");
        }
    }

    check::<f32>();
    check::<f64>();
}
