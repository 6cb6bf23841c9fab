//! Must not compile. Rust takes `limit` for the constant, and the macro would take it for a new variable.
use parloom::prelude::*;

#[allow(non_upper_case_globals)]
const limit: usize = 3;

fn launch(dev: &Device, a: &mut Array<f64, 1>) -> parloom::Result<()> {
    parallel_for!(dev, "limit", 0..9_usize, |i| match i {
        limit => a[i] = 1.0,
        _ => a[i + 100] = 2.0,
    })
}

fn main() {}
