//! Must not compile. Another iteration may hold the token once `with` has returned.
use parloom::prelude::*;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let tokens = UniqueToken::new(&dev)?;
    let mut a = Array::<u32, 1>::zeros(&dev, "a", [tokens.len()])?;
    parallel_for!(dev, "escape", 0..100, |_| {
        let kept = tokens.with(|token| token);
        a[kept] += 1;
    })
}
