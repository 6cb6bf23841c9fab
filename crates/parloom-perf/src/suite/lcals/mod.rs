//! The Livermore loops.

use super::Entry;

pub const KERNELS: &[Entry] = &[];
