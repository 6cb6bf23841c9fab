//! The types that a kernel can build and take apart.

use std::ops::Range;

use parloom_compiler::syntax::{Constructor, Type};

use super::Slot;
use crate::value::Portable;

/// A struct or enum with no `Deref` and no `Drop`, whose variants are known.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a value in a kernel",
    note = "derive `Portable` for a struct or enum of numbers, or mark a struct that holds views `#[portable]`"
)]
pub trait Aggregate {
    /// The form of the values that `is_it` accepts.
    fn constructor(_is_it: fn(&Self) -> bool) -> Constructor {
        Constructor::Struct
    }

    /// Method lookup finds this behind any references.
    fn __peeled(&self) -> Slot<Self>
    where
        Self: Sized,
    {
        Slot::New
    }
}

#[diagnostic::do_not_recommend]
impl<T: Portable> Aggregate for T {
    fn constructor(is_it: fn(&Self) -> bool) -> Constructor {
        let tag = T::TYPE.tags().find(|tag| is_it(&T::read_words(&mut std::iter::once(*tag))));
        tag.map_or(Constructor::Struct, |tag| Constructor::Variant(T::TYPE, tag))
    }
}

impl<T> Aggregate for Range<T> {}

/// What a `None` could have held. To the IR a shared reference is the value itself.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a value in a kernel",
    note = "use a number of at most 64 bits, a type that derives `Portable`, or a shared reference to one"
)]
pub trait Payload<Via> {
    const TYPE: Type;
}

// rustc infers `Via`, which keeps the two `impl`s from overlapping.
#[diagnostic::do_not_recommend]
impl<T: Portable> Payload<()> for T {
    const TYPE: Type = T::TYPE;
}

#[diagnostic::do_not_recommend]
impl<T: Portable> Payload<bool> for &T {
    const TYPE: Type = T::TYPE;
}
