//! Why a kernel may not run.

use std::fmt;

/// A line of the user's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: &'static str,
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Found before anything is written, and alike on every device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The kernel breaks a rule of the language. `reason` names the way out.
    Rule { location: Location, reason: &'static str },
    /// Two iterations may touch one element, and one of them writes it.
    Race {
        /// The array's position among the captured ones, or `None` for team scratch.
        argument: Option<usize>,
        write: Location,
        other: Location,
        doubt: Doubt,
    },
}

/// Why two accesses could not be told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The indices were followed, and may meet.
    Overlap,
    /// An index is loaded or reassigned, or may wrap.
    OpaqueIndex,
}
