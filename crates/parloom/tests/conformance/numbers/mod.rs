//! Numbers' methods, operators and casts. Each table of expressions is evaluated in a kernel and by plain Rust.

mod floats;
mod generic;
mod integers;
mod library;
mod panics;

use std::cmp::Ordering;
use std::fmt::Debug;

use parloom::prelude::*;

/// What `function` gives in a kernel for each input.
macro_rules! launch {
    ($function:ident, $inputs:expr) => {{
        let dev = Device::from_env()?;
        let from = crate::vector(&dev, "from", $inputs)?;
        let mut to = Array::zeros(&dev, "to", from.shape())?;
        parallel_for!(dev, stringify!($function), 0..from.len(), |i| to[i] = $function(from[i]))?;
        to.to_vec()?
    }};
}
use launch;

/// Asserts that each expression has the same value in a kernel as on the host, for every input.
///
/// The expressions come in groups, each with the function that turns its values into a `u64` and a flag.
macro_rules! agree {
    ($inputs:expr, |$pattern:pat_param, $ty:ty| $($encode:ident: [$($expression:expr),* $(,)?])*) => {{
        const NAMES: &[&str] = &[$($(stringify!($expression)),*),*];

        #[portable]
        fn table($pattern: $ty) -> [(u64, bool); NAMES.len()] {
            [$($($encode($expression)),*),*]
        }

        let inputs: Vec<$ty> = $inputs;
        let found = super::launch!(table, &inputs);
        for (input, found) in inputs.iter().zip(found) {
            super::assert_rows(NAMES, input, &found, &table(*input));
        }
    }};
}
use agree;

#[track_caller]
fn assert_rows(names: &[&str], input: &dyn Debug, found: &[(u64, bool)], expected: &[(u64, bool)]) {
    for ((name, found), expected) in names.iter().zip(found).zip(expected) {
        assert!(found == expected, "`{name}` of {input:?} is {found:x?}, not {expected:x?}");
    }
}

#[portable]
fn integer<T: Number>(value: T) -> (u64, bool) {
    (value.cast(), true)
}

#[portable]
fn truth(value: bool) -> (u64, bool) {
    (0, value)
}

#[portable]
fn order(value: Option<Ordering>) -> (u64, bool) {
    if let Some(value) = value { (value as i8 as u64, true) } else { (0, false) }
}

/// All NaNs are alike, and the zeros are not.
#[portable]
fn float<T: Real>(value: T) -> (u64, bool) {
    if value.is_nan() { (0, false) } else { (value.cast::<f64>().to_bits(), true) }
}

fn pairs<T: Copy>(values: &[T]) -> Vec<(T, T)> {
    values.iter().flat_map(|a| values.iter().map(|b| (*a, *b))).collect()
}
