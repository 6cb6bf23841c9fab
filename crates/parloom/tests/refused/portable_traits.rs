//! Must not compile. Kernels call a trait's methods only where the trait and its `impl` are both `#[portable]`.
use parloom::prelude::*;

#[derive(Clone, Copy, Portable)]
struct Wall;

#[portable]
trait Potential {
    fn energy(&self) -> f64 {
        0.0
    }
}

impl Potential for Wall {
    fn energy(&self) -> f64 {
        1.0
    }
}

trait Plain {}

#[portable]
impl Plain for Wall {}

#[portable]
impl Default for Wall {
    fn default() -> Self {
        Self
    }
}

#[portable]
impl PartialEq for Wall {
    fn eq(&self, _: &Self) -> bool {
        true
    }

    fn ne(&self, _: &Self) -> bool {
        true
    }
}

fn main() {}
