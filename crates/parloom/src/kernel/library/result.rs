//! `Result`, as a value and with the methods that do not format an error.

use parloom_compiler::scalar::Scalar;
use parloom_compiler::syntax::{Field, Member, Type};
use parloom_macros::extension;

use crate::backend::Words;
use crate::value::Portable;
use crate::value::enums::{pad, tag, variant};

// SAFETY: the words are an enum's, and the type says that it cannot be stored.
unsafe impl<T: Portable, E: Portable> Portable for Result<T, E> {
    const TYPE: Type = Type::Record {
        size: size_of::<Self>(),
        align: align_of::<Self>(),
        fields: &[
            tag(Scalar::U8),
            variant(0, &[Field { member: Member::Index(0), offset: 0, ty: T::TYPE }]),
            variant(1, &[Field { member: Member::Index(0), offset: 0, ty: E::TYPE }]),
        ],
    };

    #[inline]
    fn write_words(&self, words: &mut Words) {
        self.is_err().write_words(words);
        match self {
            Ok(value) => {
                value.write_words(words);
                pad::<E>(words);
            }
            Err(error) => {
                pad::<T>(words);
                error.write_words(words);
            }
        }
    }

    fn read_words(words: &mut dyn Iterator<Item = u64>) -> Self {
        let (is_err, value, error) = <(bool, T, E)>::read_words(words);
        if is_err { Err(error) } else { Ok(value) }
    }
}

#[extension(ResultMethods<T, E>: Sized)]
impl<T: Portable, E: Portable> Result<T, E> {
    fn is_ok(&self) -> bool {
        matches!(self, Ok(_))
    }

    fn is_err(&self) -> bool {
        matches!(self, Err(_))
    }

    fn ok(self) -> Option<T> {
        if let Ok(value) = self { Some(value) } else { None }
    }

    fn err(self) -> Option<E> {
        if let Err(error) = self { Some(error) } else { None }
    }

    fn unwrap(self) -> T {
        self.ok().expect("called `Result::unwrap()` on an `Err` value")
    }

    fn unwrap_or(self, default: T) -> T {
        self.ok().unwrap_or(default)
    }

    fn unwrap_or_else<F: FnOnce(E) -> T>(self, recover: F) -> T {
        match self {
            Ok(value) => value,
            Err(error) => recover(error),
        }
    }
}
