//! What reproducible mode costs: each kernel is timed in both modes, in alternation.
//! Prints `kernel,size,ordinary_us,reproducible_us,ratio,ordinary_bits,reproducible_bits`. The last column is the same on
//! every device. Argument: `small` for a quarter of the largest size.
use std::time::{Duration, Instant};

use parloom::Result;
use parloom::prelude::*;

const WARM_UP: Duration = Duration::from_millis(700);
const PAIRS: usize = 21;

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// `run` ends synchronised, and gives a result to show. The ratio is the median of the pairs' ratios.
fn compare(dev: &Device, kernel: &str, size: usize, mut run: impl FnMut(&Device) -> Result<f64>) -> Result<()> {
    let reproducible = dev.reproducible();
    let mut timed = |dev| {
        let start = Instant::now();
        run(dev).map(|result| (start.elapsed().as_secs_f64() * 1e6, result.to_bits()))
    };
    let [(_, ordinary_bits), (_, bits)] = [timed(dev)?, timed(&reproducible)?];
    let (begun, mut pairs) = (Instant::now(), Vec::new());
    while pairs.len() < PAIRS {
        let pair = [timed(dev)?, timed(&reproducible)?];
        assert!(pair.map(|(_, bits)| bits) == [ordinary_bits, bits], "`{kernel}` changed from one run to the next");
        if begun.elapsed() >= WARM_UP {
            pairs.push(pair.map(|(us, _)| us));
        }
    }
    let [usual, fixed] = [0, 1].map(|side| median(pairs.iter().map(|pair| pair[side]).collect()));
    let ratio = median(pairs.iter().map(|[usual, fixed]| fixed / usual).collect());
    println!("{kernel},{size},{usual:.1},{fixed:.1},{ratio:.3},{ordinary_bits:016x},{bits:016x}");
    Ok(())
}

fn main() -> Result<()> {
    let n: usize = if std::env::args().nth(1).is_some_and(|size| size == "small") { 20_000_000 } else { 80_000_000 };
    let dev = Device::from_env()?;
    if dev.is_reproducible() {
        eprintln!("this compares the two modes; unset `PARLOOM_REPRODUCIBLE`");
        std::process::exit(2);
    }
    let [mut a, mut b, mut c] =
        [Array::<f64, 1>::zeros(&dev, "a", [n])?, Array::zeros(&dev, "b", [n])?, Array::zeros(&dev, "c", [n])?];
    // Terms that nearly cancel, so that the order of their sum shows in many bits.
    parallel_for!(dev.reproducible(), "init", 0..n, |i| {
        a[i] = ((i * 7919 % 10_007) as f64 - 5003.0) / 3.0;
        b[i] = 1.0 / (1 + i % 13) as f64;
    })?;
    for len in [n, 10_000_000, 1_000_000, 100_000] {
        compare(&dev, "dot", len, |dev| parallel_reduce!(dev, "dot", 0..len, Sum, |i| a[i] * b[i]))?;
    }
    for len in [n, 1_000_000] {
        compare(&dev, "scan", len, |dev| {
            let total = parallel_scan!(dev, "scan", 0..len, Sum, |i| a[i], |i, before, _| c[i] = before)?;
            dev.fence().map(|()| total)
        })?;
    }
    let side = n.isqrt();
    compare(&dev, "team_matvec", side * side, |dev| {
        parallel_for!(dev, "matvec", Teams::new(side), |team| {
            let i = team.index();
            let sum = team.reduce(0..side, Sum, |j| a[i * side + j] * b[j]);
            team.single(|| c[i] = sum);
        })?;
        c.get([side - 1])
    })
}
