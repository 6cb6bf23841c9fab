//! Must not compile. An attribute could change the host's code and not the device's.
use parloom::prelude::*;

#[portable]
fn scaled(x: f64, #[cfg(windows)] by: f64) -> f64 {
    x
}

fn launch(dev: &Device) -> parloom::Result<i32> {
    parallel_for!(dev, "inline", 0..9, |_| {
        #[cfg_attr(unix, cfg(windows))]
        assert!(false);
    })?;
    parallel_reduce!(dev, "cfg", 0..9, Sum, |i| {
        #[cfg(windows)]
        let i = 0;
        i
    })
}

fn main() {}
