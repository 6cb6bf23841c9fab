//! Named stretches of a program.

use std::marker::PhantomData;

use super::profiler::{self, thread_number};
use super::text::c_name;

/// A named stretch of one thread's work, which lasts until it is dropped. Regions nest, up to 256 deep.
///
/// With profiling off it does nothing. Dropping a region also closes any that are still open inside it, so
/// drop one phase before opening the next: `phase = Region::new(..)` would close the new one with the old.
///
/// ```
/// # use parloom::prelude::*;
/// use parloom::profile::{Region, Timer};
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let mut u = Array::<f32, 1>::zeros(&dev, "u", [1000])?;
/// let timer = Timer::start(&dev)?;
/// for step in 0..10 {
///     let _step = Region::new("step");
///     u.fill(step as f32)?;
/// }
/// println!("ten steps took {:?}", timer.elapsed()?);
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
#[must_use = "a region ends when it is dropped; bind it, as in `let _step = Region::new(..)`"]
pub struct Region {
    serial: Option<u64>,
    /// It is on its thread's stack of regions.
    thread: PhantomData<*const ()>,
}

impl Region {
    /// Opens a region inside the one that this thread has open, if any.
    pub fn new(label: &str) -> Self {
        // A bad setting is reported by opening a device.
        let _ = profiler::start();
        let serial = profiler::running().and_then(|profiler| {
            let serial = profiler.ledger().enter(thread_number(), label)?;
            let name = c_name(label);
            profiler.ranges.iter().for_each(|ranges| ranges.push(&name));
            profiler.tool.iter().for_each(|tool| tool.push_region(serial, &name));
            Some(serial)
        });
        Self { serial, thread: PhantomData }
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        let Some((serial, profiler)) = self.serial.zip(profiler::started()) else { return };
        profiler.tool.iter().for_each(|tool| tool.pop_regions_from(serial));
        let closed = profiler.ledger().leave(thread_number(), serial);
        (0..closed).for_each(|_| profiler.ranges.iter().for_each(|ranges| ranges.pop()));
    }
}
