//! Must not compile. `#[portable]` goes on a function, a whole `impl`, a trait or a struct of views.
use parloom::prelude::*;

#[portable]
const LIMIT: u32 = 3;

#[portable]
enum Phase {
    Solid,
}

#[portable(device)]
fn helper() {}

struct Length(f64);

impl Length {
    #[portable]
    fn metres(&self) -> f64 {
        self.0
    }
}

fn main() {}
