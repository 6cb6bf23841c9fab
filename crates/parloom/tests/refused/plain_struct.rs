//! Must not compile. The struct does not derive `Portable`.
use parloom::prelude::*;

#[derive(Clone, Copy)]
struct Point {
    x: f64,
}

fn launch(dev: &Device, origin: Point) -> parloom::Result<()> {
    parallel_for!(dev, "captured", 0..9, |_| _ = origin)?;
    parallel_for!(dev, "built", 0..9, |_| _ = Point { x: 1.0 })?;
    parallel_for!(dev, "wide", 0..9, |_| {
        let _: Option<u128> = None;
    })
}

fn main() {}
