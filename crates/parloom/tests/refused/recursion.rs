//! Must not compile. Every call in a kernel is inlined, so none can be recursive.
use parloom::prelude::*;

#[portable]
fn factorial(n: u64) -> u64 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    parallel_reduce!(dev, "factorials", 0..10_u64, Sum, |i| factorial(i)).map(drop)
}
