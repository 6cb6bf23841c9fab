//! Must not compile. A jump stays within its closure, and names one loop.
use parloom::prelude::*;

fn launch(dev: &Device) -> parloom::Result<()> {
    parallel_for!(dev, "skip", 0..9, |i| if i == 0 { continue })?;
    parallel_for!(dev, "twice", 0..9, |_| 'search: loop {
        'search: loop {
            break 'search;
        }
    })
}

fn main() {}
