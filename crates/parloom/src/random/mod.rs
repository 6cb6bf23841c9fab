//! Random numbers that need no pool or lock, and are the same on every device.
//!
//! Each iteration makes a [`Random`] of its own from a seed and its index. The fills do that for a whole array.

mod fill;
mod generator;
mod normal;
mod philox;

pub use fill::{fill_normal, fill_range, fill_uniform};
pub use generator::Random;
