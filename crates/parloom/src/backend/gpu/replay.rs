//! A recording: calls are held back in stretches, and each stretch goes to the driver as one graph.
//!
//! The program runs again at every replay, so a graph is only a cache. It is made equal to the calls before it is used.

use super::GpuQueue;
use super::calls::Calls;
use super::driver::{Address, DriverResult, Graph, Graphs};

/// The GPU starts on a short stretch while the host prepares a longer one.
const FIRST_STRETCH: usize = 64;
const LONGEST_STRETCH: usize = 512;

/// Later stretches of one run are launched call by call.
const MAX_STRETCHES: usize = 256;

/// The graphs kept for one stretch, so that buffers can take turns without patching.
const MAX_GRAPHS: usize = 4;

/// HIP keeps the arguments that a patch replaces until the graph goes, so a graph is rebuilt after this many patches.
const MAX_PATCHES: usize = 1 << 18;

/// A graph repeats its epochs at every replay. They come from here upwards, and the slots are zeroed before it.
pub const FIRST_RECORDED_EPOCH: u32 = 1 << 31;

struct Kept {
    graph: Graph,
    calls: Calls,
    arrays: u64,
    patches: usize,
}

#[derive(Default)]
struct Stretch {
    /// The most recently used is last.
    graphs: Vec<Kept>,
    /// How many runs in a row have found no graph of their kernels.
    misses: u32,
}

/// What a recording keeps between runs, and the calls that it is holding during one.
#[derive(Default)]
pub struct Tape {
    stretches: Vec<Stretch>,
    position: usize,
    /// How many stretches in a row have ended only because they were long.
    full_stretches: u32,
    pub(super) held: Calls,
    /// A hash of the addresses in the held calls. It only chooses among graphs.
    arrays: u64,
    epochs: u32,
    slot_bytes: u64,
}

impl Tape {
    pub(super) fn rewind(&mut self) {
        (self.position, self.full_stretches) = (0, 0);
    }

    #[inline]
    pub(super) fn note_address(&mut self, address: u64) {
        self.arrays = (self.arrays.rotate_left(23) ^ address).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    /// For a call that publishes in that many bytes of the slots.
    pub(super) fn next_epoch(&mut self, slot_bytes: u64) -> u32 {
        self.slot_bytes = self.slot_bytes.max(slot_bytes);
        self.epochs += 1;
        FIRST_RECORDED_EPOCH + self.epochs
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.held.len() >= (FIRST_STRETCH << self.full_stretches).min(LONGEST_STRETCH)
    }

    /// Gives the held calls to the queue's stream, and starts the next stretch.
    ///
    /// # Safety
    /// The calls are valid on `queue`, which the tape belongs to, and their slots are at `slots`.
    pub(super) unsafe fn play(&mut self, queue: &GpuQueue, slots: Address) -> DriverResult {
        self.full_stretches = if self.is_full() { (self.full_stretches + 1).min(8) } else { 0 };
        let graphs = queue.gpu.driver.graphs().filter(|_| self.held.len() > 1 && self.position < MAX_STRETCHES);
        // SAFETY: the caller's promise.
        let outcome = unsafe {
            let bytes = self.slot_bytes as usize;
            let zeroed = if bytes > 0 { queue.gpu.driver.zero(queue.stream, slots, bytes) } else { Ok(()) };
            match zeroed.and_then(|()| graphs.map_or(Ok(false), |graphs| self.play_graph(queue, graphs))) {
                Ok(false) => self.held.iter().try_for_each(|call| queue.start(call)),
                played => played.map(drop),
            }
        };
        self.held.clear();
        (self.arrays, self.epochs, self.slot_bytes) = (0, 0, 0);
        outcome
    }

    /// Gives false, and launches nothing, if a graph is not worth building.
    unsafe fn play_graph(&mut self, queue: &GpuQueue, driver: &dyn Graphs) -> DriverResult<bool> {
        if self.position == self.stretches.len() {
            self.stretches.push(Stretch::default());
        }
        let (Stretch { graphs, misses }, held) = (&mut self.stretches[self.position], &self.held);
        self.position += 1;
        let is_full = graphs.len() == MAX_GRAPHS;
        let same_arrays =
            graphs.iter().rposition(|kept| kept.arrays == self.arrays && kept.calls.has_functions_of(held));
        let found = same_arrays.or_else(|| graphs.iter().position(|kept| is_full && kept.calls.has_functions_of(held)));
        *misses = if found.is_some() || !is_full { 0 } else { misses.saturating_add(1) };
        // Building costs more than it saves if the kernels change at every run, so it is tried less and less often.
        if *misses > 0 && !misses.is_power_of_two() {
            return Ok(false);
        }
        let taken = found.or(is_full.then_some(0)).map(|at| graphs.remove(at));
        // SAFETY: the caller's promise. A graph whose patching fails is discarded, so none differs from its calls.
        unsafe {
            let kept = match taken {
                Some(mut kept) if found.is_some() && kept.patches < MAX_PATCHES => match kept.patch(driver, held) {
                    Ok(()) => Kept { arrays: self.arrays, ..kept },
                    Err(error) => {
                        discard(queue, driver, [kept]);
                        return Err(error);
                    }
                },
                stale => {
                    discard(queue, driver, stale);
                    queue.counters.graphs.add(1);
                    Kept {
                        graph: driver.build(&mut held.iter())?,
                        calls: held.clone(),
                        arrays: self.arrays,
                        patches: 0,
                    }
                }
            };
            queue.counters.submissions.add(1);
            let outcome = driver.replay(queue.stream, &kept.graph);
            graphs.push(kept);
            outcome.map(|()| true)
        }
    }

    /// # Safety
    /// The tape belongs to `queue`.
    pub unsafe fn erase(&mut self, queue: &GpuQueue) {
        if let Some(driver) = queue.gpu.driver.graphs() {
            // SAFETY: the caller's promise.
            unsafe { discard(queue, driver, self.stretches.drain(..).flat_map(|stretch| stretch.graphs)) };
        }
    }
}

impl Kept {
    /// `calls` are valid, and have the graph's functions.
    unsafe fn patch(&mut self, driver: &dyn Graphs, calls: &Calls) -> DriverResult {
        let before = self.patches;
        for (node, (old, new)) in self.calls.iter().zip(calls.iter()).enumerate() {
            if old != new {
                // SAFETY: the caller's promise.
                unsafe { driver.patch(&self.graph, node, new) }?;
                self.patches += 1;
            }
        }
        if self.patches > before {
            self.calls.copy_from(calls);
        }
        Ok(())
    }
}

/// Waits for the queue first, since HIP does not promise to keep a running graph alive. Only `queue` has run them.
unsafe fn discard(queue: &GpuQueue, driver: &dyn Graphs, graphs: impl IntoIterator<Item = Kept>) {
    for (number, kept) in graphs.into_iter().enumerate() {
        if number == 0 {
            queue.counters.waits.add(1);
            queue.settle();
        }
        // SAFETY: the graph is this driver's, and is not running.
        unsafe { driver.destroy(kept.graph) };
    }
}
