//! Safe irregular writes: arrays of indices that are validated once and then never change.

mod offsets;
#[doc(hidden)]
pub mod races;
mod unique;
mod validated;

pub use offsets::{Offsets, OffsetsView};
pub use unique::{UniqueIndices, UniqueIndicesView};
