//! Safe irregular writes.

/// What the macros' expansions refer to.
pub mod private {
    /// Stands in until the checks that types decide are here.
    pub struct Checks;
}
