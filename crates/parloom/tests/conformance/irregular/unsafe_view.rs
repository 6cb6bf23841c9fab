//! Views that are exempt from the ownership check.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use super::{assert_race, shuffled};
use crate::{assert_error, assert_same, vector};

#[portable]
fn swap(a: &mut ViewMut<usize, 1>, i: usize, j: usize) {
    (a[i], a[j]) = (a[j], a[i]);
}

#[test]
fn an_unsafe_view_takes_writes_that_the_check_cannot_follow() -> Result<()> {
    let (dev, order) = (Device::from_env()?, shuffled(5000));
    let to = vector(&dev, "to", &order)?;
    let mut a = Array::<usize, 1>::zeros(&dev, "a", [5000])?;
    // SAFETY: `to` is a permutation, and each iteration below takes its own positions of it.
    let mut cells = unsafe { a.assume_disjoint() };
    parallel_for!(dev, "scatter", 0..5000_usize, |i| cells[to[i]] = i)?;
    parallel_for!(dev, "pairs", 0..2500_usize, |i| swap(&mut cells, to[2 * i], to[2 * i + 1]))?;
    parallel_for!(dev, "teams", Teams::new(50), |team| {
        let first = 100 * team.index();
        team.for_each(0..100, |k| cells[to[first + k]] += 7);
        team.for_each(0..100, |k| cells[to[first + 99 - k]] *= 2);
    })?;
    let wrong = parallel_reduce!(dev, "read", 0..5000_usize, Sum, |i| (cells[to[i]] != 2 * ((i ^ 1) + 7)) as u32)?;
    assert_eq!(wrong, 0);
    let found = cells.view().to_vec()?;
    assert_same(&order.iter().map(|at| found[*at]).collect::<Vec<_>>(), (0..5000).map(|i| 2 * ((i ^ 1) + 7)));
    Ok(())
}

#[test]
fn an_unsafe_view_keeps_its_bounds_and_excuses_no_other_array() -> Result<()> {
    let dev = Device::from_env()?;
    let to = vector(&dev, "to", &[2, 0, 3])?;
    let (mut a, mut b) = (vector(&dev, "a", &[0; 9])?, Array::<usize, 1>::zeros(&dev, "data", [9])?);
    let mut part = a.slice_mut((0..3,));
    // SAFETY: the indices in `to` differ.
    let mut cells = unsafe { part.assume_disjoint() };
    let launch = parallel_for!(dev, "beyond", 0..3, |i| cells[to[i]] = 1);
    assert_error(launch.and_then(|()| dev.fence()), ErrorKind::OutOfBounds, &["index 3 ", "`a`", "extent is 3"]);
    let launch = parallel_for!(dev, "other", 0..2, |i| (cells[to[i]], b[i / 2]) = (1, 1));
    assert_race(launch, &b, "second array");
    assert_eq!(a.get([3])?, 0);
    Ok(())
}
