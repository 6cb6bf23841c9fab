//! Must not compile. A kernel's blocks hold only constants, imports and aliases.
use parloom::prelude::*;

fn launch(dev: &Device) -> parloom::Result<()> {
    parallel_reduce!(dev, "function", 0..9, Sum, |i| {
        fn twice(n: i32) -> i32 {
            2 * n
        }
        twice(i)
    })?;
    parallel_for!(dev, "struct", 0..9, |_| {
        struct Pair(i32, i32);
    })
}

fn main() {}
