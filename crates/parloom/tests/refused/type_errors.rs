//! Must not compile. Rust's own errors point into the kernel, and not at all of it.
use parloom::prelude::*;

#[portable]
fn square(x: f64) -> f64 {
    x * x
}

fn launch(dev: &Device, a: &mut Array<f64, 1>, b: &Array<f32, 1>) -> parloom::Result<()> {
    parallel_for!(dev, "element", 0..9, |i| a[i] = b[i])?;
    parallel_for!(dev, "argument", 0..9, |i| a[i] = square(b[i].sqrt()))?;
    parallel_for!(dev, "cast", 0..9, |i| a[i] = i as f32)?;
    parallel_for!(dev, "tuple", 0..9, |i| a[i] = (i, i))
}

fn main() {}
