//! Must not compile. A device would keep the value of the first launch, and the host would read the latest.
use parloom::prelude::*;

static mut STEP: usize = 1;

mod grid {
    pub static mut OFFSET: usize = 0;
}

fn launch(dev: &Device, a: &Array<f64, 1>) -> parloom::Result<f64> {
    unsafe { parallel_reduce!(dev, "strided", 0..9_usize, Sum, |i| a[i * STEP + grid::OFFSET]) }
}

fn main() {}
