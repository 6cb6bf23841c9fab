//! Iterators over ranges and arrays.
#![allow(clippy::manual_contains, reason = "each spelling is under test")]

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use super::pairs;
use crate::{assert_error, assert_same, vector};

#[test]
fn adaptors_give_the_items_of_rust_in_its_order() -> Result<()> {
    #[portable]
    fn mix(hash: i64, item: i8) -> i64 {
        (hash * 31 + i64::from(item) + 200) % 1_000_003
    }

    #[portable]
    fn ranges((a, b): (i8, i8)) -> [i64; 9] {
        let step = 1 + (a as usize ^ b as usize) % 5;
        let mut nested = 0;
        'outer: for (k, (x, y)) in (a..=b).rev().zip((b..i8::MAX).step_by(step)).enumerate().skip(1) {
            for z in (y..x).rev().take(3) {
                if z % 7 == 0 {
                    continue 'outer;
                }
                nested = mix(nested + k as i64, z);
            }
        }
        [
            (a..b).rev().fold(0, mix),
            (a..=b).step_by(step).fold(0, mix),
            (a..=b).step_by(step).rev().fold(0, mix),
            (a..b).rev().step_by(step).skip(2).take(40).rev().fold(0, mix),
            (a..=b).filter(|n| n % 3 == 0).map(|n| n / 2).rev().fold(0, mix),
            (a..=b).map(i64::from).sum(),
            (a..b).len() as i64 + (a..=b).count() as i64 * 1000,
            i64::from((a..b).contains(&0)) + 2 * i64::from((a..=b).contains(&3)) + 4 * i64::from((a..=b).is_empty()),
            nested,
        ]
    }

    agree!(ranges, pairs(&[i8::MIN, -7, 0, 3, 4, 50, i8::MAX]));
    Ok(())
}

#[test]
fn a_range_over_every_value_can_be_stepped() -> Result<()> {
    #[portable]
    fn wide(shift: u32) -> (u64, i64) {
        let unsigned = (0..=u64::MAX).step_by(1 << shift).fold(0, |all, item| all ^ (item / 3));
        (unsigned, (i64::MIN..=i64::MAX).rev().step_by(1 << shift).last().unwrap())
    }

    agree!(wide, 59..64);
    Ok(())
}

#[test]
fn arrays_are_read_and_written_through_iterators() -> Result<()> {
    #[portable]
    fn dot(a: &[i32], b: &[i32]) -> i32 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    #[portable]
    fn arrays(n: i32) -> ([i32; 5], [i32; 12], [bool; 4]) {
        let mut items: [i32; 5] = std::array::from_fn(|k| (n + k as i32 * 3) % 4 - 1);
        let before = items;
        for (k, item) in items.iter_mut().enumerate().rev().skip(1) {
            *item *= k as i32 + 1;
        }
        for item in &mut items {
            *item += 1;
        }
        items.swap(0, n as usize % 5);
        items.reverse();
        let (mut calls, mut filled) = (0, [0; 2]);
        filled.fill(n);
        let position = items.into_iter().position(|item| {
            calls += 1;
            item > 2
        });
        before.iter().for_each(|item| calls += item);
        let results = [
            dot(&items, &filled),
            items.iter().product(),
            *before.iter().min().unwrap(),
            before.iter().copied().max().unwrap(),
            before.iter().enumerate().max_by_key(|(_, item)| **item).unwrap().0 as i32,
            before.iter().enumerate().min_by_key(|&(_, item)| item).unwrap().0 as i32,
            before.iter().zip(0..n).count() as i32,
            before.into_iter().enumerate().max_by(|a, b| a.1.cmp(&b.1)).unwrap().0 as i32,
            before.into_iter().enumerate().min_by(|a, b| a.1.cmp(&b.1)).unwrap().0 as i32,
            items.iter().find(|item| **item < 0).map_or(77, |item| *item),
            items.iter().cloned().filter(|item| *item > n).reduce(|a, b| a * 10 + b).unwrap_or(-1),
            position.map_or(-1, |at| at as i32) + 10 * calls,
        ];
        (
            items,
            results,
            [items.iter().any(|&x| x == 0), items.iter().all(|x| *x < 5), items.contains(&n), items == before],
        )
    }

    agree!(arrays, 0..10);
    Ok(())
}

#[test]
fn a_float_sum_starts_from_negative_zero() -> Result<()> {
    #[portable]
    fn sums<T: Real>(n: usize) -> (T, T) {
        let terms = [0.1, 1e8, -1e8, 0.3].map(T::from_f64);
        (terms.iter().take(n).copied().sum(), terms.into_iter().take(n).product())
    }

    #[portable]
    fn both_widths(n: usize) -> ((f32, f32), (f64, f64)) {
        (sums(n), sums(n))
    }

    agree!(both_widths, 0..5);
    Ok(())
}

#[test]
fn writes_through_an_iterator_are_owned_or_refused() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut flat, weights) = (Array::<i32, 1>::zeros(&dev, "flat", [12])?, [5, 6, 7]);
    let mut spread = |width: usize| {
        parallel_for!(dev, "spread", 0..4_usize, |i| {
            for (k, weight) in weights.iter().enumerate().rev() {
                flat[i * width + k] = weight * i as i32;
            }
        })
    };
    assert_error(spread(2), ErrorKind::Race, &["`flat`"]);
    spread(3)?;
    assert_same(&flat.to_vec()?, (0..4).flat_map(|i| weights.map(|weight| weight * i)));

    let mut rows = vector(&dev, "rows", &[[1, 2], [3, 4]])?;
    parallel_for!(dev, "rows", 0..2, |i| rows[i].iter_mut().for_each(|item| *item *= 10))?;
    assert_eq!(rows.to_vec()?, [[10, 20], [30, 40]]);
    Ok(())
}

#[test]
fn a_step_of_zero_is_an_error() -> Result<()> {
    let dev = Device::from_env()?;
    let sum = parallel_reduce!(dev, "steps", 0..3_usize, Sum, |step| (0..9).step_by(step).count());
    assert_error(sum, ErrorKind::KernelPanic, &["step of zero", &format!("iterators.rs:{}", line!() - 1)]);
    Ok(())
}

#[test]
fn a_team_shares_out_stepped_and_reversed_ranges() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut marks, mut found) = (Array::<i32, 2>::zeros(&dev, "marks", [6, 80])?, Array::zeros(&dev, "found", [6])?);
    parallel_for!(dev, "stepped", Teams::new(6), |team| {
        let (row, end) = (team.index(), team.index() * 15);
        team.for_each((3..end).step_by(2), |k| marks[[row, k]] += 1);
        let sum = team.reduce([(3..end).rev().step_by(7), (0..2).rev().step_by(1)], Sum, |[k, j]| k * (j + 1));
        let least = team.reduce((3..=end).rev(), MinLoc, |k| k % 4).map_or(0, |(_, k)| k);
        team.single(|| found[row] = (sum, least));
    })?;
    let is_marked = |row: usize, k| (3..row * 15).step_by(2).any(|marked| marked == k);
    assert_same(&marks.to_vec()?, (0..6).flat_map(|row| (0..80).map(move |k| i32::from(is_marked(row, k)))));
    let expected = |end: usize| (3 * (3..end).rev().step_by(7).sum::<usize>(), end / 4 * 4);
    assert_same(&found.to_vec()?, (0..6).map(|row| expected(row * 15)));
    Ok(())
}
