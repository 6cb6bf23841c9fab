//! Must not compile. The closure owns the first value, which the IR would replace.
use parloom::prelude::*;

#[portable]
fn first<T>(mut a: T, b: T) -> [T; 2] {
    let get = || a;
    a = b;
    [get(), a]
}

fn main() {}
