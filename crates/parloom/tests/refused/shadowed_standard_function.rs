//! Must not compile. The path only looks like that of the standard function.
use parloom::prelude::*;

mod cmp {
    pub fn min<T>(_: T, b: T) -> T {
        b
    }
}

fn launch(dev: &Device) -> parloom::Result<i32> {
    parallel_reduce!(dev, "least", 0..9, Sum, |i| cmp::min(i, 3))
}

fn main() {}
