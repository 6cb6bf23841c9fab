//! The STREAM triad, `c = a + s * b`, which measures a device's memory bandwidth. It needs 1.9 GB.

use std::time::Instant;

use parloom::prelude::*;

const REPEATS: u32 = 20;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let n: usize = 80_000_000;
    let mut a = Array::<f64, 1>::zeros(&dev, "a", [n])?;
    let mut b = Array::<f64, 1>::zeros(&dev, "b", [n])?;
    let mut c = Array::<f64, 1>::zeros(&dev, "c", [n])?;
    parallel_for!(dev, "init", 0..n, |i| {
        a[i] = i as f64;
        b[i] = 2.0 * i as f64;
    })?;

    let scalar = 3.0;
    let mut triad = || parallel_for!(dev, "triad", 0..n, |i| c[i] = a[i] + scalar * b[i]);

    // The first launch compiles the kernel, and a GPU runs behind the host until a fence.
    triad()?;
    dev.fence()?;
    let start = Instant::now();
    for _ in 0..REPEATS {
        triad()?;
    }
    dev.fence()?;
    let seconds = (start.elapsed() / REPEATS).as_secs_f64();

    let wrong = parallel_reduce!(dev, "check", 0..n, Sum, |i| (c[i] != 7.0 * i as f64) as usize)?;
    assert_eq!(wrong, 0, "some elements are wrong");
    let bytes = 3 * n * size_of::<f64>();
    println!("triad of {n} doubles on {dev}: {:.1} GB/s", bytes as f64 / seconds / 1e9);
    Ok(())
}
