//! Must not compile. A struct that kernels use holds views of arrays, and not the arrays.
use parloom::prelude::*;

#[portable]
struct Fields {
    u: Array<f64, 1>,
}

fn main() {}
