//! Must not compile. A kernel's closures borrow, and are called at once.
use parloom::prelude::*;

fn launch(dev: &Device) -> parloom::Result<()> {
    parallel_for!(dev, "move", 0..9, |i| _ = move || i)?;
    parallel_for!(dev, "async", 0..9, |i| _ = async || i)
}

fn main() {}
