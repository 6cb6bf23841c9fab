//! Enums as kernel values: the standard ones, and what `#[derive(Portable)]` needs for the others.
//!
//! An enum's words are its tag, and then the fields of every variant. Those of the other variants are zero.

use std::cmp::Ordering;

use parloom_compiler::scalar::Scalar;
use parloom_compiler::syntax::{Field, Member, Type};

use super::{Portable, Zeroable};
use crate::backend::Words;

pub const fn tag(scalar: Scalar) -> Field {
    Field { member: Member::Tag, offset: 0, ty: Type::Scalar(scalar) }
}

pub const fn variant(tag: u64, fields: &'static [Field]) -> Field {
    Field { member: Member::Variant(tag), offset: 0, ty: Type::Record { size: 0, align: 1, fields } }
}

/// The tag of an enum without fields, given each of its values with its discriminant. Such an enum is stored as its tag.
///
/// # Safety
/// No value has padding.
pub const unsafe fn stored_tag<T>(variants: &[(T, i128)]) -> Field {
    assert!(size_of::<T>() <= 8, "an enum's discriminants can have at most 64 bits");
    let (mut signed, mut rest) = (false, variants);
    while let [(value, discriminant), later @ ..] = rest {
        let mut byte = 0;
        while byte < size_of::<T>() {
            // SAFETY: the byte is within the value, and is not padding.
            let stored = unsafe { *std::ptr::from_ref(value).cast::<u8>().add(byte) };
            assert!(stored == discriminant.to_le_bytes()[byte], "this enum is not stored as its discriminant");
            byte += 1;
        }
        (signed, rest) = (signed || *discriminant < 0, later);
    }
    tag(match (size_of::<T>(), signed) {
        (1, false) => Scalar::U8,
        (1, true) => Scalar::I8,
        (2, false) => Scalar::U16,
        (2, true) => Scalar::I16,
        (4, false) => Scalar::U32,
        (4, true) => Scalar::I32,
        (_, false) => Scalar::U64,
        (_, true) => Scalar::I64,
    })
}

/// Writes a field of a variant that the value is not.
#[inline]
pub fn pad<T: Portable>(words: &mut Words) {
    (0..T::TYPE.scalars()).for_each(|_| words.push(0));
}

/// Lets an `impl` depend on a constant.
pub struct HasZero<const HOLDS: bool>;

#[diagnostic::on_unimplemented(
    message = "an array of this enum cannot start as zeros, because no variant has the discriminant 0",
    note = "make the array with `Array::from_slice`"
)]
pub trait Holds {}

impl Holds for HasZero<true> {}

// SAFETY: the words are an enum's, and the type says that it cannot be stored.
unsafe impl<T: Portable> Portable for Option<T> {
    const TYPE: Type = Type::Record {
        size: size_of::<Self>(),
        align: align_of::<Self>(),
        fields: &[
            tag(Scalar::Bool),
            variant(0, &[]),
            variant(1, &[Field { member: Member::Index(0), offset: 0, ty: T::TYPE }]),
        ],
    };

    #[inline]
    fn write_words(&self, words: &mut Words) {
        self.is_some().write_words(words);
        match self {
            Some(value) => value.write_words(words),
            None => pad::<T>(words),
        }
    }

    fn read_words(words: &mut dyn Iterator<Item = u64>) -> Self {
        let (is_some, value) = <(bool, T)>::read_words(words);
        is_some.then_some(value)
    }
}

// SAFETY: `Ordering` is `repr(i8)`, with these discriminants.
unsafe impl Portable for Ordering {
    const TYPE: Type = Type::Record {
        size: 1,
        align: 1,
        fields: &[tag(Scalar::I8), variant(-1_i64 as u64, &[]), variant(0, &[]), variant(1, &[])],
    };

    #[inline]
    fn write_words(&self, words: &mut Words) {
        (*self as i8).write_words(words);
    }

    fn read_words(words: &mut dyn Iterator<Item = u64>) -> Self {
        i8::read_words(words).cmp(&0)
    }
}

// SAFETY: zero is `Equal`.
unsafe impl Zeroable for Ordering {}
