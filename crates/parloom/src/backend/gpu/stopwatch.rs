//! The device's times for the profiler, from a marker on each side of what the driver is given.
//!
//! The host does not wait for them, and launches that are held back stay together and are timed as one.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use super::driver::{DriverResult, Marker, Timing};
use super::queue::Work;
use super::{GpuQueue, lock};
use crate::profile::{self, Activity, Entry, Kind, Span};

/// Intervals are read once this many are waiting, if they have ended. With the most, the host waits for the oldest.
const READ_AFTER: usize = 32;
const MAX_WAITING: usize = 4096;

/// A group is named after this many of its kernels.
const MAX_LABELS: usize = 4;

/// The queues that were opened while profiling.
static QUEUES: Mutex<Vec<Weak<GpuQueue>>> = Mutex::new(Vec::new());

#[derive(Default)]
pub struct Stopwatch {
    waiting: VecDeque<(Entry, [Marker; 2])>,
    /// The latest marker that has been read, on the host's clock. CUDA's times are `f32`, so only short ones are exact.
    origin: Option<(Marker, Instant)>,
    /// The different labels of the launches that are held.
    held: Vec<Box<str>>,
}

impl Stopwatch {
    #[cold]
    pub fn note_held(&mut self, label: &str) {
        if self.held.len() <= MAX_LABELS && !self.held.iter().any(|known| **known == *label) {
            self.held.push(if self.held.len() < MAX_LABELS { label } else { "..." }.into());
        }
    }
}

/// Waits for all the work so far, and reads its times. A kernel's failure stays in its queue for the program to find.
pub fn settle_every_queue() {
    let queues: Vec<_> = lock(&QUEUES).iter().filter_map(Weak::upgrade).collect();
    for queue in queues {
        let work = &mut lock(&queue.state).work;
        queue.flush(work);
        queue.settle();
        queue.read_times(&mut work.stopwatch, 0);
    }
}

impl GpuQueue {
    pub fn show_to_profiler(self: &Arc<Self>) {
        if profile::is_on() {
            let mut queues = lock(&QUEUES);
            queues.retain(|queue| queue.strong_count() > 0);
            queues.push(Arc::downgrade(self));
        }
    }

    /// Starts an interval for the thread's current span.
    #[inline]
    pub(super) fn start_timing(&self, stopwatch: &mut Stopwatch) -> Option<(Entry, Marker)> {
        profile::current_entry().and_then(|entry| self.start_interval(stopwatch, entry))
    }

    #[inline]
    pub(super) fn stop_timing(&self, stopwatch: &mut Stopwatch, started: Option<(Entry, Marker)>) {
        if let Some((entry, start)) = started {
            self.stop_interval(stopwatch, entry, start);
        }
    }

    /// `submit` gives the stream the launches that were held.
    #[inline]
    pub(super) fn timing_group<T>(&self, work: &mut Work, kind: Kind, submit: impl FnOnce(&mut Work) -> T) -> T {
        let span = if profile::is_on() { self.group_span(&mut work.stopwatch, kind) } else { None };
        let started = span.as_ref().and_then(|_| self.start_timing(&mut work.stopwatch));
        let outcome = submit(work);
        self.stop_timing(&mut work.stopwatch, started);
        outcome
    }

    #[cold]
    fn group_span(&self, stopwatch: &mut Stopwatch, kind: Kind) -> Option<Span> {
        let label = std::mem::take(&mut stopwatch.held).join(" + ");
        Span::begin(|| Activity::new(kind, &label, self.site()))
    }

    fn timed_marker(&self) -> DriverResult<Marker> {
        // SAFETY: the stream is live.
        unsafe { self.gpu.driver.mark(self.stream, Timing::Timed) }
    }

    #[cold]
    fn start_interval(&self, stopwatch: &mut Stopwatch, entry: Entry) -> Option<(Entry, Marker)> {
        let driver = &*self.gpu.driver;
        let mut start = || {
            if stopwatch.origin.is_none() {
                let marker = self.timed_marker()?;
                // SAFETY: the marker was just made.
                unsafe { driver.wait_until(marker).inspect_err(|_| driver.release(marker)) }?;
                stopwatch.origin = Some((marker, Instant::now()));
            }
            self.timed_marker()
        };
        start().inspect_err(|_| profile::note_device_time(entry, self.identity, None)).ok().map(|start| (entry, start))
    }

    #[cold]
    fn stop_interval(&self, stopwatch: &mut Stopwatch, entry: Entry, start: Marker) {
        let Ok(end) = self.timed_marker() else {
            // SAFETY: nothing else has the marker.
            unsafe { self.gpu.driver.release(start) };
            return profile::note_device_time(entry, self.identity, None);
        };
        stopwatch.waiting.push_back((entry, [start, end]));
        if stopwatch.waiting.len() >= READ_AFTER {
            self.read_times(stopwatch, MAX_WAITING);
        }
    }

    /// Reads the intervals that have ended, and waits for more until no more than `most` are left.
    fn read_times(&self, Stopwatch { waiting, origin, .. }: &mut Stopwatch, most: usize) {
        let driver = &*self.gpu.driver;
        while let Some((&(entry, [start, end]), origin)) = waiting.front().zip(origin.as_mut()) {
            // SAFETY: the markers are timed and the stopwatch's own, and the others have passed once `end` has.
            let interval = unsafe {
                if waiting.len() <= most && driver.has_passed(end) == Ok(false) {
                    return;
                }
                let read = || -> DriverResult<(Instant, Duration)> {
                    driver.wait_until(end)?;
                    Ok((origin.1 + driver.time_between(origin.0, start)?, driver.time_between(start, end)?))
                };
                let interval = read().ok();
                let spent = interval.map_or(end, |(began, time)| std::mem::replace(origin, (end, began + time)).0);
                [start, spent].into_iter().for_each(|marker| driver.release(marker));
                interval
            };
            waiting.pop_front();
            profile::note_device_time(entry, self.identity, interval);
        }
    }

    pub(super) fn retire(&self, stopwatch: &mut Stopwatch) {
        self.read_times(stopwatch, 0);
        // SAFETY: the marker is the stopwatch's own.
        stopwatch.origin.take().into_iter().for_each(|(marker, _)| unsafe { self.gpu.driver.release(marker) });
    }
}
