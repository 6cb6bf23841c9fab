//! Must not compile. Kernels compare an enum without fields by its tags.
use parloom::prelude::*;

#[derive(Clone, Copy, Portable)]
enum Phase {
    Solid,
    Liquid,
}

#[portable]
impl PartialEq for Phase {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

fn main() {}
