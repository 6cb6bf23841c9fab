//! Must not compile. The view reads the array that the kernel writes, under another name.
use parloom::prelude::*;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<f64, 1>::zeros(&dev, "a", [100])?;
    let next = a.slice(1..);
    parallel_for!(dev, "alias", 0..99_usize, |i| a[i] = next[i])
}
