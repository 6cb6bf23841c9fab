//! Containers in a device's memory, which all the iterations of a kernel can add to at once.
//!
//! No operation waits for another iteration, so they run on devices that promise no progress between lanes.
//!
//! A kernel cannot allocate, so a [`List`] or a [`Map`] has a capacity. The kernels that add to one are launched from
//! a closure, and take effect together or not at all. If they need more room, the error is
//! [`Full`](crate::ErrorKind::Full): set the capacity that it names, and call again.

mod attempt;
mod bitset;
mod graph;
mod list;
mod map;

pub use bitset::{AtomicBitset, Bitset, BitsetView};
pub use graph::Graph;
pub use list::{List, Pusher};
pub use map::{Accumulator, Inserter, Map, MapView, Set};

use crate::error::{Error, ErrorKind};

fn full(container: &str, label: &str, capacity: usize, needed: usize) -> Error {
    let message = format!(
        "{container} `{label}`: a capacity of {capacity} is too small, so it is as it was; \
         call `set_capacity({needed})`, and try again"
    );
    Error::new(ErrorKind::Full { needed }, message)
}
