//! Updates in place, over stepped ranges and checkerboards.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use super::assert_race;
use crate::{SIZES, assert_error, assert_same, noise, vector};

#[test]
fn a_stepped_range_may_add_what_it_skips() -> Result<()> {
    let dev = Device::from_env()?;
    for n in SIZES {
        let mut a = vector(&dev, "a", &vec![1_usize; n + 1])?;
        parallel_for!(dev, "pairs", (0..n).step_by(2), |i| a[i] += a[i + 1])?;
        assert_same(&a.to_vec()?, (0..=n).map(|i| if i % 2 == 0 && i < n { 2 } else { 1 }));
    }
    let mut a = vector(&dev, "a", &noise(1000, 99).collect::<Vec<_>>())?;
    for half in (0..10).map(|level| 1_usize << level) {
        parallel_for!(dev, "tree", (0..1000 - half).step_by(2 * half), |i| a[i] += a[i + half])?;
    }
    assert_eq!(a.get([0])?, noise(1000, 99).sum::<i64>());
    Ok(())
}

#[test]
fn a_step_is_judged_afresh_at_every_launch() -> Result<()> {
    let dev = Device::from_env()?;
    for (step, reach) in [(2, 1), (1, 1), (3, 2), (3, 3), (2, 1), (2, 4), (4, 6)] {
        let mut a = Array::<usize, 1>::zeros(&dev, "data", [60])?;
        let launch = parallel_for!(dev, "reach", (0..50_usize).rev().step_by(step), |i| a[i] = a[i + reach] + 1);
        if reach % step == 0 {
            assert_race(launch, &a, "stepped range");
        } else {
            launch?;
            assert_same(&a.to_vec()?, (0..60).map(|i| usize::from(i < 50 && (49 - i) % step == 0)));
        }
    }
    Ok(())
}

/// Applies `update` in place to the points of a grid that `visits`, in row-major order.
fn sweep(grid: &mut [i64], visits: impl Fn(usize) -> bool, update: impl Fn(&[i64], usize) -> i64) {
    for at in (0..grid.len()).filter(|at| visits(*at)) {
        grid[at] = update(grid, at);
    }
}

#[test]
fn five_points_sweep_one_colour_by_indices_or_flat() -> Result<()> {
    let dev = Device::from_env()?;
    for [n, m] in [[3, 3], [8, 3], [9, 12], [12, 9], [201, 333]] {
        let mut expected: Vec<_> = noise(n * m, 1000).collect();
        let (mut u, mut flat) = (Array::from_slice(&dev, "u", [n, m], &expected)?, vector(&dev, "flat", &expected)?);
        for parity in 0..3 {
            parallel_for!(dev, "relax", Checkerboard::new([1..n - 1, 1..m - 1], parity), |[i, j]| {
                u[[i, j]] += u[[i - 1, j]] + u[[i + 1, j]] - u[[i, j - 1]] + u[[i, j + 1]];
                let at = i * m + j;
                flat[at] += flat[at - m] + flat[at + m] - flat[at - 1] + flat[at + 1];
            })?;
            let visits = |i, j| (1..n - 1).contains(&i) && (1..m - 1).contains(&j) && (i + j + parity) % 2 == 0;
            let update = |u: &[i64], at: usize| u[at] + u[at - m] + u[at + m] - u[at - 1] + u[at + 1];
            sweep(&mut expected, |at| visits(at / m, at % m), update);
        }
        assert_same(&u.to_vec()?, expected.clone());
        assert_same(&flat.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn seven_points_sweep_one_colour_up_to_the_edges() -> Result<()> {
    let (dev, n) = (Device::from_env()?, 21_usize);
    let mut expected: Vec<_> = noise(n * n * n, 1000).collect();
    let mut u = Array::from_slice(&dev, "u", [n; 3], &expected)?;
    for parity in 0..2 {
        parallel_for!(dev, "relax", Checkerboard::new([0..n, 0..n, 0..n], parity), |[i, j, k]| {
            let below = if i > 0 { u[[i - 1, j, k]] } else { 0 }
                + if j > 0 { u[[i, j - 1, k]] } else { 0 }
                + if k > 0 { u[[i, j, k - 1]] } else { 0 };
            if i + 1 < n && j + 1 < n && k + 1 < n {
                u[[i, j, k]] = below + u[[i + 1, j, k]] + u[[i, j + 1, k]] + u[[i, j, k + 1]];
            }
        })?;
        let strides = [n * n, n, 1];
        let visits = |at: usize| at % 2 == parity && strides.iter().all(|stride| at / stride % n + 1 < n);
        let along = |u: &[i64], at: usize, stride| {
            u[at + stride] + if at % (stride * n) >= stride { u[at - stride] } else { 0 }
        };
        sweep(&mut expected, visits, |u, at| strides.iter().map(|stride| along(u, at, *stride)).sum());
    }
    assert_same(&u.to_vec()?, expected);
    Ok(())
}

#[test]
fn a_periodic_sweep_needs_even_sides() -> Result<()> {
    let dev = Device::from_env()?;
    for [n, m] in [[4, 6], [4, 5], [5, 4], [2, 8]] {
        let mut u = Array::<usize, 2>::zeros(&dev, "data", [n, m])?;
        let launches = (0..2).try_for_each(|parity| {
            parallel_for!(dev, "torus", Checkerboard::new([0..n, 0..m], parity), |[i, j]| {
                let rows = u[[(i + 1) % n, j]] + u[[(i + n - 1) % n, j]];
                u[[i, j]] = 1 + rows + u[[i, (j + 1) % m]] + u[[i, (j + m - 1) % m]];
            })
        });
        if n % 2 == 0 && m % 2 == 0 {
            launches?;
            assert_same(&u.to_vec()?, (0..n * m).map(|at| if (at / m + at % m) % 2 == 0 { 1 } else { 5 }));
        } else {
            assert_race(launches, &u, "second array");
        }
    }
    Ok(())
}

#[test]
fn nine_points_need_four_colours() -> Result<()> {
    let dev = Device::from_env()?;
    let mut u = Array::<usize, 2>::zeros(&dev, "data", [7, 7])?;
    macro_rules! nine_points {
        ($space:expr) => {
            parallel_for!(dev, "nine", $space, |[i, j]| {
                let mut sum = 1;
                for row in i - 1..=i + 1 {
                    for column in j - 1..=j + 1 {
                        sum += u[[row, column]];
                    }
                }
                u[[i, j]] = sum;
            })
        };
    }
    assert_race(nine_points!(Checkerboard::new([1..6_usize, 1..6], 0)), &u, "stepped range");
    let mut expected = [0; 49];
    for [first_row, first_column] in [[1, 1], [1, 2], [2, 1], [2, 2_usize]] {
        nine_points!([(first_row..6).step_by(2), (first_column..6).step_by(2)])?;
        let visits = |index: usize, first| (first..6).step_by(2).any(|other| other == index);
        let update = |u: &[i64], at: usize| 1 + (0..9).map(|k| u[at + k / 3 * 7 + k % 3 - 8]).sum::<i64>();
        sweep(&mut expected, |at| visits(at / 7, first_row) && visits(at % 7, first_column), update);
    }
    assert_same(&u.to_vec()?, expected.map(|value| value as usize));
    Ok(())
}

#[test]
fn only_the_points_of_the_space_are_held_to_the_bounds() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<u8, 1>::zeros(&dev, "a", [9])?;
    let mut stepped = |end| parallel_for!(dev, "step", (0..end).step_by(4), |i| a[i] = 1).and_then(|()| dev.fence());
    stepped(12)?;
    assert_error(stepped(13), ErrorKind::OutOfBounds, &["index 12 "]);
    let mut coloured = |parity| {
        parallel_for!(dev, "colour", Checkerboard::new([0..=9], parity), |index| a[index] += 2)
            .and_then(|()| dev.fence())
    };
    coloured(0)?;
    assert_error(coloured(1), ErrorKind::OutOfBounds, &["index 9 "]);
    Ok(())
}

#[test]
fn a_team_sweeps_its_scratch_by_a_test_of_the_colour() -> Result<()> {
    let dev = Device::from_env()?;
    let mut expected: Vec<_> = noise(3 * 9 * 12, 1000).collect();
    let mut u = Array::from_slice(&dev, "u", [3, 9, 12], &expected)?;
    let mut relax = |colours: usize| {
        parallel_for!(dev, "tiles", Teams::new(3), |team| {
            let mut tile = team.scratch::<i64, 2>([9, 12]);
            team.for_each([0..9, 0..12], |[i, j]| tile[[i, j]] = u[[team.index(), i, j]]);
            for parity in 0..colours {
                team.for_each([1..8, 1..11], |[i, j]| {
                    if (i + j) % colours == parity {
                        tile[[i, j]] += tile[[i - 1, j]] - tile[[i, j + 1]];
                    }
                });
            }
            team.for_each([0..9, 0..12], |[i, j]| u[[team.index(), i, j]] = tile[[i, j]]);
        })
    };
    assert_error(relax(1), ErrorKind::Race, &["team scratch", "second scratch view", "% 2 == parity"]);
    relax(2)?;
    for parity in 0..2 {
        let visits = |i, j| (1..8).contains(&i) && (1..11).contains(&j) && (i + j) % 2 == parity;
        sweep(&mut expected, |at| visits(at / 12 % 9, at % 12), |u, at| u[at] + u[at - 12] - u[at + 1]);
    }
    assert_same(&u.to_vec()?, expected);
    Ok(())
}
