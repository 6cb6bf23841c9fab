//! The types that no bytes are invalid for.

use super::Zeroable;

/// A portable type that is valid whatever its bytes, as [`Array::unfilled`](crate::Array::unfilled) needs.
///
/// The numbers are, and so are arrays and tuples of such types. `#[derive(Portable)]` implements it for a struct whose
/// fields all are. A `bool` or an enum is not.
///
/// # Safety
/// Any initialised bytes must be a value of the type. It may have padding.
#[diagnostic::on_unimplemented(
    message = "not all bytes are a value of `{Self}`",
    note = "a `bool` or an enum has invalid ones; make the array with `Array::zeros` or `Array::from_slice`"
)]
pub unsafe trait AnyBytes: Zeroable {}

// SAFETY: every item is valid whatever its bytes.
unsafe impl<T: AnyBytes, const N: usize> AnyBytes for [T; N] {}

// SAFETY: it is two such values.
#[cfg(feature = "num-complex")]
#[diagnostic::do_not_recommend]
unsafe impl<T: AnyBytes> AnyBytes for num_complex::Complex<T> {}

// SAFETY: it is a transparent `u16`.
#[cfg(feature = "half")]
#[diagnostic::do_not_recommend]
unsafe impl AnyBytes for half::f16 {}

// SAFETY: it is a transparent `u16`.
#[cfg(feature = "half")]
#[diagnostic::do_not_recommend]
unsafe impl AnyBytes for half::bf16 {}
