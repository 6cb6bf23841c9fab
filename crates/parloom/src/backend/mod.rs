//! Where kernels run. Nothing outside this folder asks which backend it has.

mod allocation;
mod arguments;
mod counters;
mod cuda;
mod cuda_like;
mod event;
mod explain;
mod failure;
mod gpu;
mod hip;
mod host;
mod opencl;
mod output;
#[allow(dead_code, reason = "arrays are the only users")]
mod pinned;
mod program;
mod queue;
mod rank;
mod select;

pub use allocation::{ALIGN, Allocation};
pub use arguments::{Arguments, Atomic, Words};
pub use counters::Counts;
pub use event::QueueEvent;
pub use failure::{Indexed, caller, out_of_bounds, panicked, raised};
pub use host::{Chain, Context, HostLaunch, Link, PrivateCopies, Share};
pub use output::print;
pub use program::Programs;
pub use queue::{Prepared, Queue};
#[allow(unused_imports, reason = "arrays are the only users")]
pub use {gpu::Access, pinned::PinnedMemory};
