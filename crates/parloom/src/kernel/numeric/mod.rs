//! The twins of numbers' methods.

#[cfg(feature = "num-complex")]
mod complex;
mod conversion;
mod float;
#[cfg(any(feature = "half", feature = "num-complex"))]
mod foreign;
#[cfg(feature = "half")]
mod half;
mod integer;
mod number;
mod twins;

pub use conversion::Casts;
pub use float::{FloatMethods, TotalOrder};
pub use number::{NumberMethods, SignedMethods};
use parloom_compiler::syntax::{Builtin, Callee, Numeric};

/// What a kernel's host code has in scope.
pub mod traits {
    #[cfg(feature = "num-complex")]
    pub use super::complex::ComplexMethods as _;
    pub use super::conversion::{Casts as _, Conversions as _};
    pub use super::float::{FloatBitMethods as _, FloatMethods as _, TotalOrder as _};
    #[cfg(feature = "half")]
    pub use super::half::{
        bfloat16::{Methods as _, Primitives as _},
        binary16::{Methods as _, Primitives as _},
    };
    pub use super::integer::{IntegerMethods as _, SignedIntegerMethods as _, UnsignedIntegerMethods as _};
    pub use super::number::{ByteMethods as _, NumberMethods as _, SignedMethods as _};
}

pub(crate) fn callee(method: Numeric) -> Callee {
    Callee::Builtin(Builtin::Numeric(method))
}
