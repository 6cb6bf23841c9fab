//! The standard algorithms, on views of one axis.
//!
//! Each runs in the queue of its first array. Those that take a closure are macros, because the closure is part of a
//! kernel: it is written in place, and captures what a kernel can. They take an array or a view.

#[doc(hidden)]
pub mod expansion;
mod macros;
mod runs;
mod search;
mod whole;

#[doc(inline)]
pub use macros::{all_of, any_of, copy_if, count_if, find_if, histogram, partition};
pub use runs::{reduce_by_key, unique};
pub use search::{binary_search, lower_bound, partition_point, upper_bound};
pub use whole::{is_sorted, max_element, min_element, reverse};
