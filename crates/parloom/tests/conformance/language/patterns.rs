//! Patterns, and the statements that use them.
#![allow(clippy::unneeded_wildcard_pattern, clippy::manual_is_multiple_of, reason = "each spelling is under test")]

use parloom::Result;
use parloom::prelude::*;

use super::pairs;
use crate::{assert_same, vector};

#[derive(Clone, Copy, Debug, Portable)]
struct Point {
    x: i32,
    y: i32,
}

#[derive(Clone, Copy, Debug, Portable)]
struct Triple(i32, i32, i32);

#[test]
fn patterns_bind_skip_and_borrow() -> Result<()> {
    #[portable]
    fn take_apart((m, n): (i32, i32)) -> [i32; 9] {
        let (mut items, mut point) = ([m, n, m + n, 4, 5], Point { x: m, y: n });
        let [first, ref mut middle @ .., last] = items;
        middle[m as usize % 3] = first * last;
        let (Triple(.., third), (_, .., flag)) = (Triple(1, 2, n), (0, 1.5, m > n));
        let Point { ref mut x, y: copy } = point;
        *x += copy;
        let ranked = match (m, n) {
            (low @ 0..=1, _) | (_, low @ 0..=1) => low,
            whole @ (2, _) => whole.1 + 10,
            (a, b) if a == b => 20,
            _ => 30,
        };
        let sliced = match &items {
            [0, .., 5] => 1,
            [_, second, rest @ ..] if *second > 2 => rest.len() as i32 + rest[0],
            &[a, ..] => a,
        };
        let real = match m as f32 * 0.1 {
            0.0 => 0,
            0.1..0.3 => 1,
            0.3 => 2,
            _ => 3,
        };
        let (Point { x: 0, y: either } | Point { x: either, .. }) = point;
        [items[1], items[2], items[3], third + i32::from(flag), point.x, ranked, sliced, real, either]
    }

    agree!(take_apart, pairs(&[0, 1, 2, 3, 5]));
    Ok(())
}

#[test]
fn a_guard_runs_once_for_each_alternative_that_matches() -> Result<()> {
    #[portable]
    fn guards(pair: (i32, i32)) -> (i32, i32) {
        let mut calls = 0;
        let mut is_odd = |n: i32| {
            calls += 1;
            n % 2 == 1
        };
        let chosen = match pair {
            (n, _) | (_, n) if is_odd(n) => n,
            (0, _) | (_, 0) if is_odd(2) => -1,
            _ => -2,
        };
        (chosen, calls)
    }

    agree!(guards, pairs(&[0, 1, 2, 3]));
    Ok(())
}

#[test]
fn let_else_and_chains_stop_at_the_first_failure() -> Result<()> {
    #[portable]
    fn less(n: u32, by: u32) -> Option<u32> {
        if n >= by { Some(n - by) } else { None }
    }

    #[portable]
    fn chains(n: u32) -> [u32; 3] {
        let Some(mut rest) = less(n, 2) else { return [7; 3] };
        let (mut trips, mut sum) = (0, 0);
        while let Some(next) = less(rest, 3)
            && trips < 4
        {
            (rest, trips) = (next, trips + 1);
            let (1 | 2, Some(part)): (u32, Option<u32>) = (trips, less(next, 1)) else { continue };
            sum += part;
        }
        let chained = if n % 2 == 0
            && let Some(a) = less(n, 6)
            && let Some(b) = less(a, 4)
            && b != 2
        {
            a + b
        } else if let 3..=5 = n {
            1
        } else {
            0
        };
        [trips, sum, chained]
    }

    agree!(chains, 0..24);
    Ok(())
}

#[test]
fn an_assignment_takes_its_value_apart() -> Result<()> {
    #[portable]
    fn assign(n: i32) -> [i32; 5] {
        let (mut items, mut a, b, c) = ([0; 2], n, 1, 2);
        let x;
        let y;
        [items[1], _, items[0]] = [a, b, c];
        Point { y: a, x } = Point { x: items[1] * 2, y: a + 7 };
        (Triple(y, ..), _) = (Triple(a + x, 0, 0), 1);
        _ = std::mem::replace(&mut items[0], y);
        std::mem::swap(&mut a, &mut items[1]);
        [items[0], items[1], a, x, y]
    }

    agree!(assign, 0..4);
    Ok(())
}

#[test]
fn a_block_has_its_own_constants_and_imports() -> Result<()> {
    const WIDTH: usize = 2;
    let dev = Device::from_env()?;
    let found = parallel_reduce!(dev, "items", 0..1, Sum, |_| {
        let outer = WIDTH;
        let inner = {
            use std::f64::consts::TAU as TURN;
            const WIDTH: usize = 5;
            type Row = [usize; WIDTH];
            let row: Row = [WIDTH; WIDTH];
            row[4] * 10 + TURN as usize * 100 + const { WIDTH - 4 } * 1000
        };
        outer + inner + usize::from(cfg!(target_endian = "little")) * 10_000
    })?;
    assert_eq!(found, 11_652);
    Ok(())
}

#[test]
fn references_and_views_are_chosen_at_run_time() -> Result<()> {
    let dev = Device::from_env()?;
    let (even, odd) = (vector(&dev, "even", &[0, 2, 4, 6])?, vector(&dev, "odd", &[1, 3, 5, 7, 9])?);
    let mut out = vector(&dev, "out", &[Point { x: 0, y: 0 }; 4])?;
    parallel_for!(dev, "chosen", 0..4_usize, |i| {
        let source = if i % 2 == 0 { even.view() } else { odd.view() };
        let Point { x, y } = &mut out[i];
        let field = if source[i] > 3 { x } else { y };
        *field = source[i] * 10 + source.len() as i32;
    })?;
    assert_same(&Vec::from_iter(out.to_vec()?.iter().map(|p| (p.x, p.y))), [(0, 4), (0, 35), (44, 0), (75, 0)]);
    Ok(())
}

/// The indices that the `None`s stand for lie gigabytes beyond the array.
#[test]
fn nothing_is_read_through_the_reference_that_a_none_lacks() -> Result<()> {
    #[portable]
    fn shared(cell: &u64) -> &u64 {
        cell
    }

    let dev = Device::from_env()?;
    let (mut cells, far) = (vector(&dev, "cells", &[7_u64])?, 1_usize << 25);
    let found = parallel_reduce!(dev, "absent", 0..64_usize, (Sum, Sum, Sum), |i| {
        let (k, inside) = (i * far, i * far < cells.len());
        let tested = match (i, inside.then(|| &mut cells[k])) {
            (_, Some(1..=3)) => 1000,
            (_, Some(&mut value)) if value > 9 => 2000,
            (_, Some(cell)) => *cell,
            (_, None) => 1,
        };
        let bound = if let Some(&mut value) = inside.then(|| &mut cells[k]) { value } else { 2 };
        let equal = inside.then(|| shared(&mut cells[k])) == Some(&7);
        (tested, bound, u64::from(equal))
    })?;
    assert_eq!(found, (7 + 63, 7 + 126, 1));
    Ok(())
}
