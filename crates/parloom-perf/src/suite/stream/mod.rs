//! The STREAM loops, which measure memory bandwidth.

mod add;
mod copy;
mod dot;
mod mul;
mod triad;

use super::Entry;

pub const KERNELS: &[Entry] = &[
    Entry::of::<add::Add>(),
    Entry::of::<copy::CopyLoop>(),
    Entry::of::<dot::Dot>(),
    Entry::of::<mul::Mul>(),
    Entry::of::<triad::Triad>(),
];
