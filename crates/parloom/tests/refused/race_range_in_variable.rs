//! Must not compile. The type of `space` shows that it holds both `i` and `i + 1`.
use parloom::prelude::*;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<f64, 1>::zeros(&dev, "a", [100])?;
    let space = (0..99_usize).rev();
    parallel_for!(dev, "smooth", space, |i| a[i] += a[i + 1])
}
