//! What panics in Rust is a kernel error, and what does not has Rust's value.
//!
//! Overflow panics only in a build with overflow checks, so the two profiles test different things here.

use std::panic::catch_unwind;

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use super::pairs;
use crate::{assert_error, vector};

/// Launches each expression on the operands for which it has a value, and then on the rest, where no iteration may
/// reach its store.
macro_rules! fallible {
    ($test:ident $ty:ident |$a:ident, $b:ident| $($number:literal: $expression:expr),* $(,)?) => {
        #[test]
        fn $test() -> Result<()> {
            #[portable]
            fn chosen(number: u32, $a: $ty, $b: $ty) -> $ty {
                match number {
                    $($number => $expression,)*
                    _ => 0,
                }
            }

            let dev = Device::from_env()?;
            let run = |number: u32, operands: &[($ty, $ty)]| -> Result<_> {
                let from = vector(&dev, "from", operands)?;
                let mut to = Array::<($ty, bool), 1>::zeros(&dev, "to", from.shape())?;
                let launched = parallel_for!(dev, "fallible", 0..from.len(), |i| {
                    to[i] = (chosen(number, from[i].0, from[i].1), true);
                });
                Ok((launched.and_then(|()| dev.fence()).map_err(|error| error.kind()), to.to_vec()?))
            };
            let root = $ty::MAX.isqrt() + 1;
            let operands = pairs(&[0, 1, 2, 7, $ty::BITS as $ty, root, $ty::MAX, $ty::MIN, !0, !1, !10]);
            for (number, name) in [$(($number, stringify!($expression))),*] {
                let (sound, failing): (Vec<_>, Vec<_>) =
                    operands.iter().partition(|(a, b)| catch_unwind(|| chosen(number, *a, *b)).is_ok());
                let values = sound.iter().map(|(a, b)| (chosen(number, *a, *b), true)).collect();
                assert_eq!(run(number, &sound)?, (Ok(()), values), "`{name}` of {sound:?}");
                if !failing.is_empty() {
                    let abandoned = (Err(ErrorKind::KernelPanic), vec![(0, false); failing.len()]);
                    assert_eq!(run(number, &failing)?, abandoned, "`{name}` of {failing:?}");
                }
            }
            Ok(())
        }
    };
}

macro_rules! integers {
    ($test:ident $ty:ident |$a:ident, $b:ident| $($more:tt)*) => {
        fallible!($test $ty |$a, $b|
            0: $a + $b, 1: $a - $b, 2: $a * $b, 3: $a / $b, 4: $a % $b, 5: $a << $b, 6: $a >> $b,
            7: $a.div_euclid($b), 8: $a.rem_euclid($b), 9: $a.pow($b as u32), 10: $a.pow(7), 11: $a.isqrt(),
            12: $a.ilog($b) as $ty, 13: $a.ilog2() as $ty, 14: $a.clamp($b, 2), 15: $a.wrapping_rem($b),
            16: $a.saturating_div($b), $($more)*
        );
    };
}

macro_rules! widths {
    ($($signed_test:ident $signed:ident, $unsigned_test:ident $unsigned:ident;)*) => {$(
        integers!($signed_test $signed |a, b| 17: -a, 18: a.abs());
        integers!($unsigned_test $unsigned |a, b| 17: a.div_ceil(b), 18: a.next_multiple_of(b), 19: a.next_power_of_two());
    )*};
}

widths! {
    i8_fails_as_in_rust i8, u8_fails_as_in_rust u8;
    i16_fails_as_in_rust i16, u16_fails_as_in_rust u16;
    i32_fails_as_in_rust i32, u32_fails_as_in_rust u32;
    i64_fails_as_in_rust i64, u64_fails_as_in_rust u64;
}

/// The table above takes the host's word for what panics. Here the answer is fixed.
#[test]
fn the_least_integer_has_no_absolute_value_under_overflow_checks() -> Result<()> {
    let dev = Device::from_env()?;
    let size = |n: i8| parallel_reduce!(dev, "size", 0..33, Min, |_| n.abs());
    assert_eq!(size(i8::MIN + 1)?, i8::MAX);
    if cfg!(debug_assertions) {
        assert_error(size(i8::MIN), ErrorKind::KernelPanic, &["`size`", "overflow"]);
    } else {
        assert_eq!(size(i8::MIN)?, i8::MIN);
    }
    Ok(())
}

#[test]
fn a_method_that_fails_names_the_cause_and_the_line() -> Result<()> {
    let dev = Device::from_env()?;
    let first = line!() + 3;
    let run = |number: u32, n: i32, x: f32| {
        parallel_reduce!(dev, "domain", 0..33, Max, |_| match number {
            0 => n.ilog10(),
            1 => 100_i32.ilog(n),
            2 => (n - 1).isqrt() as u32,
            3 => 100_i32.overflowing_div_euclid(n).0 as u32,
            _ => 0.5_f32.clamp(x, 1.0) as u32,
        })
    };
    let causes = ["not positive", "base below 2", "negative", "divide by zero", "NaN"];
    for (number, cause) in (0..).zip(causes) {
        let place = format!("panics.rs:{}", first + number);
        assert_error(run(number, 0, f32::NAN), ErrorKind::KernelPanic, &["`domain`", cause, &place]);
    }
    assert_eq!(run(1, 3, 0.0)?, 4);
    Ok(())
}
