//! Pi as the integral of `4 / (1 + x²)` over `[0, 1]`, with every iteration adding to one cell atomically.
//!
//! Nothing uses the result of `fetch_add`, so parloom gathers the updates in each thread and few reach the cell.

use std::f64::consts::PI;

use parloom::prelude::*;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let n: usize = 10_000_000;
    let dx = 1.0 / n as f64;

    let mut integral = Array::<f64, 1>::zeros(&dev, "integral", [1])?;
    let sum = integral.atomic();
    parallel_for!(dev, "midpoint_rule", 0..n, |i| {
        let x = (i as f64 + 0.5) * dx;
        sum[0].fetch_add(4.0 * dx / (1.0 + x * x));
    })?;

    let pi = integral.get([0])?;
    assert!((pi - PI).abs() < 1e-9, "{pi} is not pi");
    println!("pi from {n} atomic additions on {dev}: {pi:.9}");
    Ok(())
}
