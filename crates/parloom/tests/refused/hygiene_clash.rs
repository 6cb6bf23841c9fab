//! Must not compile. The `i` that is passed in is not the loop's `i`, so every iteration would write one element.
use parloom::prelude::*;

macro_rules! increment {
    ($dev:expr, $array:ident, $index:expr) => {
        parallel_for!($dev, "increment", 0..100_usize, |i| $array[$index] += i)
    };
}

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<usize, 1>::zeros(&dev, "a", [100])?;
    let i = 7_usize;
    increment!(dev, a, i)
}
