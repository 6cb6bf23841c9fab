//! Stencils large enough for a GPU to specialise them, with interiors and edges that must agree.
//!
//! Run these with `PARLOOM_SPECIALISE=always` too. The values are small integers, so that floats are exact.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, noise};

fn field<const N: usize>(dev: &Device, shape: [usize; N]) -> Result<(Vec<f32>, Array<f32, N>, Array<f32, N>)> {
    let values: Vec<f32> = noise(shape.iter().product(), 256).map(|value| value as f32).collect();
    let (from, to) = (Array::from_slice(dev, "from", shape, &values)?, Array::zeros(dev, "to", shape)?);
    Ok((values, from, to))
}

fn grid<T>(n: usize, m: usize, at: impl Fn(usize, usize) -> T) -> impl Iterator<Item = T> {
    (0..n * m).map(move |k| at(k / m, k % m))
}

#[test]
fn large_blur_of_run_time_width_guards_its_edges() -> Result<()> {
    let dev = Device::from_env()?;
    for (n, m, r) in [(1531, 1511, 2_i32), (1511, 1531, 1), (460_003, 5, 3)] {
        let (values, from, mut to) = field(&dev, [n, m])?;
        let (rows, columns) = (n as i32, m as i32);
        parallel_for!(dev, "blur", [0..rows, 0..columns], |[i, j]| {
            let (mut sum, mut count) = (0.0, 0);
            for p in -r..=r {
                for q in -r..=r {
                    if i + p >= 0 && i + p < rows && j + q >= 0 && j + q < columns {
                        sum += from[[i + p, j + q]] * (p + 4) as f32;
                        count += 1;
                    }
                }
            }
            to[[i, j]] = sum + count as f32;
        })?;
        let r = r as usize;
        let near = |i: usize, n: usize| i.saturating_sub(r)..(i + r + 1).min(n);
        let row = |i, p, j| near(j, m).map(|q| values[p * m + q] * (p + 4 - i) as f32 + 1.0).sum::<f32>();
        assert_same(&to.to_vec()?, grid(n, m, |i, j| near(i, n).map(|p| row(i, p, j)).sum()));
    }
    Ok(())
}

#[test]
fn large_blur_clamps_its_window() -> Result<()> {
    const R: usize = 2;
    let (dev, n, m) = (Device::from_env()?, 1523, 1529);
    let (values, from, mut to) = field(&dev, [n, m])?;
    parallel_for!(dev, "clamped", [0..n, 0..m], |[i, j]| {
        for p in 0..2 * R + 1 {
            to[[i, j]] += from[[(i + p).max(R).min(n + R - 1) - R, (j + p).clamp(R, m + R - 1) - R]];
        }
    })?;
    let clamp = |i: usize, n: usize| i.saturating_sub(R).min(n - 1);
    let expected = |i, j| (0..=2 * R).map(|p| values[clamp(i + p, n) * m + clamp(j + p, m)]).sum();
    assert_same(&to.to_vec()?, grid(n, m, expected));
    Ok(())
}

#[test]
fn large_periodic_stencil_wraps_around() -> Result<()> {
    let (dev, n, m) = (Device::from_env()?, 1201, 1933);
    let (values, from, mut to) = field(&dev, [n, m])?;
    parallel_for!(dev, "periodic", [0..n, 0..m], |[i, j]| {
        let (up, down) = (if i == 0 { n - 1 } else { i - 1 }, if i + 1 == n { 0 } else { i + 1 });
        let (left, right) = (if j > 0 { j - 1 } else { m - 1 }, if j < m - 1 { j + 1 } else { 0 });
        to[[i, j]] = from[[up, j]] + 2.0 * from[[down, j]] + 3.0 * from[[i, left]] - from[[i, right]];
    })?;
    let at = |i, j| values[i % n * m + j % m];
    let expected = |i, j| at(i + n - 1, j) + 2.0 * at(i + 1, j) + 3.0 * at(i, j + m - 1) - at(i, j + 1);
    assert_same(&to.to_vec()?, grid(n, m, expected));
    Ok(())
}

#[test]
fn large_stencil_returns_early_on_edges_and_on_data() -> Result<()> {
    let (dev, n, m) = (Device::from_env()?, 1777, 1309);
    let (values, from, mut to) = field(&dev, [n, m])?;
    parallel_for!(dev, "early", [0..n, 0..m], |[i, j]| {
        if i == 0 || j == 0 || i == n - 1 || j == m - 1 {
            to[[i, j]] = -1.0;
            return;
        }
        if from[[i, j]] < 9.0 {
            return;
        }
        to[[i, j]] += from[[i - 1, j]] + from[[i + 1, j]] + from[[i, j - 1]] + from[[i, j + 1]];
    })?;
    let expected = |i, j| match i * m + j {
        _ if i == 0 || j == 0 || i == n - 1 || j == m - 1 => -1.0,
        k if values[k] < 9.0 => 0.0,
        k => values[k - m] + values[k + m] + values[k - 1] + values[k + 1],
    };
    assert_same(&to.to_vec()?, grid(n, m, expected));
    Ok(())
}

#[test]
fn large_stencil_in_three_dimensions_starts_inside_its_arrays() -> Result<()> {
    let (dev, n, m, l) = (Device::from_env()?, 131, 139, 137);
    let (values, from, mut to) = field(&dev, [n, m, l])?;
    parallel_for!(dev, "seven", [1..n, 3..m - 1, 2..l], |[i, j, k]| {
        let mut sum = from[[i - 1, j, k]] + 2.0 * from[[i, j - 1, k]] - from[[i, j + 1, k]] + from[[i, j, k - 2]];
        if i + 1 < n {
            sum += from[[i + 1, j, k]];
        }
        if k + 1 < l {
            sum -= from[[i, j, k + 1]];
        }
        to[[i, j, k]] += sum;
    })?;
    let expected = grid(n * m, l, |row, k| {
        let (i, j, at) = (row / m, row % m, row * l + k);
        if i < 1 || !(3..m - 1).contains(&j) || k < 2 {
            return 0.0;
        }
        let ahead = values.get(at + m * l).unwrap_or(&0.0) - if k + 1 < l { values[at + 1] } else { 0.0 };
        values[at - m * l] + 2.0 * values[at - l] - values[at + l] + values[at - 2] + ahead
    });
    assert_same(&to.to_vec()?, expected);
    Ok(())
}

#[test]
fn large_stencil_on_slices_reduces_as_it_writes() -> Result<()> {
    let (dev, n, m) = (Device::from_env()?, 1543, 1549);
    let (values, from, mut to) = field(&dev, [n, m])?;
    let (inner, mut target) = (from.slice((1.., 3..)), to.slice_mut((1.., 3..)));
    let sum = parallel_reduce!(dev, "residual", [0..n - 1, 0..m - 3], Sum, |[i, j]| {
        let above = if i >= 1 { inner[[i - 1, j]] } else { 0.0 };
        let left = if j != 0 { inner[[i, j - 1]] } else { 0.0 };
        target[[i, j]] = inner[[i, j]] + above - left;
        target[[i, j]] as i64
    })?;
    let at = |i, j| if i >= 1 && j >= 3 { values[i * m + j] } else { 0.0 };
    let expected = || grid(n, m, |i, j| if i >= 1 && j >= 3 { at(i, j) + at(i - 1, j) - at(i, j - 1) } else { 0.0 });
    assert_same(&to.to_vec()?, expected());
    assert_eq!(sum, expected().map(|value| value as i64).sum::<i64>());
    Ok(())
}

#[test]
fn large_stencil_follows_its_arguments_and_still_checks_its_edges() -> Result<()> {
    let (dev, n, m) = (Device::from_env()?, 1517, 1521);
    let (values, from, mut to) = field(&dev, [n, m])?;
    for (rows, reach, scale) in [(n - 1, 1, 2.0), (n - 1, 1, 3.0), (n - 1, 2, 1.0), (n - 2, 2, 1.0), (n - 1, 0, 1.0)] {
        to.fill(0.0)?;
        let launch = parallel_for!(dev, "reach", [0..rows, 1..m], |[i, j]| {
            to[[i, j]] = scale * from[[i, j]] + from[[i + reach, j]] - from[[i, j - 1]];
        });
        let found = launch.and_then(|()| to.to_vec());
        if rows + reach > n {
            assert_error(found, ErrorKind::OutOfBounds, &["`from`", "index 1517 "]);
            continue;
        }
        let inside = |k: usize| scale * values[k] + values[k + reach * m] - values[k - 1];
        assert_same(&found?, grid(n, m, |i, j| if i < rows && j > 0 { inside(i * m + j) } else { 0.0 }));
    }
    Ok(())
}

#[test]
fn large_stencil_reads_back_its_own_writes_and_counts_atomically() -> Result<()> {
    let (dev, n, m) = (Device::from_env()?, 1519, 1523);
    let (values, from, mut to) = field(&dev, [n, m])?;
    let mut total = Array::<usize, 0>::zeros(&dev, "total", [])?;
    let steps = total.atomic();
    parallel_for!(dev, "climb", [0..n, 0..m], |[i, j]| {
        to[[i, j]] = from[[i, j]];
        for p in i + 1..(i + 4).min(n) {
            if from[[p, j]] <= to[[i, j]] {
                break;
            }
            to[[i, j]] = from[[p, j]];
            steps[[]].fetch_add(1);
        }
    })?;
    let climb = |i: usize, j| (i + 1..n).take(3).take_while(|p| values[p * m + j] > values[(p - 1) * m + j]).count();
    assert_same(&to.to_vec()?, grid(n, m, |i, j| values[(i + climb(i, j)) * m + j]));
    assert_eq!(total.get([])?, grid(n, m, climb).sum::<usize>());
    Ok(())
}

#[test]
fn an_edge_does_not_take_the_addresses_of_the_interior() -> Result<()> {
    let (dev, n, m) = (Device::from_env()?, 16, 64);
    let (values, from, mut to) = field(&dev, [n, 2 * m])?;
    parallel_for!(dev, "stretch", [0..n, 0..m], |[i, j]| {
        let stride = if i == 0 { 1 } else { 2 };
        to[[i, j]] = from[[i, j * stride]] + from[[i, j + 1]] - from[[i, j]];
    })?;
    let at = |i: usize, j: usize| values[i * 2 * m + j];
    let stretched = |i, j| at(i, if i == 0 { j } else { 2 * j }) + at(i, j + 1) - at(i, j);
    assert_same(&to.slice((.., ..m)).to_vec()?, grid(n, m, stretched));
    Ok(())
}
