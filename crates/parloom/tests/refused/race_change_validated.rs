//! Must not compile. A kernel cannot change validated indices.
use parloom::prelude::*;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let mut to = UniqueIndices::from_slice(&dev, "to", &[1_usize, 0])?;
    parallel_for!(dev, "spoil", 0..2_usize, |i| to[i] = 0)
}
