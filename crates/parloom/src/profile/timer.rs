//! Wall time that counts queued work.

use std::time::{Duration, Instant};

use crate::device::Device;
use crate::error::Result;

/// A wall clock that waits for a device's queue before each reading. It works whether or not profiling is on.
///
/// To time work without holding the host, use [`Device::event`].
#[derive(Clone, Debug)]
pub struct Timer {
    device: Device,
    started: Instant,
}

impl Timer {
    /// Waits for the work already in `device`'s queue, and starts.
    ///
    /// # Errors
    /// As for [`Device::fence`].
    pub fn start(device: &Device) -> Result<Self> {
        device.fence()?;
        Ok(Self { device: device.clone(), started: Instant::now() })
    }

    /// Waits for the queue, and gives the time since the start.
    ///
    /// # Errors
    /// As for [`Device::fence`].
    pub fn elapsed(&self) -> Result<Duration> {
        self.device.fence().map(|()| self.started.elapsed())
    }
}
