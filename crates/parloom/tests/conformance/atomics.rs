//! Atomic views, however their updates are gathered.

use parloom::prelude::*;
use parloom::{AtomicElement, Result};

use crate::{SIZES, assert_same, noise, vector};

/// Adds into one cell, subtracts from a second, and keeps the extremes of `values` in two more.
fn gather<T: AtomicElement>(dev: &Device, start: [T; 4], values: &[T], n: usize) -> Result<Vec<T>> {
    let values = vector(dev, "values", values)?;
    let mut arrays = start.iter().map(|value| vector(dev, "cell", &[*value])).collect::<Result<Vec<_>>>()?;
    let [up, down, least, most] = &mut arrays[..] else { unreachable!() };
    let (up, down, least, most) = (up.atomic(), down.atomic(), least.atomic(), most.atomic());
    parallel_for!(dev, "gather", 0..n, |i| {
        up[0].fetch_add(T::ONE);
        down[0].fetch_sub(T::ONE);
        least[0].fetch_min(values[i % values.len()]);
        most[0].fetch_max(values[i % values.len()]);
    })?;
    arrays.iter().map(|array| array.get([0])).collect()
}

#[test]
fn every_type_is_gathered_into_one_cell() -> Result<()> {
    let (dev, n) = (Device::from_env()?, 200_000);
    assert_eq!(gather(&dev, [1, 0, 8, -8_i32], &[-3, 0, 2], n)?, [200_001, -200_000, -3, 2]);
    assert_eq!(gather(&dev, [1, 0, 8, -8_i64], &[-3, 0, 2], n)?, [200_001, -200_000, -3, 2]);
    assert_eq!(gather(&dev, [u32::MAX, 200_000, 8, 0], &[3, 1 << 31], n)?, [199_999, 0, 3, 1 << 31]);
    assert_eq!(gather(&dev, [u64::MAX, 200_000, 8, 0], &[3, 1 << 63], n)?, [199_999, 0, 3, 1 << 63]);
    assert_eq!(gather(&dev, [0.0, 0.0, 8.0, -8.0], &[-3.0, f32::NAN, 0.5, 2.0], n)?, [2e5, -2e5, -3.0, 2.0]);
    assert_eq!(gather(&dev, [0.0, 0.0, 8.0, -8.0], &[-3.0, f64::NAN, 0.5, 2.0], n)?, [2e5, -2e5, -3.0, 2.0]);
    assert_eq!(gather(&dev, [0.0, 0.0, f64::NAN, f64::NAN], &[-3.0, -4.0], 33)?, [33.0, -33.0, -4.0, -3.0]);
    assert_eq!(gather(&dev, [1, 2, 3, 4_i32], &[9], 0)?, [1, 2, 3, 4]);
    Ok(())
}

fn histogram(dev: &Device, n: usize, bins: usize) -> Result<()> {
    let keys: Vec<i64> = noise(n, bins as u64).collect();
    let on_device = vector(dev, "keys", &keys)?;
    let (mut counts, mut weights) = (vec![5_u32; bins], vec![0.5_f64; bins]);
    let (mut count_array, mut weight_array) = (vector(dev, "counts", &counts)?, vector(dev, "weights", &weights)?);
    let (count, weight) = (count_array.atomic(), weight_array.atomic());
    parallel_for!(dev, "histogram", 0..n, |i| {
        count[on_device[i]].fetch_add(1);
        if i % 3 != 0 {
            weight[on_device[i]].fetch_add(i as f64);
        }
    })?;
    for (i, key) in keys.into_iter().enumerate() {
        counts[key as usize] += 1;
        weights[key as usize] += if i.is_multiple_of(3) { 0.0 } else { i as f64 };
    }
    assert_same(&count_array.to_vec()?, counts);
    assert_same(&weight_array.to_vec()?, weights);
    Ok(())
}

#[test]
fn histograms_of_few_and_of_many_bins_are_exact() -> Result<()> {
    let dev = Device::from_env()?;
    SIZES.into_iter().try_for_each(|n| [1, 7, 1000, 300_000].into_iter().try_for_each(|bins| histogram(&dev, n, bins)))
}

#[test]
fn large_histogram_is_exact() -> Result<()> {
    let dev = Device::from_env()?;
    [3, 2000].into_iter().try_for_each(|bins| histogram(&dev, 2_000_003, bins))
}

#[test]
fn results_that_are_used_form_one_order() -> Result<()> {
    let dev = Device::from_env()?;
    let n = 70_001_usize;
    let (mut next_array, mut last_array) = (vector(&dev, "next", &[0_usize])?, vector(&dev, "last", &[n as f32])?);
    let mut out = Array::<(usize, f32), 1>::zeros(&dev, "out", [n])?;
    let (next, last) = (next_array.atomic(), last_array.atomic());
    parallel_for!(dev, "tickets", 0..n, |i| out[i] = (next[0].fetch_add(1), last[0].swap(i as f32)))?;
    let (mut tickets, mut swapped): (Vec<_>, Vec<_>) = out.to_vec()?.into_iter().map(|(a, b)| (a, b as usize)).unzip();
    swapped.push(last_array.get([0])? as usize);
    tickets.sort_unstable();
    swapped.sort_unstable();
    assert_same(&tickets, 0..n);
    assert_same(&swapped, 0..=n);
    Ok(())
}

#[test]
fn bitwise_updates_reach_only_a_strided_view() -> Result<()> {
    let dev = Device::from_env()?;
    let n = 20_011_u64;
    let mut expected = [[0x0f0f_u64, 77]; 5];
    let mut arrays = [(); 3].map(|()| Array::from_slice(&dev, "bits", [5, 2], expected.as_flattened()).unwrap());
    let [mut a, mut b, mut c] = arrays.each_mut().map(|array| array.slice_mut((.., 0)));
    let (and, or, xor) = (a.atomic(), b.atomic(), c.atomic());
    parallel_for!(dev, "bits", 0..n, |i| {
        and[i % 5].fetch_and(!(1 << (i % 10)));
        or[i % 5].fetch_or(1 << (i % 60));
        xor[i % 5].fetch_xor(i * i);
    })?;
    let steps: [fn(u64, u64) -> u64; 3] = [|x, i| x & !(1 << (i % 10)), |x, i| x | 1 << (i % 60), |x, i| x ^ (i * i)];
    for (array, step) in arrays.iter().zip(steps) {
        (0..5).for_each(|k| expected[k][0] = (k as u64..n).step_by(5).fold(0x0f0f, step));
        assert_eq!(array.to_vec()?, expected.as_flattened());
    }
    Ok(())
}

#[test]
fn an_iteration_sees_its_own_updates_through_an_alias() -> Result<()> {
    let dev = Device::from_env()?;
    let mut cell = vector(&dev, "cell", &[0_u32])?;
    let mut other = vector(&dev, "other", &[0_u32])?;
    let view = cell.atomic();
    for (alias, aliased) in [(other.atomic(), false), (view, true)] {
        let least = parallel_reduce!(dev, "alias", 0..50_000, Min, |_| {
            view[0].fetch_add(1);
            alias[0].load()
        })?;
        assert!(if aliased { least > 50_000 } else { least == 0 }, "{least}");
    }
    assert_eq!(cell.get([0])?, 100_000);
    Ok(())
}

#[test]
fn mixed_operators_stores_and_loops_keep_their_order() -> Result<()> {
    let dev = Device::from_env()?;
    let mut cells = Array::<i64, 2>::zeros(&dev, "cells", [4097, 2])?;
    let mut total = Array::<i64, 0>::zeros(&dev, "total", [])?;
    let (cell, sum) = (cells.atomic(), total.atomic());
    parallel_for!(dev, "mixed", 0..4097_i64, |i| {
        cell[[i, 1]].store(i);
        cell[[i, 1]].fetch_add(10);
        cell[[i, 1]].fetch_min(100);
        for k in 0..i % 4 {
            sum[[]].fetch_add(k);
            sum[[]].fetch_sub(5);
        }
    })?;
    assert_same(&cells.to_vec()?, (0..4097).flat_map(|i| [0, (i + 10).min(100)]));
    assert_eq!(total.get([])?, (0..4097).flat_map(|i| 0..i % 4).map(|k| k - 5).sum::<i64>());
    Ok(())
}
