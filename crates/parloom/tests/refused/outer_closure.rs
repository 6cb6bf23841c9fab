//! Must not compile. A device cannot run a closure that was written outside the kernel.
use parloom::prelude::*;

fn launch(dev: &Device, scale: f64) -> parloom::Result<f64> {
    let scaled = |x: f64| scale * x;
    parallel_reduce!(dev, "called", 0..9, Sum, |i| scaled(i as f64))
}

fn main() {}
