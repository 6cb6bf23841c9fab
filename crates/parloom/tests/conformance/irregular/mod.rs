//! Writes through offsets, unique indices and unsafe views, and in-place sweeps over spaces that skip neighbours.

mod offsets;
mod sweeps;
mod unique;
mod unsafe_view;

use std::fmt::Debug;

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, noise};

/// The numbers below `len`, shuffled.
fn shuffled(len: usize) -> Vec<usize> {
    let (keys, mut order): (Vec<_>, Vec<_>) = (noise(len, 1 << 40).collect(), (0..len).collect());
    order.sort_by_key(|at| keys[*at]);
    order
}

/// The launch was refused, with advice that holds `remedy`, and `data` is still all zeros.
#[track_caller]
fn assert_race<T: Debug, const N: usize>(launch: Result<T>, data: &Array<usize, N>, remedy: &str) {
    assert_error(launch, ErrorKind::Race, &["`data`", "atomic()", "assume_disjoint()", remedy]);
    assert_same(&data.to_vec().unwrap(), vec![0; data.len()]);
}
