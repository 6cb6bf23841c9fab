//! The parts of the standard library that kernels can call, other than numbers' methods.
//!
//! Most are written as portable code, which the host runs too. The rest are builtins, whose twins call Rust's own.

mod array;
pub mod functions;
mod iterator;
mod option;
mod ordering;
mod range;
mod result;

pub use iterator::iterable;
#[cfg(feature = "num-complex")]
pub(crate) use iterator::{Term, Total};

/// What a kernel's host code has in scope.
pub mod traits {
    pub use super::array::{ArrayBuiltins as _, SliceBuiltins as _, SliceMethods as _};
    pub use super::functions::{BoolMethods as _, Duplicate as _, Functions as _};
    pub use super::iterator::{Adaptors as _, Consumers as _, Iterable as _};
    pub use super::option::{NestedOptionMethods as _, OptionMethods as _, OptionalReferenceMethods as _};
    pub use super::ordering::{Comparisons as _, OrderingMethods as _};
    pub use super::range::{InclusiveRangeMethods as _, RangeBuiltins as _, RangeMethods as _};
    pub use super::result::ResultMethods as _;
}
