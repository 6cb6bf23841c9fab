//! The wording of kernel errors, which is the same on every backend.

use parloom_compiler::refusal::{Doubt, Location, Refusal};

use super::Arguments;
use crate::error::{Error, ErrorKind};

#[derive(Clone, Copy)]
pub enum Indexed<'a> {
    Array(&'a str),
    Scratch,
    Local,
}

impl std::fmt::Display for Indexed<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Array(label) => write!(f, "array `{label}`"),
            Self::Scratch => f.write_str("team scratch"),
            Self::Local => f.write_str("a local array"),
        }
    }
}

#[track_caller]
pub fn caller() -> Location {
    let caller = std::panic::Location::caller();
    Location { file: caller.file(), line: caller.line() }
}

impl Indexed<'_> {
    /// As [`out_of_bounds`], along an axis whose indices begin at `start`.
    pub fn outside(self, axis: usize, index: i128, start: isize, extent: usize, at: Location) -> Error {
        let indices = start..start.wrapping_add_unsigned(extent);
        self.lacks(axis, index, format_args!("indices are {indices:?}"), at)
    }

    fn lacks(self, axis: usize, index: i128, limits: std::fmt::Arguments<'_>, at: Location) -> Error {
        let message = format!(
            "index {index} is out of bounds for axis {axis} of {self}, whose {limits}, at {at}; \
             guard the access or narrow the range"
        );
        Error::new(ErrorKind::OutOfBounds, message)
    }
}

pub fn out_of_bounds(array: Indexed<'_>, axis: usize, index: i128, extent: u64, at: Location) -> Error {
    array.lacks(axis, index, format_args!("extent is {extent}"), at)
}

pub fn panicked(message: &str, at: Option<Location>) -> Error {
    let at = at.map_or(String::new(), |at| format!(" at {at}"));
    Error::new(ErrorKind::KernelPanic, format!("{message}{at}; check the operands first"))
}

/// A kernel's own `panic!` or `assert!`.
pub fn raised(message: &dyn std::fmt::Display, at: Location) -> Error {
    Error::new(ErrorKind::KernelPanic, format!("panicked at {at}: {message}"))
}

pub(super) fn refused(refusal: &Refusal, arguments: &Arguments<'_>) -> Error {
    match *refusal {
        Refusal::Rule { location, reason } => Error::new(ErrorKind::InvalidKernel, format!("at {location}, {reason}")),
        Refusal::Race { argument, write, other, doubt } => {
            let array =
                argument.map_or(Indexed::Scratch, |view| Indexed::Array(arguments.views[view].allocation.label()));
            let other = if other == write { String::new() } else { format!(" at {other}") };
            let message = format!(
                "one iteration may write an element of {array} at {write} that another also uses{other}{}",
                way_out(array, doubt)
            );
            Error::new(ErrorKind::Race, message)
        }
    }
}

fn way_out(array: Indexed<'_>, doubt: Doubt) -> &'static str {
    match (array, doubt) {
        (Indexed::Array(_), Doubt::Overlap) => {
            "; write to a second array, give each iteration its own elements (a stepped range or a `Checkerboard` \
             keeps neighbours apart), or use `atomic()`. If they never meet, the unsafe `assume_disjoint()` says so"
        }
        (Indexed::Array(_), Doubt::OpaqueIndex) => {
            ", because an index is loaded, reassigned or may wrap; compute it from the counters of `for` loops in a \
             type that holds it, load it from `UniqueIndices`, keep it within a row of `Offsets`, or use `atomic()`. \
             If they never meet, the unsafe `assume_disjoint()` says so"
        }
        (_, Doubt::Overlap) => {
            "; write to a second scratch view, or keep neighbours apart with one `for_each` for each colour, as \
             `if (i + j) % 2 == parity` does"
        }
        (_, Doubt::OpaqueIndex) => {
            ", because an index is loaded, reassigned or may wrap; compute it from the counters of `for` loops in a \
             type that holds it, load it from `UniqueIndices`, keep it within a row of `Offsets`, or move the loop \
             into `single`"
        }
    }
}
