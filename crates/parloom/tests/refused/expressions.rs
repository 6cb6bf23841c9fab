//! Must not compile. Devices have no text, no pointers and no futures.
use parloom::prelude::*;

fn launch(dev: &Device) -> parloom::Result<()> {
    parallel_for!(dev, "text", 0..9, |_| _ = "text")?;
    parallel_for!(dev, "open range", 0..9, |i| for _ in i.. {})?;
    parallel_for!(dev, "slice", 0..9, |i| _ = [i; 4][1..3])?;
    parallel_for!(dev, "length", 0..9, |i| _ = [i; _])?;
    parallel_for!(dev, "unsafe", 0..9, |i| unsafe { i })?;
    parallel_for!(dev, "address", 0..9, |i| _ = &raw const i)?;
    parallel_for!(dev, "future", 0..9, |i| _ = async { i })?;
    parallel_for!(dev, "let", 0..9, |i| _ = (let 1 = i))?;
    parallel_for!(dev, "qualified", 0..9, |i| _ = <Grid as Mesh>::Cell { i })?;
    parallel_for!(dev, "target", 0..9, |i| i + 1 = 2)?;
    parallel_for!(dev, "constant", 0..9, |i| i32::MAX = i)
}

fn main() {}
