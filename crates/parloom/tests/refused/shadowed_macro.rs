//! Must not compile. The kernel would call the standard macro, where Rust calls the user's.
use parloom::prelude::*;

macro_rules! println {
    ($($any:tt)*) => {};
}

mod lenient {
    macro_rules! anything {
        ($($any:tt)*) => {
            true
        };
    }
    pub(crate) use anything as matches;
}
use lenient::matches;

fn launch(dev: &Device) -> parloom::Result<()> {
    parallel_for!(dev, "defined", 0..9, |i| println!("{i}"))?;
    parallel_for!(dev, "imported", 0..9, |i| _ = matches!(i, 0))
}

fn main() {}
