//! Scans, sorts, sums, copies and atomics.

mod atomic;
mod histogram;
mod memcpy;
mod memset;
mod reduce_sum;
mod scan;
mod sort;

use super::Entry;

/// One element that keeps this value spoils a checksum of zero.
const UNWRITTEN: f64 = -1.234567e89;

pub const KERNELS: &[Entry] = &[
    Entry::of::<scan::Scan>(),
    Entry::of::<sort::Sort<false>>(),
    Entry::of::<sort::Sort<true>>(),
    Entry::of::<reduce_sum::ReduceSum>(),
    Entry::of::<memset::Memset>(),
    Entry::of::<memcpy::Memcpy>(),
    Entry::of::<atomic::Atomic>(),
    Entry::of::<histogram::Histogram>(),
];
