//! Must not compile. The host would index by the address, and the IR by the value.
use parloom::prelude::*;

fn launch(dev: &Device, a: &mut Array<f64, 1>) -> parloom::Result<()> {
    parallel_for!(dev, "address", 0..9_usize, |i| {
        let pointer: *const usize = &i;
        a[pointer as usize] = 1.0;
    })
}

fn main() {}
