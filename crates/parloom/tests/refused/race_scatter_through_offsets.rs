//! Must not compile. An empty row shares its offset with the next.
use parloom::prelude::*;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let offsets = Offsets::from_slice(&dev, "offsets", &[0_usize, 0, 2])?;
    let mut a = Array::<f64, 1>::zeros(&dev, "a", [3])?;
    parallel_for!(dev, "heads", 0..offsets.rows(), |i| a[offsets[i]] = 1.0)
}
