//! Special functions that stable Rust lacks, for kernels and the host.
//!
//! The host computes them with the `libm` crate and a GPU with its vendor's library, so the last bits can differ.
//!
//! ```
//! use parloom::math::erf;
//! use parloom::prelude::*;
//!
//! # fn main() -> parloom::Result<()> {
//! let dev = Device::from_env()?;
//! let mut within = Array::<f64, 1>::zeros(&dev, "within", [4])?;
//! parallel_for!(dev, "sigmas", 0..4, |k| within[k] = erf(k as f64 * std::f64::consts::FRAC_1_SQRT_2))?;
//! assert!((within.get([2])? - 0.9545).abs() < 1e-4);
//! # Ok(())
//! # }
//! ```

use parloom_compiler::ir::Math;
use parloom_compiler::scalar::Scalar;
use parloom_compiler::syntax::{Callee, Numeric};

use crate::backend::Context;
use crate::kernel::{Called, Describe, numeric};
use crate::value::{Number, Real};

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident = $math:ident, $single:ident, $double:ident;)*) => {$(
        $(#[$doc])*
        #[inline]
        #[must_use]
        pub fn $name<T: Real>(x: T) -> T {
            if T::SCALAR == Scalar::F32 { libm::$single(x.cast()).cast() } else { libm::$double(x.cast()).cast() }
        }

        #[doc(hidden)]
        #[allow(non_camel_case_types, reason = "a function's twin is on a struct of the same name")]
        pub struct $name {}

        impl $name {
            #[doc(hidden)]
            #[inline(always)]
            pub fn __portable<T: Real>(x: T, _: Context) -> Called<T, Self> {
                Called::new($name(x))
            }
        }

        impl Describe for $name {
            fn callee() -> Callee {
                numeric::callee(Numeric::Math(Math::$math))
            }
        }
    )*};
}

functions! {
    /// The error function: 2/√π times the integral of exp(−t²) from 0 to `x`.
    erf = Erf, erff, erf;
    /// `1 - erf(x)`, which stays accurate where `erf(x)` is near one.
    erfc = Erfc, erfcf, erfc;
    /// The gamma function, so that `gamma(n + 1)` is the factorial of `n`. It is NaN at the negative integers.
    gamma = Gamma, tgammaf, tgamma;
    /// The natural logarithm of `gamma(x).abs()`, which stays finite long after `gamma` overflows.
    ln_gamma = LnGamma, lgammaf, lgamma;
}
