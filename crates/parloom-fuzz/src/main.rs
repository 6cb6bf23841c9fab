//! Compares random kernels with plain Rust.

fn main() {}
