//! Must not compile. Unspecified bytes may not be a `bool`, and lower bounds do not excuse a race.
use parloom::prelude::*;

#[derive(Clone, Copy, Portable)]
struct Flagged(f32, bool);

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    Array::<Flagged, 1>::unfilled(&dev, "flagged", [9])?;
    let mut u = Array::<f64, 1>::zeros(&dev, "u", [9])?.shifted([-1])?;
    parallel_for!(dev, "smooth", 0..7, |i| u[i] = u[i - 1])?;
    Ok(())
}
