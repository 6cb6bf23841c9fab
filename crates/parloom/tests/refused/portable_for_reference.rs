//! Must not compile. The IR would lose a write through a `self` that is itself a `&mut`.
use parloom::prelude::*;

#[portable]
trait Bump {
    fn bump(self);
}

#[portable]
impl Bump for &mut usize {
    fn bump(self) {
        *self += 1;
    }
}

fn main() {}
