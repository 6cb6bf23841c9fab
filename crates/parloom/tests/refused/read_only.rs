//! Must not compile. These captures cannot be written.
use parloom::prelude::*;

fn launch(dev: &Device, view: View<f64, 1>, bins: AtomicView<u32, 1>, mut sum: f64) -> parloom::Result<()> {
    parallel_for!(dev, "view", 0..9, |i| view[i] = 1.0)?;
    parallel_for!(dev, "atomic", 0..9, |i| bins[i] += 1)?;
    parallel_for!(dev, "number", 0..9, |_| std::mem::swap(&mut sum, &mut 1.0))
}

fn main() {}
