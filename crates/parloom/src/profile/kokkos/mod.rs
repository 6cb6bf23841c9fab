//! Drives a Kokkos Tools connector.
//!
//! Connectors keep one current kernel and one stack of regions, without locks. So threads take turns, and a turn lasts
//! from a kernel's beginning to its end.

mod interface;

use std::cell::Cell;
use std::ffi::{CStr, OsString, c_char, c_int};
use std::ptr::{null_mut, without_provenance};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use interface::Callbacks;
use interface::{Actions, Data, End, Settings, SpaceHandle, VERSION};

use super::profiler::thread_number;
use super::span::{Activity, Extent, Kind};
use super::text::c_name;
use crate::backend::settle_every_queue;

thread_local! {
    static HAS_TURN: Cell<bool> = const { Cell::new(false) };
}

pub struct Tool {
    callbacks: Callbacks,
    /// It reads the host's clock, so the devices have to be idle when it is called.
    wants_fences: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The serial numbers of the regions that the tool has open. They are all `owner`'s.
    regions: Vec<u64>,
    owner: u64,
    is_finalised: bool,
}

struct Turn(MutexGuard<'static, State>);

impl Drop for Turn {
    fn drop(&mut self) {
        HAS_TURN.set(false);
    }
}

/// An activity that the tool has been told of. Dropping it tells the tool of its end.
pub struct Call {
    tool: &'static Tool,
    ending: Ending,
    _turn: Turn,
}

enum Ending {
    Kernel(Option<End>, u64),
    Copy,
}

extern "C" fn fence(_device: u32) {
    settle_every_queue();
}

/// As in Kokkos, the setting is the whole of `argv`, and without one that is the program's name. They are never freed.
fn argument_vector(setting: Option<OsString>) -> Vec<*mut c_char> {
    let words: Vec<Vec<u8>> = match &setting {
        Some(words) => words.as_encoded_bytes().split(|byte| b" \t".contains(byte)).map(Vec::from).collect(),
        None => std::env::args_os().take(1).map(OsString::into_encoded_bytes).collect(),
    };
    let words = words.into_iter().filter(|word| !word.is_empty());
    words.map(|word| [word, vec![0]].concat().leak().as_mut_ptr().cast()).chain([null_mut()]).collect()
}

impl Tool {
    pub fn start(callbacks: Callbacks, arguments: Option<OsString>) -> Self {
        let arguments = argument_vector(arguments).leak();
        let mut settings = Settings { requires_global_fencing: 1, reserved: [0; 255] };
        // SAFETY: these are the interface's calls, in Kokkos's order, and no other thread has the tool yet.
        unsafe {
            callbacks.init_library.inspect(|init| init(0, VERSION, 0, null_mut()));
            callbacks.request_tool_settings.inspect(|request| request(1, &mut settings));
            callbacks.provide_tool_programming_interface.inspect(|give| give(1, Actions { fence, reserved: [0; 31] }));
            if let Some(parse) = callbacks.parse_args.filter(|_| arguments.len() > 1) {
                parse(arguments.len() as c_int - 1, arguments.as_mut_ptr());
            }
        }
        Self { callbacks, wants_fences: settings.requires_global_fencing != 0, state: Mutex::default() }
    }

    pub fn is_this_threads_turn() -> bool {
        HAS_TURN.get()
    }

    /// Gives `None` after the tool's end, and within a turn: nothing nests in a kernel or a copy.
    fn turn(&'static self) -> Option<Turn> {
        if HAS_TURN.replace(true) {
            return None;
        }
        Some(Turn(self.state.lock().unwrap_or_else(PoisonError::into_inner))).filter(|turn| !turn.0.is_finalised)
    }

    /// Gives the callback back, after the fence that it may need.
    fn fenced<F>(&self, callback: Option<F>) -> Option<F> {
        if self.wants_fences && callback.is_some() {
            settle_every_queue();
        }
        callback
    }

    pub fn begin(&'static self, activity: &Activity<'_>) -> Option<Call> {
        let callbacks = &self.callbacks;
        let (begin, end) = match activity.kind {
            Kind::For | Kind::Zero => (callbacks.begin_parallel_for, callbacks.end_parallel_for),
            Kind::Reduce => (callbacks.begin_parallel_reduce, callbacks.end_parallel_reduce),
            Kind::Scan => (callbacks.begin_parallel_scan, callbacks.end_parallel_scan),
            Kind::Fence => (callbacks.begin_fence, callbacks.end_fence),
            Kind::Upload | Kind::Download | Kind::Copy => return self.begin_copy(activity.ends?, activity.bytes),
            Kind::Fused | Kind::Recorded | Kind::Compile => return None,
        };
        let (turn, name, mut handle) = (self.turn()?, activity.title(), 0);
        if let Some(begin) = if activity.kind == Kind::Fence { begin } else { self.fenced(begin) } {
            // SAFETY: it is this thread's turn, and the name is a C string.
            unsafe { begin(name.as_ptr(), activity.site.id, &mut handle) };
        }
        Some(Call { tool: self, ending: Ending::Kernel(end, handle), _turn: turn })
    }

    fn begin_copy(&'static self, ends: [Extent<'_>; 2], bytes: u64) -> Option<Call> {
        let turn = self.turn()?;
        if let Some(begin) = self.fenced(self.callbacks.begin_deep_copy) {
            let [to, from] =
                ends.map(|end| (SpaceHandle::new(end.space), c_name(end.label), without_provenance(end.address)));
            // SAFETY: it is this thread's turn, and the names are C strings.
            unsafe { begin(to.0, to.1.as_ptr(), to.2, from.0, from.1.as_ptr(), from.2, bytes) };
        }
        Some(Call { tool: self, ending: Ending::Copy, _turn: turn })
    }

    /// While one thread has regions open, the tool does not hear of the others'.
    pub fn push_region(&'static self, serial: u64, name: &CStr) {
        let is_free = |turn: &Turn| turn.0.regions.is_empty() || turn.0.owner == thread_number();
        let Some(mut turn) = self.turn().filter(is_free) else { return };
        turn.0.owner = thread_number();
        turn.0.regions.push(serial);
        // SAFETY: it is this thread's turn.
        self.fenced(self.callbacks.push_profile_region).inspect(|push| unsafe { push(name.as_ptr()) });
    }

    /// Closes the region and those inside it, if the tool has it open.
    pub fn pop_regions_from(&'static self, serial: u64) {
        let Some(mut turn) = self.turn() else { return };
        if let Some(depth) = turn.0.regions.iter().position(|open| *open == serial) {
            self.pop_regions_to(&mut turn, depth);
        }
    }

    fn pop_regions_to(&self, turn: &mut Turn, depth: usize) {
        for _ in turn.0.regions.drain(depth..) {
            // SAFETY: it is this thread's turn, and the tool has a region open.
            self.fenced(self.callbacks.pop_profile_region).inspect(|pop| unsafe { pop() });
        }
    }

    pub fn allocate(&'static self, extent: Extent<'_>, bytes: u64) {
        self.tell_of(self.callbacks.allocate_data, extent, bytes);
    }

    pub fn deallocate(&'static self, extent: Extent<'_>, bytes: u64) {
        self.tell_of(self.callbacks.deallocate_data, extent, bytes);
    }

    fn tell_of(&'static self, callback: Option<Data>, Extent { space, label, address }: Extent<'_>, bytes: u64) {
        if let Some((callback, _turn)) = callback.zip(self.turn()) {
            // SAFETY: it is this thread's turn, and the name is a C string that outlasts the call.
            unsafe { callback(SpaceHandle::new(space), c_name(label).as_ptr(), without_provenance(address), bytes) };
        }
    }

    pub fn finalise(&'static self) {
        let Some(mut turn) = self.turn() else { return };
        // The space-time stack aborts if a region is still open.
        self.pop_regions_to(&mut turn, 0);
        turn.0.is_finalised = true;
        // SAFETY: it is this thread's turn, and there will be no other.
        self.callbacks.finalize_library.inspect(|finalise| unsafe { finalise() });
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        // SAFETY: it is still the turn in which the tool heard of the beginning.
        unsafe {
            match self.ending {
                Ending::Kernel(end, handle) => _ = self.tool.fenced(end).inspect(|end| end(handle)),
                Ending::Copy => _ = self.tool.fenced(self.tool.callbacks.end_deep_copy).inspect(|end| end()),
            }
        }
    }
}
