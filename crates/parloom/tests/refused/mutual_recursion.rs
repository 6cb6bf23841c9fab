//! Must not compile. Every call in a kernel is inlined, so two functions cannot call each other.
use parloom::prelude::*;

#[portable]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[portable]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

fn main() {}
