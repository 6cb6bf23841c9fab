//! Points in a queue.

use std::fmt;
use std::time::Duration;

use super::Device;
use crate::backend::QueueEvent;
use crate::error::Result;

/// A point in a queue, from [`Device::event`]. It is done once the work before it is.
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let mut a = Array::<f32, 1>::zeros(&dev, "a", [1000])?;
/// let start = dev.event()?;
/// a.fill(1.0)?;
/// let end = dev.event()?;
/// println!("the fill took {:?}", end.since(&start)?);
/// assert!(end.is_done()?);
/// # Ok(())
/// # }
/// ```
pub struct Event(QueueEvent);

impl Device {
    /// An event behind all the work that the queue has been given. The host does not wait.
    ///
    /// # Errors
    /// The driver has failed.
    pub fn event(&self) -> Result<Event> {
        QueueEvent::new(&self.queue).map(Event)
    }

    /// Holds this queue's later work until `event` is done. Queues that share arrays are ordered without this.
    ///
    /// The host does not wait, unless the event is another device's and the two are not both CUDA's or both HIP's.
    ///
    /// # Errors
    /// The driver has failed. A kernel's failure stays in its own queue.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        event.0.hold(&self.queue)
    }
}

impl Event {
    /// Whether the work before the event has ended. It does not wait, and does not report a kernel's failure.
    ///
    /// # Errors
    /// The driver has failed.
    pub fn is_done(&self) -> Result<bool> {
        self.0.is_done()
    }

    /// Waits until the event is done.
    ///
    /// # Errors
    /// A kernel before it has failed, and that has not been reported yet. A later kernel's failure may come here too.
    pub fn wait(&self) -> Result<()> {
        self.0.wait()
    }

    /// Waits for both events, and gives the time between them on the device's clock, or zero if `earlier` came later.
    ///
    /// # Errors
    /// As for [`wait`](Self::wait), or the events are on different devices.
    pub fn since(&self, earlier: &Self) -> Result<Duration> {
        self.0.since(&earlier.0)
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Event").field(&self.0.queue.name()).finish()
    }
}
