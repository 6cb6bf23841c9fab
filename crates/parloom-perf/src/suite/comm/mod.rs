//! Packing and unpacking halos.

use super::Entry;

pub const KERNELS: &[Entry] = &[];
