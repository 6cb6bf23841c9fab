//! Must not compile. A kernel borrows a capture mutably only where its syntax shows a write.
use parloom::prelude::*;

#[derive(Clone, Copy, Portable)]
struct Walker(u32);

#[portable]
impl Walker {
    fn bump(&mut self) {
        self.0 += 1;
    }
}

fn launch(dev: &Device, w: &mut Array<Walker, 1>) -> parloom::Result<()> {
    parallel_for!(dev, "bump", 0..9, |i| w[i].bump())
}

fn main() {}
