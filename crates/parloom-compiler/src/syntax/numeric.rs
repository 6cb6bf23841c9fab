//! The methods of primitive numbers that the compiler implements.

use crate::ir::{Binary, Math};
use crate::scalar::Scalar;

/// A method of a primitive number.
#[derive(Clone, Copy, Debug)]
pub enum Numeric {
    Math(Math),
    /// The operation itself, which wraps and never fails.
    Binary(Binary),
    WrappingNeg,
    Abs,
    Clamp,
    RemEuclid,
    Recip,
    IsNan,
    IsFinite,
    Cast(Scalar),
    Bitcast(Scalar),
}
