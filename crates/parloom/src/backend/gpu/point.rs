//! A point in a queue, which the host and other queues can wait for.

use std::sync::Arc;
use std::time::Duration;

use super::GpuQueue;
use super::driver::{Marker, Timing};
use super::order::Ticket;
use crate::error::Result;

pub struct Point {
    pub queue: Arc<GpuQueue>,
    ticket: Ticket,
    marker: Marker,
}

impl Point {
    /// Behind all that the queue has been given.
    pub fn new(queue: &Arc<GpuQueue>, timing: Timing) -> Result<Self> {
        let (ticket, marker) = queue.mark(timing)?;
        Ok(Self { queue: queue.clone(), ticket, marker })
    }

    pub fn has_passed(&self) -> Result<bool> {
        // SAFETY: the marker lives as long as the point.
        self.queue.gpu.call(|driver| unsafe { driver.has_passed(self.marker) })
    }

    /// Holds the host, and leaves the kernels' failures to be reported later.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the marker lives as long as the point.
        self.queue.gpu.call(|driver| unsafe { driver.wait_until(self.marker) })?;
        self.queue.note_done(self.ticket);
        Ok(())
    }

    /// Holds the host, and reports the queue's first failure if a kernel before the point has failed.
    pub fn wait_and_report(&self) -> Result<()> {
        self.wait()?;
        self.queue.report_up_to(self.ticket)
    }

    /// Holds `queue`'s next work. The host waits only if the driver cannot order the two GPUs.
    pub fn hold(&self, queue: &GpuQueue) -> Result<()> {
        if !queue.gpu.reaches(self.queue.gpu) {
            queue.counters.waits.add(1);
            return self.wait();
        }
        // SAFETY: the queue keeps its stream alive, and the marker is its GPU's or a peer's.
        queue.gpu.call(|driver| unsafe { driver.follow(queue.stream, self.marker) })
    }

    /// # Safety
    /// Both points are timed, have passed, and are on one GPU.
    pub unsafe fn since(&self, earlier: &Self) -> Result<Duration> {
        // SAFETY: the caller's promise.
        self.queue.gpu.call(|driver| unsafe { driver.time_between(earlier.marker, self.marker) })
    }
}

impl Drop for Point {
    fn drop(&mut self) {
        // SAFETY: the marker is the point's own.
        unsafe { self.queue.gpu.driver.release(self.marker) };
    }
}
