//! Kinds of input on which other libraries have failed, each tried in every pattern that it can reach.
//!
//! The plainest case of most stands in its topic's file.

use std::ops::{Range, RangeInclusive};

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::child::output_of;
use crate::{assert_error, assert_same, is_host, vector};

/// Counts the indices between each pair of bounds, and sums them modulo 2^64, in five kinds of loop.
macro_rules! check_bounds {
    ($dev:expr, $ty:ty, $bounds:expr) => {
        for (start, end) in $bounds {
            let add = |(count, sum): (u64, u64), i: $ty| (count + 1, sum.wrapping_add(i as u64));
            let (open, closed) = ((start..end).fold((0, 0), add), (start..=end).fold((0, 0), add));
            assert_eq!(parallel_reduce!($dev, "open", start..end, (Sum, Sum), |i| (1, i as u64))?, open);
            assert_eq!(parallel_reduce!($dev, "closed", start..=end, (Sum, Sum), |i| (1, i as u64))?, closed);
            let mut out = Array::<[(u64, u64); 3], 1>::zeros(&$dev, "out", [1])?;
            parallel_for!($dev, "inner", Teams::new(1), |team| {
                let open = team.reduce(start..end, (Sum, Sum), |i| (1, i as u64));
                let closed = team.reduce(start..=end, (Sum, Sum), |i| (1, i as u64));
                let mut serial = (0, 0_u64);
                for i in start..=end {
                    serial = (serial.0 + 1, serial.1.wrapping_add(i as u64));
                }
                team.single(|| out[team.index()] = [open, closed, serial]);
            })?;
            assert_eq!(out.get([0])?, [open, closed, closed], "{start} to {end}");
        }
    };
}

#[test]
fn a_range_may_be_reversed_negative_or_across_a_power_of_two() -> Result<()> {
    let dev = Device::from_env()?;
    check_bounds!(dev, i8, [(9_i8, 4_i8), (-4, 3), (5, 4), (3, 3), (-9, -2), (-2, -9), (-128, 127), (127, -128)]);
    let across = [1_i64 << 31, 1 << 32, -1 << 31, -1 << 32, 0, i64::MIN + 70, i64::MAX - 70];
    let both_ways = across.into_iter().flat_map(|at| [(at - 70, at + 70), (at + 70, at - 70)]);
    check_bounds!(dev, i64, both_ways.chain([(i64::MAX, i64::MIN)]));
    check_bounds!(dev, u64, [(9_u64, 4_u64), (1, 0), (u64::MAX, 0), (u64::MAX - 70, u64::MAX), (1 << 63, 5)]);
    Ok(())
}

#[test]
fn a_box_that_is_empty_reversed_negative_or_long_is_walked_as_nested_loops_are() -> Result<()> {
    let dev = Device::from_env()?;
    let range = RangeInclusive::<i32>::new;
    let mut exhausted = range(0, 0);
    exhausted.next();
    // Each empty launch comes between two that are not, so a stale total or a broken queue would show.
    let empty = [
        [range(9, 3), range(0, 2)],
        [range(0, 2), range(9, 3)],
        [range(9, 3), range(9, 3)],
        [range(0, -1), range(i32::MIN, i32::MAX)],
        [exhausted, range(0, 6)],
    ];
    let full = [[-4..=2, -70..=-3], [-35_000..=35_000, -1..=0], [-1..=0, -35_000..=35_000], [1..=20, 0..=0]];
    for space in empty.into_iter().zip(full.into_iter().cycle()).flat_map(|(empty, full)| [full, empty]) {
        let [rows, columns] = space.clone();
        let points: Vec<_> = rows.clone().flat_map(|i| columns.clone().map(move |j| [i, j])).collect();
        let shape = if points.is_empty() { [1, 1] } else { [rows.clone().count(), columns.clone().count()] };
        let (top, left) = (*rows.start(), *columns.start());
        let mut out = Array::<([i32; 2], usize), 2>::zeros(&dev, "out", shape)?;
        parallel_for!(dev, "mark", space.clone(), |[i, j]| out[[i - top, j - left]].0 = [i, j])?;
        let count = parallel_scan!(dev, "rank", space, Sum, |_| 1_usize, |[i, j], before, _| {
            out[[i - top, j - left]].1 = before + 1
        })?;
        assert_eq!(count, points.len());
        let untouched = points.is_empty().then_some(([0, 0], 0));
        assert_same(&out.to_vec()?, points.into_iter().zip(1..).chain(untouched));
    }
    Ok(())
}

#[test]
#[ignore = "runs over four billion iterations"]
fn large_spaces_of_every_kind_pass_32_bits() -> Result<()> {
    let (dev, n) = (Device::from_env()?, (1_u64 << 32) + 5);
    let last = parallel_reduce!(dev, "box", [0..65_537_i64, 0..65_537], (Sum, MinLoc), |[i, j]| (1_u64, -i - j))?;
    assert_eq!(last, (65_537 * 65_537, Some((-131_072, [65_536; 2]))));
    let ordered = parallel_reduce!(dev.reproducible(), "ordered", 0..n, Sum, |i| (i >> 32) as f64 + 1.0)?;
    assert_eq!(ordered, (n + 5) as f64);
    let mut sums = vector(&dev, "sums", &[0_u64; 2])?;
    let cells = sums.atomic();
    parallel_for!(dev, "each", 0..n, |i| {
        cells[0].fetch_add(i);
    })?;
    parallel_for!(dev, "team", Teams::new(1), |team| {
        let sum = team.reduce(0..n, Sum, |i| i);
        team.single(|| cells[1].store(sum));
    })?;
    assert_eq!(sums.to_vec()?, [9_223_372_056_182_128_650; 2]);
    Ok(())
}

#[test]
#[ignore = "runs over four billion iterations, and takes 17 GB on OpenCL"]
fn large_scan_passes_32_bits() -> Result<()> {
    let (dev, n) = (Device::from_env()?, (1_u64 << 32) + 5);
    let mut tail = vector(&dev, "tail", &[0_u32; 5])?;
    let total = parallel_scan!(dev, "thirds", 0..n, Sum, |i| (i % 3 == 0) as u32, |i, before, _| {
        if i >= 1 << 32 {
            tail[i - (1 << 32)] = before;
        }
    })?;
    assert_same(&[tail.to_vec()?, vec![total]].concat(), (1 << 32..=n).map(|i: u64| i.div_ceil(3) as u32));
    Ok(())
}

#[test]
#[ignore = "takes minutes on the simulator"]
fn large_stencil_has_more_tiles_along_an_axis_than_a_grid() -> Result<()> {
    let dev = Device::from_env()?;
    for shape @ [n, m, l] in [[70_001, 4, 49], [1, 280_003, 49], [1, 4, 4_200_007]] {
        let ones = Array::from_slice(&dev, "ones", shape, &vec![1_u8; n * m * l])?;
        let mut out = Array::<u8, 3>::zeros(&dev, "out", shape)?;
        parallel_for!(dev, "pairs", [0..n, 0..m, 1..l], |[i, j, k]| {
            out[[i, j, k]] += ones[[i, j, k]] + ones[[i, j, k - 1]];
        })?;
        assert_same(&out.to_vec()?, (0..n * m * l).map(|at| if at % l == 0 { 0 } else { 2 }));
    }
    Ok(())
}

type Eight<T> = (T, T, T, T, T, T, T, T);

#[portable]
fn eight_from(first: f64) -> Eight<f64> {
    (first, first + 1.0, first + 2.0, first + 3.0, first + 4.0, first + 5.0, first + 6.0, first + 7.0)
}

#[test]
fn columns_are_summed_by_teams_and_by_the_widest_reducer() -> Result<()> {
    let dev = Device::from_env()?;
    let values: Vec<_> = (0..50).flat_map(|row| (0..300).map(move |column| f64::from(row + column))).collect();
    let (a, mut sums) = (Array::from_slice(&dev, "a", [50, 300], &values)?, vector(&dev, "sums", &[0.0; 300])?);
    let expected = |columns: Range<i32>| columns.map(|column| f64::from(1225 + 50 * column));
    parallel_for!(dev, "columns", Teams::new(300), |team| {
        let sum = team.reduce(0..50, Sum, |row| a[[row, team.index() as i32]]);
        team.single(|| sums[team.index()] = sum);
    })?;
    assert_same(&sums.to_vec()?, expected(0..300));

    // 64 doubles are the 512 bytes that a GPU's reducers may hold.
    let widest: Eight<Eight<Sum>> = Default::default();
    for dev in [dev.reproducible(), dev] {
        let found = parallel_reduce!(dev, "widest", 0..50, widest, |row| {
            let at = |column: i32| eight_from(a[[row, column]]);
            (at(236), at(244), at(252), at(260), at(268), at(276), at(284), at(292))
        })?;
        assert_same(<[_; 8]>::from(found).map(<[f64; 8]>::from).as_flattened(), expected(236..300));
    }
    Ok(())
}

/// A program before and after an edit. The kernel's own text, label and line stay the same.
macro_rules! edition {
    ($name:ident, $factor:literal, $offset:literal) => {
        mod $name {
            use parloom::prelude::*;

            const OFFSET: i32 = $offset;

            #[portable]
            fn helper(value: i32) -> i32 {
                $factor * value
            }

            pub fn run(dev: &Device) -> parloom::Result<i32> {
                parallel_reduce!(dev, "edited", 21..22, Sum, |i| helper(i) + OFFSET)
            }
        }
    };
}

edition!(original, 2, 0);
edition!(new_helper, 3, 0);
edition!(new_constant, 3, 1);

#[test]
#[ignore = "the other tests run this in a process with an environment of its own"]
fn child() -> Result<()> {
    let run = match std::env::var("EDITION").as_deref() {
        Ok("new_helper") => new_helper::run,
        Ok("new_constant") => new_constant::run,
        _ => original::run,
    };
    println!("gave {};", run(&Device::from_env()?)?);
    Ok(())
}

#[test]
fn an_edit_outside_a_kernel_is_not_hidden_by_the_cache() -> Result<()> {
    let (cache, compiles) = (tempfile::tempdir().unwrap(), !is_host(&Device::from_env()?));
    let runs = [("original", 42, 1), ("new_helper", 63, 2), ("new_constant", 64, 3), ("original", 42, 3)];
    for (edition, result, entries) in runs {
        let variables = [("EDITION", edition), ("PARLOOM_CACHE_DIR", cache.path().to_str().unwrap())];
        let printed = output_of("known_faults::child", &variables);
        assert!(printed.contains(&format!("gave {result};")), "{edition}: {printed}");
        assert!(!compiles || std::fs::read_dir(cache.path()).unwrap().count() == entries, "{edition}");
    }
    Ok(())
}

#[test]
fn a_kernel_that_cannot_be_built_fails_at_every_launch_and_writes_nothing() -> Result<()> {
    let dev = Device::from_env()?;
    let mut out = vector(&dev, "out", &[1; 4])?;
    for count in [4, 4, 0, 3] {
        let nested = parallel_for!(dev, "fives", Teams::new(count), |team| {
            team.single(|| out[team.index()] = 5);
            team.single(|| out[team.index()] = team.lanes(2, |_| 6).get(0));
        });
        assert_error(nested, ErrorKind::InvalidKernel, &["`fives`", "known_faults.rs:"]);
        let racing = parallel_for!(dev, "halves", 0..count + 2, |i| out[i / 2] = 5);
        assert_error(racing, ErrorKind::Race, &["`halves`"]);
    }
    assert_eq!(out.to_vec()?, [1; 4]);
    Ok(())
}
