//! Must not compile. A launch has a device, a label, a space, and closures that are written in place.
use parloom::prelude::*;

fn launch(dev: &Device, body: fn(usize)) -> parloom::Result<()> {
    parallel_for!(dev, 0..9, |_| ())?;
    parallel_for!(dev, "named", 0..9_usize, body)?;
    parallel_for!(dev, "two", [0..9, 0..9], |i, j| ())?;
    parallel_reduce!(dev, "no reducer", 0..9, |i| i)?;
    parallel_scan!(dev, "no value", 0..9, Sum, |i| i, |i, before| ())?;
    parallel_for!(dev, "count", 9_usize, |_| ())?;
    parallel_reduce!(dev, "truths", 0..9, Sum, |i| i < 3)?;
    Ok(())
}

fn main() {}
