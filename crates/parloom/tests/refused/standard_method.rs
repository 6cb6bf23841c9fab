//! Must not compile. Kernels have only some of the standard library.
use parloom::prelude::*;

fn launch(dev: &Device, a: &Array<f64, 1>) -> parloom::Result<()> {
    parallel_for!(dev, "method", 0..9, |i| _ = a[i].to_string())?;
    parallel_for!(dev, "associated", 0..9, |_| _ = Vec::<f64>::new())?;
    parallel_for!(dev, "tuples", 0..9, |i| _ = std::cmp::max((i, 0), (0, i)))?;
    parallel_for!(dev, "function", 0..9, |i| _ = std::hint::black_box(i))
}

fn main() {}
