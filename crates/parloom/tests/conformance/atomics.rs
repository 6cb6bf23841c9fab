//! Atomic views, however their updates are gathered.

use num_complex::Complex;
use parloom::prelude::*;
use parloom::{ErrorKind, Result, memory_fence};

use crate::{SIZES, assert_error, assert_same, noise, vector};

/// Adds into one cell, subtracts from a second, and keeps the extremes of `values` in two more.
fn gather<T: Number>(dev: &Device, start: [T; 4], values: &[T], n: usize) -> Result<Vec<T>> {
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
    assert_eq!(gather(&dev, [1, 0, 8, -8_i8], &[-3, 0, 2], n)?, [65, -64, -3, 2]);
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
        cell.row(i)[1].fetch_add(10);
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

#[derive(Clone, Copy, Debug, PartialEq, Portable)]
struct Mixed {
    bytes: [u8; 3],
    short: i16,
    seen: bool,
    mass: f64,
}

#[test]
fn fields_of_every_width_leave_their_neighbours_alone() -> Result<()> {
    let (dev, n) = (Device::from_env()?, 6001_usize);
    let mut expected = [Mixed { bytes: [1, 1, 200], short: 9, seen: false, mass: 0.0 }; 3];
    let mut array = vector(&dev, "mixed", &expected)?;
    let cells = array.atomic();
    let firsts = parallel_reduce!(dev, "fields", 0..n, Sum, |i| {
        cells[i % 3].bytes[i % 2].fetch_mul(3);
        cells[i % 3].bytes[2].fetch_xor(i as u8);
        cells[i % 3].short.fetch_min(-(i as i16));
        cells[i % 3].mass.fetch_add(0.5);
        u32::from(!cells[i % 3].seen.swap(true))
    })?;
    for i in 0..n {
        let Mixed { bytes, short, seen, mass } = &mut expected[i % 3];
        (bytes[i % 2], bytes[2]) = (bytes[i % 2].wrapping_mul(3), bytes[2] ^ i as u8);
        (*short, *seen, *mass) = (-(i as i16), true, *mass + 0.5);
    }
    assert_eq!((array.to_vec()?, firsts), (expected.to_vec(), 3));
    Ok(())
}

#[test]
fn complex_sums_and_products_of_numbers_are_gathered() -> Result<()> {
    let dev = Device::from_env()?;
    for n in [70, 70_000_usize] {
        let mut total = vector(&dev, "total", &[Complex::new(0.0, 0.0)])?;
        let mut bins = vector(&dev, "bins", &[Complex::new(0.0_f32, 1.0); 2])?;
        let mut powers = vector(&dev, "powers", &[1_u16; 2])?;
        let (sum, bin, power) = (total.atomic(), bins.atomic(), powers.atomic());
        parallel_for!(dev, "complex", 0..n, |i| {
            sum[0].fetch_add(Complex::new(1.0, -2.0));
            bin[i % 2].im.fetch_sub(1.0);
            power[i % 2].fetch_mul(3);
        })?;
        assert_eq!(total.get([0])?, Complex::new(n as f64, -2.0 * n as f64));
        assert_eq!(bins.to_vec()?, [Complex::new(0.0, 1.0 - (n / 2) as f32); 2]);
        assert_eq!(powers.to_vec()?, [3_u16.wrapping_pow(n as u32 / 2); 2]);
    }
    Ok(())
}

#[test]
fn compare_exchange_has_one_winner_and_compares_bits() -> Result<()> {
    let (dev, n) = (Device::from_env()?, 3001_u32);
    let (mut owner, mut floats) = (vector(&dev, "owner", &[0_u16; 3])?, vector(&dev, "floats", &[f64::NAN, 0.0])?);
    let mut dial = vector(&dev, "dial", &[0_u32])?;
    let (owners, float, dials) = (owner.atomic(), floats.atomic(), dial.atomic());
    let (winner, nans, zeros) = parallel_reduce!(dev, "claim", 1..=n, (Sum, Sum, Sum), |i| {
        let won = match owners[1].compare_exchange(0, i as u16) {
            Ok(_) => i,
            Err(other) => u32::from(other == 0),
        };
        if i % 10 == 0 {
            dials[0].fetch_update(|old| Some((old + 1) % 7)).unwrap();
        }
        let (nan, zero) = (float[0].compare_exchange(f64::NAN, 1.0), float[1].compare_exchange(-0.0, 1.0));
        (won, u32::from(nan.is_ok()), u32::from(zero.is_ok()))
    })?;
    assert_eq!((owner.to_vec()?, nans, zeros), (vec![0, winner as u16, 0], 1, 0));
    assert_eq!((floats.to_vec()?, dial.get([0])?), (vec![1.0, 0.0], 300 % 7));
    Ok(())
}

#[test]
fn whole_values_take_a_lock_where_the_device_can() -> Result<()> {
    let (dev, n) = (Device::from_env()?, 403_i64);
    let (mut turn, mut pair) = (vector(&dev, "turn", &[Complex::new(2.0, 0.0)])?, vector(&dev, "pair", &[(0, 0_i64)])?);
    let (turns, pairs) = (turn.atomic(), pair.atomic());
    let whole = parallel_reduce!(dev, "whole", 1..=n, (Sum, All), |i| {
        turns[0].fetch_mul(Complex::new(0.0, 1.0_f64));
        let (old, negated) = pairs[0].swap((i, -i));
        (old, old == -negated)
    });
    let mixed = parallel_for!(dev, "mixed", 0..n, |i| pairs[0].store((pairs[0].1.load(), i)));
    assert_error(mixed, ErrorKind::InvalidKernel, &["whole and in parts"]);
    if dev.name().starts_with("opencl") {
        assert_error(whole, ErrorKind::Unsupported, &["locks", "fields"]);
    } else {
        assert_eq!((whole?, turn.get([0])?), ((n * (n + 1) / 2 - pair.get([0])?.0, true), Complex::new(0.0, -2.0)));
    }
    Ok(())
}

#[test]
fn a_fence_publishes_what_came_before_it() -> Result<()> {
    let (dev, n) = (Device::from_env()?, 20_000_u64);
    let (mut values, mut arrivals) = (vector(&dev, "values", &vec![0; n as usize])?, vector(&dev, "arrivals", &[0])?);
    let (value, arrived) = (values.atomic(), arrivals.atomic());
    let seen_by_last = parallel_reduce!(dev, "publish", 0..n, Sum, |i| {
        value[i].store(i + 1);
        memory_fence();
        let is_last = arrived[0].fetch_add(1) == n - 1;
        memory_fence();
        if is_last { (0..n).map(|k| value[k].load()).sum() } else { 0_u64 }
    })?;
    assert_eq!(seen_by_last, n * (n + 1) / 2);
    Ok(())
}
