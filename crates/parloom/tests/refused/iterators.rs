//! Must not compile. A kernel iterates over ranges and Rust arrays, and finds each item from its position.
use parloom::prelude::*;

fn launch(dev: &Device, a: &Array<f64, 1>) -> parloom::Result<()> {
    parallel_for!(dev, "view", 0..9, |_| for _ in a {})?;
    parallel_for!(dev, "borrowed", 0..9, |i| _ = (&mut (0..i)).map(|j| j))?;
    parallel_for!(dev, "count", 0..9, |i| _ = (0..i).filter(|j| *j > 1).enumerate())?;
    parallel_for!(dev, "skip", 0..9, |i| _ = (0..i).map(|j| j + 1).skip(1))
}

fn main() {}
