//! Must not compile. A kernel can call only some of the standard macros.
use parloom::prelude::*;

fn launch(dev: &Device) -> parloom::Result<()> {
    parallel_for!(dev, "own", 0..9, |i| _ = vec![i])?;
    parallel_for!(dev, "format", 0..9, |i| println!(i))?;
    parallel_for!(dev, "assertion", 0..9, |i| assert_eq!(i))
}

fn main() {}
