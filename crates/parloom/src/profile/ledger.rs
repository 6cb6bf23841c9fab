//! The totals of a run, and each thread's open regions.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::span::{Activity, Kind};
use super::table::Table;
use super::trace::{Slice, Trace, Track};

/// The kernel timer of Kokkos Tools has room for 512.
const MAX_DEPTH: usize = 256;

/// The totals that one activity counts towards.
#[derive(Clone, Copy)]
pub struct Entry {
    activity: usize,
    region: Option<usize>,
    bytes: u64,
}

#[derive(Default)]
pub struct ActivityTotals {
    pub calls: u64,
    /// The calls in `device`. A launch that reaches a GPU in a group is timed with the group.
    pub timed: u64,
    pub device: Duration,
    pub host: Duration,
    pub bytes: u64,
    pub is_asynchronous: bool,
}

/// Each includes the regions inside it.
#[derive(Default)]
pub struct RegionTotals {
    pub calls: u64,
    pub wall: Duration,
    pub device: Duration,
    pub launches: u64,
    pub copied: u64,
    pub peak: u64,
}

#[derive(Default)]
pub struct MemoryTotals {
    pub allocations: u64,
    pub live: u64,
    pub peak: u64,
}

#[derive(Default)]
pub struct ArrayTotals {
    pub allocations: u64,
    pub bytes: u64,
    /// The allocations that took the place of a freed one.
    pub repeats: u64,
    freed: u64,
}

struct Open {
    region: usize,
    serial: u64,
    began: Instant,
}

pub struct Ledger {
    pub began: Instant,
    /// Devices and their pinned memories, by name.
    pub places: Table<(), MemoryTotals>,
    /// By kind and place.
    pub activities: Table<(Kind, usize), ActivityTotals>,
    /// By parent.
    pub regions: Table<Option<usize>, RegionTotals>,
    /// By place, and the region that made them.
    pub arrays: Table<(usize, Option<usize>), ArrayTotals>,
    /// The activities for which a driver gave no time.
    pub untimed: u64,
    open: HashMap<u64, Vec<Open>>,
    serials: u64,
    trace: Option<Trace>,
}

impl Ledger {
    pub fn new(trace: Option<Trace>) -> Self {
        let (places, activities, regions, arrays, open) = Default::default();
        Self { began: Instant::now(), places, activities, regions, arrays, untimed: 0, open, serials: 0, trace }
    }

    fn innermost(&self, thread: u64) -> Option<usize> {
        Some(self.open.get(&thread)?.last()?.region)
    }

    /// Changes `region` and those around it.
    fn update(&mut self, mut region: Option<usize>, change: impl Fn(&mut RegionTotals)) {
        while let Some(row) = region.map(|number| &mut self.regions[number]) {
            change(&mut row.totals);
            region = row.group;
        }
    }

    fn note_peak(&mut self, region: Option<usize>) {
        let live = self.places.rows.iter().map(|place| place.totals.live).sum();
        self.update(region, |totals| totals.peak = totals.peak.max(live));
    }

    /// Gives a serial number that is above all earlier ones, unless the region is too deep.
    pub fn enter(&mut self, thread: u64, label: &str) -> Option<u64> {
        let stack = Some(self.open.entry(thread).or_default()).filter(|stack| stack.len() < MAX_DEPTH)?;
        let region = self.regions.find(stack.last().map(|outer| outer.region), label);
        self.serials += 1;
        stack.push(Open { region, serial: self.serials, began: Instant::now() });
        self.regions[region].totals.calls += 1;
        self.note_peak(Some(region));
        Some(self.serials)
    }

    /// Closes the region and those inside it, unless it has been closed, and gives how many that was.
    pub fn leave(&mut self, thread: u64, serial: u64) -> usize {
        let Some(mut stack) = self.open.remove(&thread) else { return 0 };
        let closed = stack.split_off(stack.iter().position(|open| open.serial == serial).unwrap_or(stack.len()));
        if !stack.is_empty() {
            self.open.insert(thread, stack);
        }
        self.account_for(thread, &closed);
        closed.len()
    }

    fn account_for(&mut self, thread: u64, closed: &[Open]) {
        let now = Instant::now();
        for &Open { region, began, .. } in closed {
            let (row, time) = (&mut self.regions[region], now - began);
            row.totals.wall += time;
            if let Some(trace) = &mut self.trace {
                let slice = Slice { label: &row.label, kind: "region", start: began - self.began, time, on: None };
                trace.slice(Track::Thread(thread), &slice);
            }
        }
    }

    pub fn count(&mut self, thread: u64, &Activity { kind, label, site, bytes, .. }: &Activity<'_>) -> Entry {
        let (place, region) = (self.places.find((), site.device), self.innermost(thread));
        let activity = self.activities.find((kind, place), label);
        let totals = &mut self.activities[activity].totals;
        totals.calls += 1;
        totals.bytes += bytes;
        totals.is_asynchronous = site.is_asynchronous;
        self.update(region, |totals| {
            totals.launches += u64::from(kind.is_kernel());
            totals.copied += if kind.is_copy() { bytes } else { 0 };
        });
        Entry { activity, region, bytes }
    }

    pub fn add_host_time(&mut self, entry: Entry, thread: u64, began: Instant, time: Duration, is_device_time: bool) {
        self.activities[entry.activity].totals.host += time;
        if is_device_time {
            self.add_device_time(entry, time);
        }
        self.draw(entry, Track::Thread(thread), began, time);
    }

    pub fn add_queue_time(&mut self, entry: Entry, queue: u64, interval: Option<(Instant, Duration)>) {
        let Some((began, time)) = interval else { return self.untimed += 1 };
        self.add_device_time(entry, time);
        self.draw(entry, Track::Queue(queue), began, time);
    }

    fn add_device_time(&mut self, entry: Entry, time: Duration) {
        let totals = &mut self.activities[entry.activity].totals;
        totals.timed += 1;
        totals.device += time;
        self.update(entry.region, |totals| totals.device += time);
    }

    fn draw(&mut self, entry: Entry, track: Track, began: Instant, time: Duration) {
        if let Some(trace) = &mut self.trace {
            let row = &self.activities[entry.activity];
            let (kind, on) = (row.group.0.name(), Some((&*self.places[row.group.1].label, entry.bytes)));
            trace.slice(track, &Slice { label: &row.label, kind, start: began - self.began, time, on });
        }
    }

    /// Gives the number to [`free`](Self::free) it by.
    pub fn allocate(&mut self, thread: u64, memory: &str, label: &str, bytes: u64) -> usize {
        let (place, region) = (self.places.find((), memory), self.innermost(thread));
        let array = self.arrays.find((place, region), label);
        let totals = &mut self.arrays[array].totals;
        totals.allocations += 1;
        totals.bytes += bytes;
        totals.repeats += u64::from(totals.freed > totals.repeats);
        self.places[place].totals.allocations += 1;
        self.set_live(place, self.places[place].totals.live + bytes);
        let open: Vec<_> = self.open.values().map(|stack| stack.last().map(|open| open.region)).collect();
        open.into_iter().for_each(|region| self.note_peak(region));
        array
    }

    pub fn free(&mut self, array: usize, bytes: u64) {
        self.arrays[array].totals.freed += 1;
        let (place, _) = self.arrays[array].group;
        self.set_live(place, self.places[place].totals.live - bytes);
    }

    fn set_live(&mut self, place: usize, live: u64) {
        let place = &mut self.places[place];
        (place.totals.live, place.totals.peak) = (live, place.totals.peak.max(live));
        if let Some(trace) = &mut self.trace {
            trace.memory(&place.label, self.began.elapsed(), live);
        }
    }

    /// Ends the open regions and the trace.
    pub fn close(&mut self) {
        for (thread, stack) in std::mem::take(&mut self.open) {
            self.account_for(thread, &stack);
        }
        self.trace.take().into_iter().for_each(Trace::close);
    }
}
