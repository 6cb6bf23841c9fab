//! Must not compile. A device cannot run an operator that is not `#[portable]`.
use parloom::prelude::*;

#[derive(Clone, Copy, PartialEq, PartialOrd, Portable)]
struct Length(f64);

impl std::ops::Add for Length {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

fn launch(dev: &Device, a: Length) -> parloom::Result<()> {
    parallel_for!(dev, "add", 0..9, |_| _ = a + a)?;
    parallel_for!(dev, "order", 0..9, |_| _ = a < a)?;
    parallel_for!(dev, "equal", 0..9, |_| _ = a == a)
}

fn main() {}
