//! Must not compile. Only `unsafe` code can waive the ownership check.
use parloom::prelude::*;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<f64, 1>::zeros(&dev, "a", [9])?;
    let mut cells = a.assume_disjoint();
    parallel_for!(dev, "square", 0..3_usize, |i| cells[i * i] = 1.0)
}
