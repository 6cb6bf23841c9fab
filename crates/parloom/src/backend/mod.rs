//! Where kernels run. Nothing outside this folder asks which backend it has.

mod allocation;
mod arguments;
mod cuda;
mod cuda_like;
mod explain;
mod failure;
mod gpu;
mod hip;
mod host;
mod opencl;
mod output;
mod program;
mod queue;
mod select;

pub use allocation::{ALIGN, Allocation};
pub use arguments::{Arguments, Atomic, Words};
pub use failure::{Indexed, caller, out_of_bounds, panicked, raised};
pub use host::{Chain, Context, HostLaunch, Link, PrivateCopies, Share};
pub use output::print;
pub use program::Programs;
pub use queue::{Prepared, Queue};
