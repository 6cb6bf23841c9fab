//! Must not compile. A kernel cannot capture a `Vec`.
use parloom::prelude::*;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let values = vec![1.0_f64; 100];
    parallel_reduce!(dev, "vector", 0..100_usize, Sum, |i| values[i]).map(drop)
}
