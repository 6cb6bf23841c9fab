//! How each sort's time and memory depend on the keys and on their number. Every result is checked.
//! Prints `sort,keys,count,median_us,extra_bytes_per_key`. Argument: `small` for the CPU sizes.
use std::time::Instant;

use parloom::Result;
use parloom::prelude::*;
use parloom::sort::{Descending, Key, bin_sort, permutation, sort, sort_by, sort_by_key};

const WARM_UPS: usize = 2;
const REPS: usize = 7;

#[derive(Clone, Copy, Debug, Portable)]
enum Spread {
    Uniform,
    /// Four values, and one that is far from them.
    Skewed,
    /// Every size of number is as likely.
    Logarithmic,
    Equal,
    Sorted,
}

#[portable]
fn scramble(x: u32) -> u32 {
    let x = (x ^ (x >> 16)).wrapping_mul(0x45d9f3b);
    let x = (x ^ (x >> 16)).wrapping_mul(0x45d9f3b);
    x ^ (x >> 16)
}

/// Narrower keys take its low bits.
#[portable]
fn word(spread: Spread, i: u32) -> u64 {
    match spread {
        Spread::Uniform => u64::from(scramble(!i)) << 32 | u64::from(scramble(i)),
        Spread::Skewed if i == 0 => 1 << 60 | 1 << 30,
        Spread::Skewed => u64::from(i % 4),
        Spread::Logarithmic => u64::from(scramble(i) >> (scramble(!i) % 32)),
        Spread::Equal => 77,
        Spread::Sorted => u64::from(i),
    }
}

/// Times `run` on fresh keys, and leaves `is_sorted` to judge the keys and what the last run gave.
fn measure<K: Key, R>(
    dev: &Device,
    (name, spread, n): (&str, Spread, usize),
    mut run: impl FnMut(&mut Array<K, 1>) -> Result<R>,
    is_sorted: impl Fn(&Array<K, 1>, R) -> Result<bool>,
) -> Result<()> {
    let (mut keys, mut times) = (Array::<K, 1>::zeros(dev, "keys", [n])?, Vec::new());
    for rep in 1..=WARM_UPS + REPS {
        parallel_for!(dev, "keys", 0..n, |i| keys[i] = word(spread, i as u32).cast())?;
        dev.fence()?;
        let (before, start) = (dev.counts(), Instant::now());
        let result = run(&mut keys)?;
        dev.fence()?;
        times.extend((rep > WARM_UPS).then(|| start.elapsed().as_secs_f64() * 1e6));
        if rep == WARM_UPS + REPS {
            let bytes = dev.counts().since(before).array_bytes as f64 / n as f64;
            assert!(is_sorted(&keys, result)?, "{name} of {spread:?} keys is wrong");
            times.sort_by(f64::total_cmp);
            println!("{name},{spread:?},{n},{:.0},{bytes:.2}", times[REPS / 2]);
        }
    }
    Ok(())
}

fn plain<K: Key>(dev: &Device, case: (&str, Spread, usize)) -> Result<()> {
    let rises = |keys: &Array<K, 1>, ()| parallel_reduce!(dev, "rises", 1..keys.len(), All, |i| keys[i - 1] <= keys[i]);
    measure(dev, case, |keys| sort(keys.view_mut()), rises)
}

fn main() -> Result<()> {
    let dev = &Device::from_env()?;
    let n: usize = if std::env::args().nth(1).is_some_and(|size| size == "small") { 1 << 23 } else { 1 << 26 };
    for spread in [Spread::Uniform, Spread::Skewed, Spread::Logarithmic, Spread::Equal, Spread::Sorted] {
        plain::<u32>(dev, ("sort u32", spread, n))?;
    }
    for len in [1000, n / 10, 10 * n] {
        plain::<u32>(dev, ("sort u32", Spread::Uniform, len))?;
    }
    plain::<f32>(dev, ("sort f32", Spread::Uniform, n))?;
    plain::<u64>(dev, ("sort u64", Spread::Uniform, n))?;
    plain::<u64>(dev, ("sort u64", Spread::Skewed, n))?;

    let mut values = Array::<u32, 1>::zeros(dev, "values", [n])?;
    let rises = |keys: &Array<u32, 1>, ()| parallel_reduce!(dev, "rises", 1..n, All, |i| keys[i - 1] <= keys[i]);
    let by_key = |keys: &mut Array<u32, 1>| sort_by_key(keys.view_mut(), values.view_mut());
    measure(dev, ("sort_by_key u32 u32", Spread::Uniform, n), by_key, rises)?;

    let rises_through = |keys: &Array<u32, 1>, order: UniqueIndices<u32>| {
        parallel_reduce!(dev, "rises_through", 1..n, All, |i| keys[order[i - 1]] <= keys[order[i]])
    };
    measure(dev, ("permutation u32", Spread::Uniform, n), |keys| permutation(keys.view()), rises_through)?;
    let binned = |keys: &Array<u16, 1>, (_, order): (_, UniqueIndices<u32>)| {
        parallel_reduce!(dev, "binned", 1..n, All, |i| keys[order[i - 1]] <= keys[order[i]])
    };
    measure(dev, ("bin_sort 65536", Spread::Uniform, n), |bins| bin_sort(bins.view(), 1 << 16), binned)?;

    let falls =
        |keys: &Array<u32, 1>, ()| parallel_reduce!(dev, "falls", 1..keys.len(), All, |i| keys[i - 1] >= keys[i]);
    for (spread, len) in [(Spread::Uniform, n / 10), (Spread::Uniform, n), (Spread::Skewed, n)] {
        measure(dev, ("sort_by u32", spread, len), |keys| sort_by(keys.view_mut(), Descending), falls)?;
    }
    Ok(())
}
