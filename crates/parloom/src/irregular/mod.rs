//! Safe irregular writes.

/// What the macros' expansions refer to.
pub mod private {}
