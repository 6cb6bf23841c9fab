//! Regions and a timer, for seeing where a program's time goes.
//!
//! The environment turns profiling on, with no rebuild. It is read once, when the first device or region is opened.
//!
//! | variable | effect |
//! |---|---|
//! | `PARLOOM_PROFILE` | `summary` (or `1`) prints tables and hints on standard error at exit. `nvtx` and `roctx` give ranges to the vendors' profilers. Commas join them. |
//! | `PARLOOM_TRACE` | A file that receives a trace for Perfetto or Chrome. `%p` stands for the process's number. |
//! | `KOKKOS_TOOLS_LIBS`, `KOKKOS_TOOLS_ARGS` | A Kokkos Tools connector to load, and its arguments. |

mod hints;
mod kokkos;
mod ledger;
mod profiler;
mod region;
mod span;
mod summary;
mod table;
mod text;
mod timer;
mod trace;

pub(crate) use ledger::Entry;
pub(crate) use profiler::{finish_at_exit, is_on, start};
pub use region::Region;
pub(crate) use span::{Activity, Extent, Kind, Site, Span, Tracked, current_entry, note_device_time};
pub use timer::Timer;

/// Waits for every queue, closes any open regions, writes the profile's reports and finalises a Kokkos tool.
///
/// This happens by itself when the process exits. Call it to leave later work out, or before `MPI_Finalize` for a tool
/// that uses MPI. Nothing is profiled afterwards, and further calls do nothing.
pub fn finish() {
    profiler::finish();
}
