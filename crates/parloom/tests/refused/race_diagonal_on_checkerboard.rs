//! Must not compile. Diagonal neighbours have one colour.
use parloom::prelude::*;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let mut u = Array::<f64, 2>::zeros(&dev, "u", [9, 9])?;
    let red = Checkerboard::new([1..8_usize, 1..8], 0);
    parallel_for!(dev, "nine", red, |[i, j]| u[[i, j]] = u[[i - 1, j]] + u[[i - 1, j + 1]])
}
