//! Kernels that fail. A GPU reports them only at the next call that waits, so every launch here is followed by one.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, vector};

fn assert_alive(dev: &Device) -> Result<()> {
    dev.fence()?;
    assert_eq!(parallel_reduce!(dev, "alive", 0..5000_u64, Sum, |i| i)?, 12_497_500);
    assert_eq!(parallel_scan!(dev, "alive", 0..5000_u64, Sum, |i| i, |_, _, _| ())?, 12_497_500);
    Ok(())
}

fn place(line: u32) -> String {
    format!("failures.rs:{line}")
}

#[test]
fn a_bad_index_names_kernel_array_index_extent_and_line() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<u8, 2>::zeros(&dev, "cells", [5, 4097])?;
    for (shift, index) in [(1, "index 4097 "), (-1, "index -1 ")] {
        let line = line!() + 1;
        let launch = parallel_for!(dev, "shifted", [0..5, 0..4097], |[i, j]| a[[i, j + shift]] = 1);
        let parts = ["`shifted`", "`cells`", index, "axis 1", "extent is 4097", &place(line)];
        assert_error(launch.and_then(|()| dev.fence()), ErrorKind::OutOfBounds, &parts);
        assert_alive(&dev)?;
    }
    Ok(())
}

const LOOKUP_LINE: u32 = line!() + 3;
#[portable]
fn lookup(table: View<u32, 1>, at: u64) -> u32 {
    table[at]
}

#[test]
fn an_index_beyond_32_bits_fails_on_the_line_of_its_helper() -> Result<()> {
    let dev = Device::from_env()?;
    let table = vector(&dev, "table", &[1, 2, 3])?;
    for bad in [1 << 32, u64::MAX] {
        let picks = vector(&dev, "picks", &[0, bad, 2])?;
        let sum = parallel_reduce!(dev, "gather", 0..3, Sum, |i| lookup(table.view(), picks[i]));
        assert_error(sum, ErrorKind::OutOfBounds, &["`table`", &bad.to_string(), &place(LOOKUP_LINE)]);
    }
    assert_alive(&dev)
}

#[test]
fn a_proof_is_not_reused_for_other_sizes() -> Result<()> {
    let dev = Device::from_env()?;
    let cases = [(100, 100, 0), (100, 101, 0), (200, 101, 0), (100, 90, 10), (100, 90, 11), (99, 90, 10), (0, 0, 7)];
    for (len, n, shift) in cases.into_iter().chain((1..40).map(|k| (50 + k % 7, 45 + k % 5, k % 11))).chain(cases) {
        let a = vector(&dev, "a", &vec![1_usize; len])?;
        let sum = parallel_reduce!(dev, "window", 0..n, Sum, |i| a[i + shift]);
        if n == 0 || n + shift <= len {
            assert_eq!(sum?, n);
        } else {
            assert_error(sum, ErrorKind::OutOfBounds, &["`window`", &format!("extent is {len},")]);
        }
    }
    Ok(())
}

#[test]
fn an_index_that_wraps_in_a_cast_is_still_checked() -> Result<()> {
    let dev = Device::from_env()?;
    let a = vector(&dev, "a", &[1; 300])?;
    let sum = |n: i32| parallel_reduce!(dev, "narrow", 0..n, Sum, |i| a[i as i8]);
    assert_eq!(sum(128)?, 128);
    assert_error(sum(129), ErrorKind::OutOfBounds, &["index -128 "]);
    Ok(())
}

#[test]
fn what_would_panic_in_rust_is_an_error() -> Result<()> {
    let dev = Device::from_env()?;
    let run = |op: u8, a: i32, b: i32| {
        parallel_reduce!(dev, "panics", 0..33, Max, |_| match op {
            0 => a / b,
            1 => a % b,
            2 => a.rem_euclid(b),
            3 => 0.clamp(a, b),
            4 => [1, 2, 3][a as usize],
            5 => a + b,
            6 => a - b,
            7 => a * b,
            8 => -a,
            _ => a << b,
        })
    };
    let (min, max) = (i32::MIN, i32::MAX);
    for op in 0..3 {
        assert_error(run(op, 1, 0), ErrorKind::KernelPanic, &["`panics`", "zero"]);
        assert_error(run(op, min, -1), ErrorKind::KernelPanic, &["`panics`", "overflow"]);
    }
    assert_error(run(3, 2, 1), ErrorKind::KernelPanic, &["`panics`", "min"]);
    assert_error(run(4, 3, 0), ErrorKind::OutOfBounds, &["local array", "index 3 "]);
    for (op, a, b, wrapped) in [(5, max, 1, min), (6, min, 1, max), (7, max, 2, -2), (8, min, 0, min), (9, 3, 34, 12)] {
        if cfg!(debug_assertions) {
            assert_error(run(op, a, b), ErrorKind::KernelPanic, &["`panics`", "overflow"]);
        } else {
            assert_eq!(run(op, a, b)?, wrapped);
        }
    }
    assert_eq!(run(0, -7, 2)?, -3);
    Ok(())
}

#[test]
fn a_failed_iteration_is_abandoned_rather_than_fed_a_zero() -> Result<()> {
    let dev = Device::from_env()?;
    let next = vector(&dev, "next", &[1, 2, 99_usize])?;
    let walk = parallel_reduce!(dev, "walk", 0..4097_usize, Sum, |i| {
        let mut at = i % 3;
        while at != 7 {
            at = next[at];
        }
        at
    });
    assert_error(walk, ErrorKind::OutOfBounds, &["`next`", "index 99 "]);
    assert_alive(&dev)
}

#[test]
fn a_failure_in_any_part_of_a_team_lets_the_rest_finish() -> Result<()> {
    let dev = Device::from_env()?;
    let mut out = Array::<usize, 1>::zeros(&dev, "out", [50])?;
    let table = vector(&dev, "table", &[1_usize])?;
    for (part, array) in [(0, "`table`"), (1, "`table`"), (2, "scratch"), (3, "`table`"), (4, "")] {
        let launch = parallel_for!(dev, "team", Teams::new(50).size(96), |team| {
            let bad = |here: i32, k: usize| (here == part && team.index() == 17 && k == 70) as usize;
            let mut work = team.scratch::<usize, 1>([100]);
            let one = table[bad(0, 70)];
            team.for_each(0..100, |k| work[k] = table[bad(1, k)] * one);
            let sum = team.reduce(0..100, Sum, |k| work[k + 100 * bad(2, k)]);
            let again = team.single(|| table[bad(3, 70)]);
            team.single(|| out[team.index()] = sum + again);
        });
        match launch.and_then(|()| out.to_vec()) {
            found if part == 4 => assert_eq!(found?, [101; 50]),
            found => assert_error(found, ErrorKind::OutOfBounds, &["`team`", array]),
        }
    }
    assert_alive(&dev)
}

#[test]
fn a_failure_in_either_closure_of_a_scan_does_not_stall_later_tiles() -> Result<()> {
    let dev = Device::from_env()?;
    let table = vector(&dev, "table", &[1_u32])?;
    let mut out = Array::<u32, 1>::zeros(&dev, "out", [200_003])?;
    for (first, second) in [(0, -1), (70_001, -1), (-1, 5), (-1, 200_002)] {
        let scan = parallel_scan!(dev, "scan", 0..200_003, Sum, |i| table[(i == first) as u8], |i, before, _| {
            out[i] = before + table[(i == second) as u8];
        });
        assert_error(scan, ErrorKind::OutOfBounds, &["`scan`", "`table`"]);
        assert_alive(&dev)?;
    }
    Ok(())
}

#[test]
fn failures_under_tokens_and_in_atomics_leave_both_usable() -> Result<()> {
    let dev = Device::from_env()?;
    let tokens = UniqueToken::new(&dev)?;
    for (divisor, cell, failure) in [(0, 0, Some("zero")), (1, 1, Some("`count`")), (1, 0, None)] {
        let mut slots = Array::<u32, 1>::zeros(&dev, "slots", [tokens.len()])?;
        let mut count = vector(&dev, "count", &[0_u32])?;
        let counter = count.atomic();
        let launch = parallel_for!(dev, "held", 0..70_001, |_| {
            tokens.with(|token| slots[token] += 1 / divisor);
            counter[cell].fetch_add(1);
        });
        match (launch.and_then(|()| dev.fence()), failure) {
            (outcome, Some(part)) => assert!(outcome.unwrap_err().to_string().contains(part)),
            (outcome, None) => {
                outcome?;
                assert_eq!((slots.to_vec()?.iter().sum(), count.get([0])?), (70_001, 70_001));
            }
        }
    }
    Ok(())
}

#[test]
fn any_label_is_safe_and_comes_back_in_the_error() -> Result<()> {
    let dev = Device::from_env()?;
    for label in ["", "a \"quoted\" \\", "two\nlines\r#error", "*/ } /* ??/", "größe 温度 🦀", "nul\0", "9 %s {}"]
    {
        let a = vector(&dev, label, &[4, 5])?;
        let sum = |n: usize| parallel_reduce!(dev, label, 0..n, Sum, |i| a[i]);
        assert_eq!((sum(2)?, a.label()), (9, label));
        assert_error(sum(3), ErrorKind::OutOfBounds, &[&format!("kernel `{label}`"), &format!("array `{label}`")]);
    }
    Ok(())
}
