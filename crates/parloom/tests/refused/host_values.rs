//! Must not compile. A kernel can neither capture a `Vec` nor print.
use parloom::prelude::*;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let values = vec![1.0_f64; 100];
    parallel_reduce!(dev, "vector", 0..100_usize, Sum, |i| values[i])?;
    parallel_for!(dev, "print", 0..100, |i| println!("{i}"))
}
