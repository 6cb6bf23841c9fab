//! Loops from physics applications.

use super::Entry;

pub const KERNELS: &[Entry] = &[];
