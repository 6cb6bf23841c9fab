//! What the backends tell the profiler.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::kokkos::Call;
use super::ledger::Entry;
use super::profiler::{self, Profiler, is_on, thread_number};
use super::text::c_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    For,
    Reduce,
    Scan,
    /// Launches that reach a GPU together.
    Fused,
    Recorded,
    Zero,
    Upload,
    Download,
    Copy,
    Fence,
    Compile,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::For => "for",
            Self::Reduce => "reduce",
            Self::Scan => "scan",
            Self::Fused => "fused",
            Self::Recorded => "recorded",
            Self::Zero => "zero",
            Self::Upload => "upload",
            Self::Download => "download",
            Self::Copy => "copy",
            Self::Fence => "fence",
            Self::Compile => "compile",
        }
    }

    pub fn is_kernel(self) -> bool {
        matches!(self, Self::For | Self::Reduce | Self::Scan)
    }

    pub fn is_copy(self) -> bool {
        matches!(self, Self::Upload | Self::Download | Self::Copy)
    }

    pub fn occupies_the_device(self) -> bool {
        !matches!(self, Self::Fence | Self::Compile)
    }
}

/// A queue.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub device: &'a str,
    /// Kokkos's identifier for an execution space's instance.
    pub id: u32,
    /// Its work runs after the call, so the time comes later, through [`note_device_time`].
    pub is_asynchronous: bool,
}

/// Where some bytes start.
#[derive(Clone, Copy)]
pub struct Extent<'a> {
    /// Kokkos's name for the memory space.
    pub space: &'static str,
    pub label: &'a str,
    pub address: usize,
}

pub struct Activity<'a> {
    pub kind: Kind,
    pub label: &'a str,
    pub site: Site<'a>,
    pub bytes: u64,
    /// A copy's target and source.
    pub ends: Option<[Extent<'a>; 2]>,
}

impl<'a> Activity<'a> {
    pub fn new(kind: Kind, label: &'a str, site: Site<'a>) -> Self {
        Self { kind, label, site, bytes: 0, ends: None }
    }

    /// The name where there is no other place for the kind.
    pub(super) fn title(&self) -> std::ffi::CString {
        if self.kind.is_kernel() { c_name(self.label) } else { c_name(&format!("{} {}", self.kind.name(), self.label)) }
    }
}

thread_local! {
    static CURRENT: Cell<Option<Entry>> = const { Cell::new(None) };
}

/// The host's part in an activity, which lasts until this is dropped.
///
/// No queue may be locked at either end of one that a Kokkos tool hears of: any but a compile or a group of launches.
pub struct Span {
    profiler: &'static Profiler,
    entry: Entry,
    outer: Option<Entry>,
    began: Instant,
    is_device_time: bool,
    call: Option<Call>,
}

impl Span {
    #[inline]
    pub fn begin<'a>(describe: impl FnOnce() -> Activity<'a>) -> Option<Self> {
        if is_on() { Self::of(&describe()) } else { None }
    }

    #[cold]
    fn of(activity: &Activity<'_>) -> Option<Self> {
        let profiler = profiler::running().filter(|_| activity.bytes > 0 || !activity.kind.is_copy())?;
        let entry = profiler.ledger().count(thread_number(), activity);
        let call = profiler.tool.as_ref().and_then(|tool| tool.begin(activity));
        profiler.ranges.iter().for_each(|ranges| ranges.push(&activity.title()));
        let is_device_time = activity.kind.occupies_the_device() && !activity.site.is_asynchronous;
        Some(Self { profiler, entry, outer: CURRENT.replace(Some(entry)), began: Instant::now(), is_device_time, call })
    }
}

impl Drop for Span {
    #[cold]
    fn drop(&mut self) {
        let time = self.began.elapsed();
        CURRENT.set(self.outer);
        self.profiler.ranges.iter().for_each(|ranges| ranges.pop());
        drop(self.call.take());
        self.profiler.ledger().add_host_time(self.entry, thread_number(), self.began, time, self.is_device_time);
    }
}

/// The entry of this thread's innermost span, if the device's time for it is wanted.
#[inline]
pub fn current_entry() -> Option<Entry> {
    profiler::running().filter(|profiler| profiler.wants_times).and_then(|_| CURRENT.get())
}

/// `interval` is the start and the length, or `None` if the driver could not say. `queue` is unique in the process.
pub fn note_device_time(entry: Entry, queue: u64, interval: Option<(Instant, Duration)>) {
    profiler::started().into_iter().for_each(|profiler| profiler.ledger().add_queue_time(entry, queue, interval));
}

/// An allocation that the profiler knows of, until this is dropped. Drop it before the memory can be used again.
pub struct Tracked {
    array: usize,
    space: &'static str,
    label: Box<str>,
    address: usize,
    bytes: u64,
}

impl Tracked {
    /// `memory` names the memory that it counts towards. Empty arrays are left out, since they may share an address.
    pub fn new(memory: &str, extent: Extent<'_>, bytes: u64) -> Option<Box<Self>> {
        let (profiler, Extent { space, label, address }) = (profiler::running().filter(|_| bytes > 0)?, extent);
        let array = profiler.ledger().allocate(thread_number(), memory, label, bytes);
        profiler.tool.iter().for_each(|tool| tool.allocate(extent, bytes));
        Some(Box::new(Self { array, space, label: label.into(), address, bytes }))
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        let Some(profiler) = profiler::running() else { return };
        let extent = Extent { space: self.space, label: &self.label, address: self.address };
        profiler.tool.iter().for_each(|tool| tool.deallocate(extent, self.bytes));
        profiler.ledger().free(self.array, self.bytes);
    }
}
