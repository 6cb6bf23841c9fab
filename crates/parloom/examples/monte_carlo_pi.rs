//! Pi from the share of random points in a square that fall within its quarter circle.
//!
//! Each point has a stream of its own, and the test is in integers, so every device counts the same hits.

use std::f64::consts::{FRAC_PI_4, PI};

use parloom::prelude::*;
use parloom::random::Random;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let (seed, points, side) = (2027, 10_000_000_u64, 1_u32 << 31);
    let hits = parallel_reduce!(dev, "darts", 0..points, Sum, |point| {
        let mut random = Random::new(seed, point);
        let (x, y) = (random.range(0..side) as u64, random.range(0..side) as u64);
        (x * x + y * y < (side as u64).pow(2)) as u64
    })?;

    let pi = 4.0 * hits as f64 / points as f64;
    let error = 4.0 * (FRAC_PI_4 * (1.0 - FRAC_PI_4) / points as f64).sqrt();
    assert!((pi - PI).abs() < 5.0 * error, "{pi} is too far from pi");
    println!("{hits} of {points} points hit: pi is {pi:.5} ± {error:.5}");
    Ok(())
}
