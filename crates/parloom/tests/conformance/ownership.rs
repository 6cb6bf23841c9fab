//! Which writes the check at launch accepts, and which it refuses before anything is written.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, vector};

fn counting<const N: usize>(dev: &Device, shape: [usize; N]) -> Result<Array<usize, N>> {
    Array::from_slice(dev, "data", shape, &(0..shape.iter().product()).collect::<Vec<_>>())
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug, const N: usize>(launch: Result<T>, data: &Array<usize, N>) {
    assert_error(launch, ErrorKind::Race, &["`data`", "ownership.rs:", "atomic()"]);
    assert_same(&data.to_vec().unwrap(), 0..data.len());
}

#[test]
fn even_elements_may_take_odd_ones() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [2050])?;
    assert_refused(parallel_for!(dev, "evens", 0..1024_usize, |i| a[2 * i] = a[2 * i + 2]), &a);
    parallel_for!(dev, "odds", 0..1025_usize, |i| a[2 * i] = a[2 * i + 1])?;
    assert_same(&a.to_vec()?, (0..2050).map(|i| i | 1));
    Ok(())
}

#[test]
fn a_shifted_copy_is_judged_afresh_at_every_launch() -> Result<()> {
    let dev = Device::from_env()?;
    for (n, shift) in [(100, 100), (101, 100), (100, 99), (100, 0), (1, 1), (2, 1), (100, 150), (100, 1), (100, 100)] {
        let mut a = counting(&dev, [300])?;
        let launch = parallel_for!(dev, "shift", 0..n, |i| a[i] = a[i + shift]);
        if (1..n).contains(&shift) {
            assert_refused(launch, &a);
        } else {
            launch?;
            assert_same(&a.to_vec()?, (0..300).map(|i| if i < n { i + shift } else { i }));
        }
    }
    Ok(())
}

#[test]
fn a_row_may_take_another_row_but_not_cross_a_column() -> Result<()> {
    let (dev, n) = (Device::from_env()?, 32);
    let mut u = counting(&dev, [33, 33])?;
    assert_refused(parallel_for!(dev, "cross", 0..33, |i| u[[i, 0]] = u[[0, i]] + u[[0, 0]]), &u);
    assert_refused(parallel_for!(dev, "transpose", [0..33, 0..33], |[i, j]| u[[i, j]] = u[[j, i]]), &u);
    assert_refused(parallel_for!(dev, "one_axis", [0..33, 0..33], |[i, j]| u[[i, 0]] += j), &u);
    parallel_for!(dev, "halo", 0..33, |j| u[[0, j]] = u[[n, j]])?;
    assert_same(&u.to_vec()?, (32 * 33..33 * 33).chain(33..33 * 33));
    Ok(())
}

#[test]
fn flat_indices_are_owned_while_rows_do_not_overlap() -> Result<()> {
    let dev = Device::from_env()?;
    for (pitch, m) in [(33, 33), (33, 34), (40, 33), (0, 33)] {
        let mut x = counting(&dev, [400])?;
        let launch = parallel_for!(dev, "flat", [0..9, 0..m], |[i, j]| x[i * pitch + j] += 1000);
        if m > pitch {
            assert_refused(launch, &x);
        } else {
            launch?;
            assert_same(&x.to_vec()?, (0..400).map(|k| if k / pitch < 9 && k % pitch < m { k + 1000 } else { k }));
        }
    }
    Ok(())
}

#[portable]
fn bump(data: &mut ViewMut<usize, 1>, start: usize, len: usize) {
    for k in start..start + len {
        data[k] += 1000;
    }
}

#[test]
fn tiles_are_owned_through_a_helper() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [800])?;
    let tiles = |a: &mut Array<usize, 1>, len: usize| {
        let mut view = a.view_mut();
        parallel_for!(dev, "tiles", 0..99_usize, |tile| bump(&mut view, tile * 8, len))
    };
    assert_refused(tiles(&mut a, 9), &a);
    tiles(&mut a, 8)?;
    assert_same(&a.to_vec()?, (0..800).map(|k| if k < 792 { k + 1000 } else { k }));
    Ok(())
}

#[test]
fn indices_that_fold_onto_each_other_are_refused() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [600])?;
    let to = vector(&dev, "to", &[0_usize; 600])?;
    assert_refused(parallel_for!(dev, "cast", 0..600_usize, |i| a[i as u8] = 1), &a);
    assert_refused(parallel_for!(dev, "wrap", 0..600_u32, |i| a[i.wrapping_mul(1 << 31).wrapping_mul(2)] = 1), &a);
    assert_refused(parallel_for!(dev, "half", 0..600_usize, |i| a[i / 2] = 1), &a);
    assert_refused(parallel_for!(dev, "min", 0..600_usize, |i| a[i.min(598)] = 1), &a);
    assert_refused(parallel_for!(dev, "loaded", 0..600_usize, |i| a[i + to[i]] = 1), &a);
    let reassigned = parallel_for!(dev, "reassigned", 0..600_usize, |mut i| {
        if i > 5 {
            i -= 1;
        }
        a[i] = 1;
    });
    assert_refused(reassigned, &a);
    Ok(())
}

#[test]
fn one_guarded_iteration_may_write_a_fixed_element() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [3])?;
    let two = parallel_for!(dev, "two", 0..99, |i| if i < 2 {
        a[1] = 7
    });
    assert_refused(two, &a);
    parallel_for!(dev, "one", 0..99, |i| if i == 40 {
        a[1] = 7
    })?;
    assert_eq!(a.to_vec()?, [0, 7, 2]);
    Ok(())
}

#[test]
fn scans_teams_and_tokens_are_checked_too() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut a, next) = (counting(&dev, [100])?, 1);
    assert_refused(parallel_scan!(dev, "scan", 0..99, Sum, |i| a[i + next], |i, sum, _| a[i] = sum), &a);
    assert_refused(parallel_for!(dev, "teams", Teams::new(2), |team| team.for_each(0..9, |k| a[k] = 1)), &a);
    assert_refused(parallel_for!(dev, "lanes", Teams::new(2), |team| team.for_each(0..9, |_| a[team.index()] = 1)), &a);
    let scratch = parallel_for!(dev, "scratch", Teams::new(2), |team| {
        let mut work = team.scratch::<u32, 1>([10]);
        team.for_each(0..9, |k| work[k] = work[k + 1]);
    });
    assert_error(scratch, ErrorKind::Race, &["scratch"]);
    let tokens = UniqueToken::new(&dev)?;
    let mut a = counting(&dev, [tokens.len() + 9])?;
    assert_refused(parallel_for!(dev, "token", 0..9, |i| tokens.with(|token| a[token] = a[i] + 1)), &a);
    Ok(())
}
