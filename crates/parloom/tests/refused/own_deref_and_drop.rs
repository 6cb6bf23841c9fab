//! Must not compile. The IR reads fields directly, and runs no destructor.
use parloom::prelude::*;

#[derive(Clone, Copy, Portable)]
struct Mass(f64);

impl std::ops::Deref for Mass {
    type Target = f64;

    fn deref(&self) -> &f64 {
        &self.0
    }
}

#[portable]
struct Fields<'a> {
    u: ViewMut<'a, f64, 1>,
}

impl Drop for Fields<'_> {
    fn drop(&mut self) {}
}

fn main() {}
