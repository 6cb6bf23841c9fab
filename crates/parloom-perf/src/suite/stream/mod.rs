//! The STREAM loops, which measure memory bandwidth.

mod dot;
mod triad;

use super::Entry;

pub const KERNELS: &[Entry] = &[Entry::of::<dot::Dot>(), Entry::of::<triad::Triad>()];
