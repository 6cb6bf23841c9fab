//! Must not compile. An index has one integer for each axis.
use parloom::prelude::*;

fn launch(dev: &Device, a: &Array<f64, 2>) -> parloom::Result<()> {
    parallel_for!(dev, "rank", 0..9, |i| _ = a[i])?;
    parallel_for!(dev, "nested", 0..9, |i| _ = a[i][i])?;
    parallel_for!(dev, "float", 0..9, |i| _ = a[[i, 0.5_f64]])
}

fn main() {}
