//! Must not compile. These patterns have no translation.
use parloom::prelude::*;

fn launch(dev: &Device) -> parloom::Result<()> {
    parallel_for!(dev, "later", 0..9, |_| {
        let (low, high);
    })?;
    parallel_for!(dev, "macro", 0..9, |i| _ = matches!(i, small!()))?;
    parallel_for!(dev, "text", 0..9, |i| _ = matches!(i, 'a'..='z'))?;
    parallel_for!(dev, "twice", 0..9, |i| _ = matches!((i, i), (j, j)))?;
    parallel_for!(dev, "unbound", 0..9, |i| _ = matches!((i, i), (0, _) | (_, j)))?;
    parallel_for!(dev, "parameter", 0..9, |i| for (j, 0) | (j, _) in [(i, i)] {})?;
    parallel_for!(dev, "many", 0..9, |i| match [i; 6] {
        [0 | 1 | 2, 0 | 1 | 2, 0 | 1 | 2, 0 | 1 | 2, 0 | 1 | 2, 0 | 1 | 2] if i > 0 => (),
        _ => (),
    })
}

fn main() {}
