//! Must not compile. Neither the function nor the method is `#[portable]`.
use parloom::prelude::*;

fn square(x: f64) -> f64 {
    x * x
}

#[derive(Clone, Copy, Portable)]
struct Length(f64);

impl Length {
    fn metres(self) -> f64 {
        self.0
    }
}

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    parallel_reduce!(dev, "function", 0..100, Sum, |i| square(i as f64))?;
    parallel_reduce!(dev, "method", 0..100, Sum, |i| Length(i as f64).metres())?;
    Ok(())
}
