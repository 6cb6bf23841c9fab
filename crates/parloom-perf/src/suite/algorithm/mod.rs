//! Scans, sorts, sums, copies and atomics.

use super::Entry;

pub const KERNELS: &[Entry] = &[];
