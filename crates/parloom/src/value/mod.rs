//! The types that kernels compute with.

mod any_bytes;
#[doc(hidden)]
pub mod enums;
mod number;
mod real;

use std::mem::offset_of;

pub use any_bytes::AnyBytes;
pub(crate) use number::sealed::{Machine, Primitive};
pub use number::{Integer, Number};
use parloom_compiler::scalar::Scalar;
use parloom_compiler::syntax::{Field, Member, Type};
pub use real::Real;

use crate::backend::Words;

/// A value that kernels can capture, compute with and store in arrays.
///
/// The primitive numbers and `bool` are portable, and so are arrays, tuples and `Option`s of portable values.
/// Derive it for a struct or an enum:
///
/// ```
/// # use parloom::prelude::*;
/// #[derive(Clone, Copy, Portable)]
/// struct Particle {
///     position: [f32; 3],
///     charge: i8,
/// }
/// ```
///
/// An `Option` or an enum with fields cannot be stored in an array, because rustc does not tell its layout.
///
/// # Safety
/// Only the derive may implement this trait: its hidden items tell devices the type's layout.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a value in a kernel",
    note = "derive `Portable` for a struct or enum of numbers, or put the data in an `Array`"
)]
pub unsafe trait Portable: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    const TYPE: Type;

    /// Appends a word for each scalar, in the order of `TYPE`.
    #[doc(hidden)]
    fn write_words(&self, words: &mut Words);

    /// The inverse of `write_words`. Missing words are zero.
    #[doc(hidden)]
    fn read_words(words: &mut dyn Iterator<Item = u64>) -> Self;
}

/// A portable type that is valid when all its bytes are zero. `#[derive(Portable)]` implements it where it can.
///
/// # Safety
/// All-zero bytes must be a value of the type.
pub unsafe trait Zeroable: Portable {}

// SAFETY: a `bool` is one byte.
unsafe impl Portable for bool {
    const TYPE: Type = Type::Scalar(Scalar::Bool);

    #[inline]
    fn write_words(&self, words: &mut Words) {
        words.push(u64::from(*self));
    }

    fn read_words(words: &mut dyn Iterator<Item = u64>) -> Self {
        u8::read_words(words) != 0
    }
}

// SAFETY: zero is `false`.
unsafe impl Zeroable for bool {}

// SAFETY: an array's items lie one after another.
unsafe impl<T: Portable, const N: usize> Portable for [T; N] {
    const TYPE: Type = Type::Array { element: &T::TYPE, len: N };

    #[inline]
    fn write_words(&self, words: &mut Words) {
        self.iter().for_each(|item| item.write_words(words));
    }

    fn read_words(words: &mut dyn Iterator<Item = u64>) -> Self {
        std::array::from_fn(|_| T::read_words(words))
    }
}

// SAFETY: every item is valid when zeroed.
unsafe impl<T: Zeroable, const N: usize> Zeroable for [T; N] {}

macro_rules! tuples {
    ($(($($item:ident $number:tt)*))*) => {$(
        // SAFETY: the layout is rustc's own, and the words come in the order of the fields.
        unsafe impl<$($item: Portable),*> Portable for ($($item,)*) {
            const TYPE: Type = Type::Record {
                size: size_of::<Self>(),
                align: align_of::<Self>(),
                fields: &[$(Field { member: Member::Index($number), offset: offset_of!(Self, $number), ty: $item::TYPE }),*],
            };

            #[inline]
            fn write_words(&self, _words: &mut Words) {
                $(self.$number.write_words(_words);)*
            }

            #[allow(clippy::unused_unit, reason = "the empty tuple")]
            fn read_words(_words: &mut dyn Iterator<Item = u64>) -> Self {
                ($($item::read_words(_words),)*)
            }
        }

        // SAFETY: every field is valid when zeroed.
        unsafe impl<$($item: Zeroable),*> Zeroable for ($($item,)*) {}

        // SAFETY: every field is valid whatever its bytes.
        unsafe impl<$($item: AnyBytes),*> AnyBytes for ($($item,)*) {}
    )*};
}

/// Calls a macro with every tuple of one to eight items.
macro_rules! for_tuples {
    ($apply:ident) => {
        $apply! {
            (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5)
            (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
        }
    };
}
pub(crate) use for_tuples;

tuples!(());
for_tuples!(tuples);
