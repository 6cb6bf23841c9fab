//! Running a closure while its queue holds launches back, to fuse them or to replay them.

use std::sync::atomic::Ordering::Relaxed;

use super::Queue;
use super::gpu::Tape;
use super::queue::Target;
use crate::error::Result;

/// Runs `body` and then `end`, even if `body` panics. An error of `body` comes first.
fn and_finally<T>(body: impl FnOnce() -> Result<T>, end: impl FnOnce() -> Result<()>) -> Result<T> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(body));
    let ended = end();
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and_then(|value| ended.map(|()| value))
}

impl Queue {
    pub fn fusing<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        match &self.target {
            Target::Host(host, _) => _ = host.fusing.fetch_add(1, Relaxed),
            Target::Gpu(queue) => queue.begin_fusing(),
        }
        and_finally(body, || match &self.target {
            Target::Host(host, _) => {
                host.fusing.fetch_sub(1, Relaxed);
                Ok(())
            }
            Target::Gpu(queue) => queue.end_fusing(),
        })
    }
}

/// A tape with the one queue that it is ever used on.
pub struct Recorder {
    queue: Queue,
    tape: Tape,
}

impl Recorder {
    pub fn new(queue: &Queue) -> Self {
        Self { queue: queue.clone(), tape: Tape::default() }
    }

    pub fn run<T>(&mut self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let taken_by = match &self.queue.target {
            Target::Gpu(queue) if queue.begin_recording(&mut self.tape) => Some(queue),
            _ => None,
        };
        and_finally(body, || taken_by.map_or(Ok(()), |queue| queue.end_recording(&mut self.tape)))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if let Target::Gpu(queue) = &self.queue.target {
            // SAFETY: no other queue has had the tape.
            unsafe { self.tape.erase(queue) };
        }
    }
}
