//! Must not compile. `None` is another enum's variant here.
use parloom::prelude::*;

#[derive(Clone, Copy, Portable)]
enum Boundary {
    Wall,
    None,
}

fn launch(dev: &Device, boundary: Boundary) -> parloom::Result<u32> {
    use Boundary::*;
    parallel_reduce!(dev, "walls", 0..9, Sum, |_| match boundary {
        None => 0,
        Wall => 1,
    })
}

fn main() {}
