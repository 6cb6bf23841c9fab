//! Small loops that each test one feature.

use super::Entry;

pub const KERNELS: &[Entry] = &[];
