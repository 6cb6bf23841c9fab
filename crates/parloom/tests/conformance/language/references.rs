//! Local arrays, closures and references.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, noise, vector};

#[test]
fn local_arrays_and_closures_hold_their_own_state() -> Result<()> {
    #[portable]
    fn sort<const N: usize>(items: &mut [i64; N]) {
        for end in 1..N {
            let mut at = end;
            while at > 0 && items[at - 1] > items[at] {
                (items[at - 1], items[at]) = (items[at], items[at - 1]);
                at -= 1;
            }
        }
    }

    #[portable]
    fn locals(seed: i64) -> ([i64; 6], [[i64; 2]; 3], i64, i64) {
        let (mut state, mut items, mut grid) = (seed, [0; 6], [[0; 2]; 3]);
        let mut draw = |bound: i64| {
            state = (state * 75 + 74) % 65_537;
            if bound == 1 {
                return -1;
            }
            state % bound
        };
        for k in 0..items.len() {
            items[k] = draw(1 + 20 * k as i64);
            grid[draw(3) as usize][k % 2] += items[k];
        }
        let unsorted = items;
        sort(&mut items);
        let row = &mut grid[seed as usize % 3];
        row[1] *= 2;
        (items, grid, unsorted[5], state)
    }

    agree!(locals, noise(100, 60_000));
    Ok(())
}

#[test]
fn a_load_sees_the_stores_before_it_and_none_after() -> Result<()> {
    #[portable]
    fn exchange(cell: &mut i32, value: i32) -> i32 {
        let old = *cell;
        *cell = value;
        old
    }

    let dev = Device::from_env()?;
    let mut a = Array::<i32, 2>::zeros(&dev, "a", [33, 3])?;
    parallel_for!(dev, "order", 0..33, |i| {
        a[[i, 0]] = 5;
        let before = a[[i, 0]];
        a[[i, i % 2]] += 1;
        a[[i, 2]] = a[[i, 0]] + exchange(&mut a[[i, 0]], i) * 10 + before * 100 + a[[i, 0]] * 1000;
    })?;
    assert_same(&a.to_vec()?, (0..33).flat_map(|i| [i, i % 2, (6 - i % 2) * 11 + 500 + i * 1000]));
    Ok(())
}

#[test]
fn references_behave_as_in_rust() -> Result<()> {
    #[portable]
    fn copied(&value: &i32) -> i32 {
        value
    }

    #[portable]
    fn larger<'a>(a: &'a i32, b: &'a i32) -> &'a i32 {
        if *a > *b { a } else { b }
    }

    #[portable]
    #[expect(clippy::unnecessary_mut_passed, clippy::needless_late_init, reason = "these are what is tested")]
    fn references(n: i32) -> [i32; 6] {
        let (mut x, mut pair, mut maybe) = (n, (1, [2, 3]), if n > 1 { Some(n) } else { None });
        let before = copied(&mut x);
        x += 10;
        let (first, [_, last]) = &mut pair;
        (*first, *last) = (*last + n, *first);
        if let Some(inner) = &mut maybe {
            *inner *= 2;
        }
        let late;
        match maybe {
            Some(value) if value > 4 => late = value,
            _ => return [before, x, pair.0, pair.1[1], 0, i32::max(n, 1)],
        }
        [before, x, pair.0, pair.1[1], late, *larger(&n, &4) + f64::sqrt(16.0) as i32]
    }

    agree!(references, 0..7);
    Ok(())
}

#[test]
fn a_reference_that_began_as_mutable_cannot_be_pointed_elsewhere() -> Result<()> {
    let dev = Device::from_env()?;
    let sum = parallel_reduce!(dev, "repointed", 0..4, Sum, |i| {
        let (mut x, y) = (i, 100);
        let mut chosen: &i32 = &mut x;
        if i > 1 {
            chosen = &y;
        }
        *chosen
    });
    assert_error(sum, ErrorKind::InvalidKernel, &["bind a new name"]);
    Ok(())
}

#[test]
fn closures_are_passed_to_helpers_and_to_themselves() -> Result<()> {
    #[portable]
    fn twice(step: &dyn Fn(i32) -> i32, start: i32) -> i32 {
        step(step(start))
    }

    #[portable]
    fn nested(n: i32) -> [i32; 2] {
        let after = |first: &dyn Fn() -> i32, extra: i32| first() * 10 + extra;
        [twice(&|x| twice(&|y| x * y + n, 2), 1), after(&|| after(&|| n, 2), 3)]
    }

    agree!(nested, 0..5);

    // An item opens a group of slots, as a long body does.
    let sum = parallel_reduce!(Device::from_env()?, "grouped", 0..3, Sum, |i| {
        const STEP: i32 = 10;
        twice(&|x| nested(x)[1] + i, STEP)
            + twice(
                &|x| {
                    const CAP: i32 = 5;
                    x.min(CAP) + STEP
                },
                i,
            )
    })?;
    assert_eq!(sum, 3 * (102_323 + 15) + 3 * 101);
    Ok(())
}

#[test]
fn a_write_cannot_hide_behind_two_mutable_references() -> Result<()> {
    let dev = Device::from_env()?;
    let mut cells = vector(&dev, "cells", &[0])?;
    let borrowed = parallel_for!(dev, "borrowed", 0..8_usize, |i| {
        let mut inner = &mut cells[i / 8];
        let outer = &mut inner;
        #[allow(unused_mut)]
        let mut again: &mut i32 = *outer;
        *again += 1;
    });
    assert_error(borrowed, ErrorKind::InvalidKernel, &["`&mut *name`"]);
    let matched = parallel_for!(dev, "matched", 0..8_usize, |i| {
        let (outer, _) = &mut (&mut cells[i / 8], 0);
        #[allow(unused_mut)]
        let mut again: &mut i32 = *outer;
        *again += 1;
    });
    assert_error(matched, ErrorKind::InvalidKernel, &["`&mut *name`"]);
    Ok(())
}
