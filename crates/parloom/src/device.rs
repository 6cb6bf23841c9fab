//! Choosing a device.

use std::fmt;

use crate::backend::Queue;
use crate::error::Result;

/// An ordered queue of work on the CPU or on one GPU.
///
/// Each [`open`](Self::open) or [`from_env`](Self::from_env) makes a new queue with its own error state.
/// A clone shares the queue.
#[derive(Clone)]
pub struct Device {
    pub(crate) queue: Queue,
}

impl Device {
    /// Opens the device that `PARLOOM_DEVICE` names, or else the best one present.
    ///
    /// The best is the first NVIDIA GPU, or `threads` where there is none. A GPU that is present but cannot be used
    /// gives a warning on standard error that says why.
    ///
    /// # Errors
    /// As for [`open`](Self::open). A named device is never replaced by another.
    pub fn from_env() -> Result<Self> {
        match std::env::var_os("PARLOOM_DEVICE").filter(|name| !name.is_empty()) {
            Some(name) => Self::open(&name.to_string_lossy()),
            None => Queue::best().map(|queue| Self { queue }),
        }
    }

    /// Opens a device by name.
    ///
    /// | name | device |
    /// |---|---|
    /// | `serial` | the calling thread |
    /// | `threads`, `threads:N` | a thread for each CPU that the process may use, or `N` threads, up to 4,096 |
    /// | `cuda`, `cuda:N` | the first NVIDIA GPU, or the one numbered `N` from zero |
    ///
    /// # Errors
    /// The name is unknown, or the device is absent or lacks its compiler.
    pub fn open(name: &str) -> Result<Self> {
        Queue::open(name).map(|queue| Self { queue })
    }

    /// The full name, which opens the same device: `serial`, `threads:8` or `cuda:0`.
    pub fn name(&self) -> &str {
        self.queue.name()
    }

    /// Waits until all work in the queue is done.
    ///
    /// # Errors
    /// The first failure of a kernel that has not been reported yet.
    pub fn fence(&self) -> Result<()> {
        self.queue.fence()
    }
}

/// The name, and for a GPU its model.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        self.queue.model().map_or(Ok(()), |model| write!(f, " ({model})"))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}
