//! A point in a queue of either kind.

use std::time::{Duration, Instant};

use super::Queue;
use super::gpu::Point;
use super::gpu::driver::Timing;
use super::queue::Target;
use crate::error::{Error, ErrorKind, Result};

pub struct QueueEvent {
    pub queue: Queue,
    moment: Moment,
}

enum Moment {
    /// The CPU has done its work by the time the event is made.
    Host(Instant),
    Gpu(Point),
}

impl QueueEvent {
    pub fn new(queue: &Queue) -> Result<Self> {
        let moment = match &queue.target {
            Target::Host(..) => Moment::Host(Instant::now()),
            Target::Gpu(queue) => Moment::Gpu(Point::new(queue, Timing::Timed)?),
        };
        Ok(Self { queue: queue.clone(), moment })
    }

    pub fn is_done(&self) -> Result<bool> {
        if let Moment::Gpu(point) = &self.moment { point.has_passed() } else { Ok(true) }
    }

    pub fn wait(&self) -> Result<()> {
        self.queue.counters().waits.add(1);
        if let Moment::Gpu(point) = &self.moment { point.wait_and_report() } else { Ok(()) }
    }

    /// Holds `queue`'s next work until the event.
    pub fn hold(&self, queue: &Queue) -> Result<()> {
        match (&self.moment, &queue.target) {
            (Moment::Host(_), _) => Ok(()),
            (Moment::Gpu(point), Target::Gpu(queue)) => point.hold(queue),
            (Moment::Gpu(point), Target::Host(..)) => {
                queue.counters().waits.add(1);
                point.wait()
            }
        }
    }

    pub fn since(&self, earlier: &Self) -> Result<Duration> {
        if !self.queue.is_same_device(&earlier.queue) {
            let (here, there) = (self.queue.name(), earlier.queue.name());
            let message = format!("events of `{there}` and `{here}` share no clock; take both from one device");
            return Err(Error::new(ErrorKind::WrongDevice, message));
        }
        earlier.wait()?;
        self.wait()?;
        match (&self.moment, &earlier.moment) {
            (Moment::Host(end), Moment::Host(start)) => Ok(end.saturating_duration_since(*start)),
            // SAFETY: both are timed and have passed, and the devices were compared.
            (Moment::Gpu(end), Moment::Gpu(start)) => unsafe { end.since(start) },
            _ => unreachable!("the devices were compared"),
        }
    }
}
