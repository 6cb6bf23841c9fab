//! Must not compile. The name means the closure, which a device cannot run, and not the helper.
use parloom::prelude::*;

#[portable]
fn target(i: usize) -> usize {
    i
}

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<usize, 1>::zeros(&dev, "a", [100])?;
    let target = |_: usize| 0_usize;
    println!("{}", target(1));
    parallel_for!(dev, "shadowed", 0..100_usize, |i| a[target(i)] = i)
}
