//! Numbers' methods, operators and casts. Each table of expressions is evaluated in a kernel and by plain Rust.

mod complex;
mod floats;
mod generic;
mod halves;
mod integers;
mod library;
mod panics;

use std::cmp::Ordering;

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

/// For every input and expression: the input, the expression's text, and its values in a kernel and on the host.
macro_rules! tabulate {
    ($dev:expr, $inputs:expr, |$pattern:pat_param, $ty:ty| -> $cell:ty, $($expression:expr),* $(,)?) => {{
        const NAMES: &[&str] = &[$(stringify!($expression)),*];

        // The kernel has one store, in a loop. With one for each expression, Intel's compiler takes a minute.
        #[portable]
        fn cell($pattern: $ty, mut column: usize) -> $cell {
            $(
                if column == 0 {
                    return $expression;
                }
                column = column.wrapping_sub(1);
            )*
            panic!("{column} columns past the last")
        }

        let (dev, inputs): (Device, Vec<$ty>) = ($dev, $inputs);
        let from = crate::vector(&dev, "from", &inputs)?;
        let mut to = Array::<$cell, 2>::zeros(&dev, "to", [inputs.len(), NAMES.len()])?;
        parallel_for!(dev, "table", 0..from.len(), |i| {
            for column in 0..to.shape()[1] {
                to[[i, column]] = cell(from[i], column);
            }
        })?;
        let places = inputs.into_iter().flat_map(|input| (0..NAMES.len()).map(move |column| (input, column)));
        places.zip(to.to_vec()?).map(|((input, column), found)| (input, NAMES[column], found, cell(input, column)))
    }};
}
use tabulate;

/// Asserts that each expression has the same value in a kernel as on the host, for every input.
///
/// The expressions come in groups, each with the function that turns its values into a `u64` and a flag.
macro_rules! agree {
    ($inputs:expr, |$pattern:pat_param, $ty:ty| $($encode:ident: [$($expression:expr),* $(,)?])*) => {{
        let cells = crate::numbers::tabulate!(
            Device::from_env()?, $inputs, |$pattern, $ty| -> (u64, bool), $($($encode($expression)),*),*
        );
        for (input, name, found, expected) in cells {
            assert!(found == expected, "`{name}` of {input:?} is {found:x?}, not {expected:x?}");
        }
    }};
}
use agree;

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
