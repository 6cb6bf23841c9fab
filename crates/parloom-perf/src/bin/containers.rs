//! Hash maps, normal draws and compaction, each at one size and at ten times that.
//! Prints `kernel,variant,median_us,result,bytes`, where the bytes are those of every array that one call makes or fills.
//! Argument: `small` for sizes that suit a CPU.
use std::time::{Duration, Instant};

use parloom::algorithm::{copy_if, reduce_by_key};
use parloom::container::Map;
use parloom::prelude::*;
use parloom::random::{Random, fill_normal};
use parloom::{Error, Result};

const REPEATS: usize = 11;
const WARM_UP: Duration = Duration::from_millis(300);

/// Times `run` on what `prepare` makes afresh, and prints the result that `check` finds after the last repeat.
fn row<S, R>(
    dev: &Device,
    (kernel, n): (&str, usize),
    prepare: impl Fn() -> Result<S>,
    run: impl Fn(&mut S) -> Result<R>,
    check: impl Fn(&S, R) -> Result<f64>,
) -> Result<()> {
    let once = || {
        let before = dev.counts();
        let mut state = prepare()?;
        dev.fence()?;
        let start = Instant::now();
        let outcome = run(&mut state)?;
        dev.fence()?;
        Ok::<_, Error>((start.elapsed(), dev.counts().since(before).array_bytes, state, outcome))
    };
    once()?;
    let begun = Instant::now();
    while begun.elapsed() < WARM_UP {
        once()?;
    }
    let mut times = (1..REPEATS).map(|_| once().map(|(time, ..)| time)).collect::<Result<Vec<_>>>()?;
    let (time, bytes, state, outcome) = once()?;
    times.push(time);
    times.sort();
    println!("{kernel}_{n},parloom,{:.3},{},{bytes}", times[REPEATS / 2].as_secs_f64() * 1e6, check(&state, outcome)?);
    Ok(())
}

/// One to one, so that different indices give different keys.
#[portable]
fn scramble(x: u32) -> u32 {
    let x = (x ^ (x >> 16)).wrapping_mul(0x45d9f3b);
    let x = (x ^ (x >> 16)).wrapping_mul(0x45d9f3b);
    x ^ (x >> 16)
}

fn maps(dev: &Device, n: usize) -> Result<()> {
    let narrow = || Map::<u32, u32>::with_capacity(dev, "map", n);
    let insert = |map: &mut Map<u32, u32>| {
        map.insert_with(|map| parallel_for!(dev, "insert", 0..n as u32, |i| _ = map.insert(scramble(i), i)))
    };
    row(dev, ("map_insert_u32", n), narrow, insert, |map, ()| Ok(map.len() as f64))?;

    let mut filled = narrow()?;
    insert(&mut filled)?;
    // Half of the keys are there.
    let find = |(): &mut ()| {
        parallel_reduce!(dev, "find", 0..n as u32, Sum, |i| filled.get(scramble(2 * i)).is_some_and(|at| at == 2 * i)
            as u64)
    };
    row(dev, ("map_find_u32", n), || Ok(()), find, |(), found| Ok(found as f64))?;

    let insert = |map: &mut Map<u64, u64>| {
        map.insert_with(|map| {
            parallel_for!(dev, "insert", 0..n as u64, |i| _ = map.insert(((scramble(i as u32) as u64) << 32) | i, i))
        })
    };
    row(dev, ("map_insert_u64", n), || Map::with_capacity(dev, "map", n), insert, |map, ()| Ok(map.len() as f64))?;

    let distinct = n as u32 / 16;
    let add = |map: &mut Map<u32, u32>| {
        map.accumulate_with(|map| parallel_for!(dev, "add", 0..n as u32, |i| map.add(scramble(i) % distinct, 1)))
    };
    row(dev, ("map_add_u32", n), || Map::with_capacity(dev, "map", n / 16), add, |map, ()| Ok(map.len() as f64))
}

/// Each result is the mean square, which is near one.
fn normals(dev: &Device, n: usize) -> Result<()> {
    let (doubles, fill) =
        (|| Array::unfilled(dev, "out", [n]), |out: &mut Array<f64, 1>| fill_normal(out.view_mut(), 1, 0.0, 1.0));
    let check =
        |out: &Array<f64, 1>, ()| Ok(parallel_reduce!(dev, "check", 0..n, Sum, |i| out[i] * out[i])? / n as f64);
    row(dev, ("normal_fill", n), doubles, fill, check)?;
    let each = |out: &mut Array<f64, 1>| parallel_for!(dev, "each", 0..n, |i| out[i] = Random::new(1, i).normal());
    row(dev, ("normal_each", n), doubles, each, check)?;

    let draws = 64_usize;
    let sum = |(): &mut ()| {
        parallel_reduce!(dev, "sum", 0..n / draws, Sum, |i| {
            let (mut random, mut sum) = (Random::new(1, i), 0.0);
            for _ in 0..draws {
                let value: f64 = random.normal();
                sum += value * value;
            }
            sum
        })
    };
    row(dev, ("normal_sum", n), || Ok(()), sum, |(), total| Ok(total / n as f64))
}

fn compaction(dev: &Device, n: usize) -> Result<()> {
    let (mut keys, mut values) =
        (Array::<u32, 1>::zeros(dev, "keys", [n])?, Array::<u32, 1>::zeros(dev, "values", [n])?);
    parallel_for!(dev, "init", 0..n, |i| (keys[i], values[i]) = (i as u32 / 10, scramble(i as u32)))?;
    row(dev, ("copy_if", n), || Ok(()), |()| copy_if!(values, |x| x % 2 == 0), |(), kept| Ok(kept.len() as f64))?;
    let reduce = |(): &mut ()| reduce_by_key(keys.view(), values.view(), Sum);
    row(dev, ("reduce_by_key", n), || Ok(()), reduce, |(), (keys, _)| Ok(keys.len() as f64))
}

fn main() -> Result<()> {
    let is_small = std::env::args().nth(1).is_some_and(|size| size == "small");
    let (dev, base) = (Device::from_env()?, if is_small { 1 << 18 } else { 1 << 23 });
    for n in [base, 10 * base] {
        maps(&dev, n)?;
        normals(&dev, 4 * n)?;
        compaction(&dev, 4 * n)?;
    }
    Ok(())
}
