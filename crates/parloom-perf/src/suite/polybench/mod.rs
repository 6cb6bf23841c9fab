//! Linear algebra and stencils from PolyBench.

use super::Entry;

pub const KERNELS: &[Entry] = &[];
