//! Which writes the check at launch accepts, and which it refuses before anything is written.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, noise, vector};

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
    assert_error(reassigned, ErrorKind::Race, &["reassigned or may wrap", "`for` loops"]);
    assert_same(&a.to_vec()?, 0..600);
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
fn a_test_of_equality_picks_one_iteration_of_each_row() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [9])?;
    let triangle = parallel_for!(dev, "triangle", [0..9_usize, 0..9], |[i, j]| if i <= j {
        a[i] += j
    });
    assert_refused(triangle, &a);
    parallel_for!(dev, "diagonal", [0..9_usize, 0..9], |[i, j]| if i == j {
        a[i] += j
    })?;
    assert_same(&a.to_vec()?, (0..9).map(|i| 2 * i));
    Ok(())
}

#[test]
fn a_rotation_is_owned_for_one_turn() -> Result<()> {
    let (dev, n) = (Device::from_env()?, 8);
    let mut a = counting(&dev, [n])?;
    assert_refused(parallel_for!(dev, "further", 0..n + 1, |i| a[(i + 1) % n] = i), &a);
    parallel_for!(dev, "one_turn", 0..n, |i| a[(i + 1) % n] = i)?;
    assert_eq!(a.to_vec()?, [7, 0, 1, 2, 3, 4, 5, 6]);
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

#[test]
fn an_index_that_passes_through_two_live_calls_of_a_closure_is_followed() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [100])?;
    let launch = parallel_for!(dev, "reentered", 0..100_usize, |i| {
        let after = |first: &dyn Fn(), index: usize| {
            first();
            index
        };
        let inner = || {
            after(&|| {}, i);
        };
        a[after(&inner, 0)] = 1;
    });
    assert_refused(launch, &a);
    Ok(())
}

/// Launches `a[write] += a[read]` where `guard` holds, for many values of the parameters, and plays each launch out on
/// the host. One that is accepted must have no race, and must fail exactly if an index is out of bounds.
macro_rules! explore {
    ($test:ident, |$i:ident, $j:ident, $c:ident| $guard:expr, $write:expr, $read:expr) => {
        #[test]
        fn $test() -> Result<()> {
            const LEN: i64 = 40;
            let dev = Device::from_env()?;
            let (numbers, mut accepted): (Vec<_>, _) = (noise(12 * 1500, 1 << 20).collect(), 0);
            for draw in numbers.chunks(12) {
                let $c: [i64; 6] = std::array::from_fn(|k| if k % 3 == 0 { draw[k] % LEN } else { draw[k] % 9 - 3 });
                let space = [6, 8].map(|k| draw[k] % 4 - 1..draw[k] % 4 + draw[k + 1] % 4);
                let mut touches = Vec::new();
                for ($i, $j) in space[0].clone().flat_map(|i| space[1].clone().map(move |j| (i, j))) {
                    touches.extend($guard.then(|| ($write, $read)));
                }
                let mut a = counting(&dev, [LEN as usize])?;
                let launch = parallel_for!(dev, "explore", space.clone(), |[$i, $j]| {
                    if $guard {
                        a[$write] += a[$read];
                    }
                });
                let inside = touches.iter().all(|(write, read)| (0..LEN).contains(write) && (0..LEN).contains(read));
                let meets = |k: usize, l: usize| k != l && [touches[l].0, touches[l].1].contains(&touches[k].0);
                let races = (0..touches.len()).any(|k| (0..touches.len()).any(|l| meets(k, l)));
                match launch.and_then(|()| a.to_vec()) {
                    Ok(found) => {
                        assert!(inside && !races, "accepted {:?} over {space:?}", $c);
                        let mut expected: Vec<_> = (0..LEN as usize).collect();
                        touches.iter().for_each(|&(write, read)| expected[write as usize] += read as usize);
                        assert_eq!(found, expected, "{:?} over {space:?}", $c);
                        accepted += usize::from(touches.len() > 1);
                    }
                    Err(error) if error.kind() == ErrorKind::Race => assert_same(&a.to_vec()?, 0..LEN as usize),
                    Err(error) => assert!(!inside && error.kind() == ErrorKind::OutOfBounds, "{error}"),
                }
            }
            assert!(accepted >= 20, "only {accepted} launches were accepted");
            Ok(())
        }
    };
}

explore!(affine_indices_agree_with_a_search, |i, j, c| i < 9, c[0] + c[1] * i + c[2] * j, c[3] + c[4] * i + c[5] * j);
explore!(shifted_tiles_agree_with_a_search, |i, j, c| j != c[4], c[0] + c[1] * i + j, c[3] + c[1] * i + j + c[5]);
explore!(guarded_indices_agree_with_a_search, |i, j, c| i + c[4] < j || i == c[5], c[0] + 4 * i + j, c[3] - i * c[1]);
explore!(diagonals_agree_with_a_search, |i, j, c| i * (c[1] % 2) == j + c[2] % 2, c[0] + i * c[4], c[3] + j * c[5]);
explore!(
    quotients_and_remainders_agree_with_a_search,
    |i, j, c| i * 4 + j >= c[2],
    c[0] + (i * 4 + j) / (c[1] + 4) * c[4] + (i * 4 + j) % (c[1] + 4),
    (c[3] + i * c[5] - j) % 7 + 3
);
explore!(
    extremes_and_branches_agree_with_a_search,
    |i, j, c| !(i > c[1] && j > c[2]),
    c[0] + 4 * i.min(c[4] + 6) + j,
    if i < c[5] { (c[3] + j).max(c[1]) } else { (c[3] - j).abs().min(LEN - c[2]) }
);
