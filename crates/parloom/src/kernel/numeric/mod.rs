//! The twins of numbers' methods.

mod conversion;
mod float;
mod integer;
mod number;
mod twins;

pub use conversion::Casts;
pub use float::{FloatMethods, TotalOrder};
pub use number::{NumberMethods, SignedMethods};
use parloom_compiler::syntax::{Builtin, Callee, Numeric};

/// What a kernel's host code has in scope.
pub mod traits {
    pub use super::conversion::{Casts as _, Conversions as _};
    pub use super::float::{FloatBitMethods as _, FloatMethods as _, TotalOrder as _};
    pub use super::integer::{IntegerMethods as _, SignedIntegerMethods as _, UnsignedIntegerMethods as _};
    pub use super::number::{ByteMethods as _, NumberMethods as _, SignedMethods as _};
}

pub(crate) fn callee(method: Numeric) -> Callee {
    Callee::Builtin(Builtin::Numeric(method))
}
