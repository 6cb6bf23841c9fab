//! Sending many small launches to a GPU at once.

use std::fmt;

use super::Device;
use crate::backend::Recorder;
use crate::error::Result;

/// A sequence of launches that repeats, which CUDA and HIP replay as a graph for a fraction of the cost of launching each.
///
/// The closure runs at every [`run`](Self::run), so it borrows its arrays as usual, and its scalars, sizes, arrays and
/// even its kernels may change from one run to the next. The results are always those of the closure alone.
/// On OpenCL and the CPU nothing is recorded, and the launches run as they come.
///
/// ```
/// # use parloom::prelude::*;
/// # use parloom::Recording;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let (mut x, mut v) = (Array::<f64, 1>::zeros(&dev, "x", [100])?, Array::<f64, 1>::zeros(&dev, "v", [100])?);
/// let mut step = Recording::new(&dev);
/// for dt in [0.5, 0.25, 0.25] {
///     step.run(|dev| {
///         parallel_for!(dev, "kick", 0..100, |i| v[i] += 8.0 * dt)?;
///         parallel_for!(dev, "drift", 0..100, |i| x[i] += v[i] * dt)
///     })?;
/// }
/// assert_eq!(x.get([0])?, 5.5);
/// # Ok(())
/// # }
/// ```
///
/// Dropping a recording that has built graphs waits for its queue.
pub struct Recording {
    device: Device,
    recorder: Recorder,
}

impl Recording {
    /// An empty recording of launches on `device`'s queue.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), recorder: Recorder::new(&device.queue) }
    }

    /// Calls `launches` with the device, and holds back what is launched on its queue meanwhile. All of it has been
    /// queued when this returns, even if the closure fails or panics. The host does not wait for it. Launches that the
    /// driver refuses, as for want of memory, do not run, and give an error here or at an earlier wait.
    ///
    /// The closure may do anything. A total, a copy, an event, a fence, or dropping an array that is in use first sends
    /// the launches so far, and those after it go in another graph. A recording inside another is part of that one.
    ///
    /// # Errors
    /// The closure's, or the driver has failed. A kernel's failure comes from the next call that waits, as always.
    pub fn run<T>(&mut self, launches: impl FnOnce(&Device) -> Result<T>) -> Result<T> {
        self.recorder.run(|| launches(&self.device))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recording").field(&self.device.name()).finish()
    }
}

impl Device {
    /// Calls `launches` with this device, and turns its small independent launches of one kernel into a single launch.
    ///
    /// The results are those of launching them one by one: a launch that may touch what an earlier one writes, or write
    /// what it reads, comes after it. If several fused launches fail, any of them may be the one that is reported.
    /// On the CPU, where a small launch is a plain loop, each runs as it comes.
    ///
    /// ```
    /// # use parloom::prelude::*;
    /// # fn main() -> parloom::Result<()> {
    /// # let dev = Device::from_env()?;
    /// let mut rows = Array::<usize, 2>::zeros(&dev, "rows", [50, 50])?;
    /// dev.fused(|dev| (0..50_usize).try_for_each(|i| parallel_for!(dev, "row", 0..=i, |j| rows[[i, j]] = i - j)))?;
    /// assert_eq!(rows.get([49, 7])?, 42);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    /// As for [`Recording::run`], which also says what the closure may do.
    pub fn fused<T>(&self, launches: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        self.queue.fusing(|| launches(self))
    }
}
