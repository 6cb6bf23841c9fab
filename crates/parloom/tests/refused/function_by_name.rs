//! Must not compile. A function is not a value that a kernel can hold.
use parloom::prelude::*;

#[portable]
fn square(x: f64) -> f64 {
    x * x
}

#[portable]
fn slope(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    f(x + 0.5) - f(x - 0.5)
}

#[portable]
fn slope_of_square(x: f64) -> f64 {
    slope(square, x)
}

fn launch(dev: &Device, outer: impl Fn(f64) -> f64) -> parloom::Result<f64> {
    parallel_reduce!(dev, "function", 0..9, Sum, |i| slope(square, i as f64))?;
    parallel_reduce!(dev, "closure", 0..9, Sum, |i| slope(outer, i as f64))
}

fn main() {}
