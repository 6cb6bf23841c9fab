//! `==` and `!=`. The host compares through [`Equality`], so that no `impl PartialEq` can part it from the IR.

use std::cmp::Ordering;

use parloom_compiler::syntax::Callee;

use crate::value::{Portable, for_tuples};

#[diagnostic::on_unimplemented(
    message = "a kernel cannot compare `{Self}` with `{Right}`",
    note = "write `#[portable] impl PartialEq`, compare the fields one by one, or use `matches!`"
)]
pub trait Equality<Right = Self> {
    /// Gives `None` where the compiler compares part by part.
    fn __resolve() -> Option<Callee> {
        None
    }

    fn __equals(&self, other: &Right) -> bool;
}

/// A type that is equal where all its parts are. It resolves to `None`, or to a refusal.
pub trait Structural: Equality + Sized {}

macro_rules! scalars {
    ($($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Equality for $ty {
            #[inline(always)]
            fn __equals(&self, other: &Self) -> bool {
                self == other
            }
        }

        impl Structural for $ty {}
    )*};
}

scalars!(() bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64 Ordering);

macro_rules! references {
    ($($left:ty, $right:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<A: Equality<B>, B> Equality<$right> for $left {
            fn __resolve() -> Option<Callee> {
                A::__resolve()
            }

            #[inline(always)]
            fn __equals(&self, other: &$right) -> bool {
                A::__equals(self, other)
            }
        }
    )*};
}

references! {
    &A, &B;
    &A, &mut B;
    &mut A, &B;
    &mut A, &mut B;
}

impl<T: Structural> Structural for &T {}

#[diagnostic::do_not_recommend]
impl<T: Structural> Equality for Option<T> {
    fn __resolve() -> Option<Callee> {
        T::__resolve()
    }

    #[inline(always)]
    fn __equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(a), Some(b)) => a.__equals(b),
            _ => self.is_none() && other.is_none(),
        }
    }
}

impl<T: Structural> Structural for Option<T> {}

#[diagnostic::do_not_recommend]
impl<T: Structural, const N: usize> Equality for [T; N] {
    fn __resolve() -> Option<Callee> {
        T::__resolve()
    }

    #[inline(always)]
    fn __equals(&self, other: &Self) -> bool {
        self.iter().zip(other).all(|(a, b)| a.__equals(b))
    }
}

impl<T: Structural, const N: usize> Structural for [T; N] {}

macro_rules! tuples {
    ($(($($item:ident $number:tt)*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($item: Structural),*> Equality for ($($item,)*) {
            fn __resolve() -> Option<Callee> {
                None$(.or_else($item::__resolve))*
            }

            #[inline(always)]
            fn __equals(&self, other: &Self) -> bool {
                $(self.$number.__equals(&other.$number))&&*
            }
        }

        impl<$($item: Structural),*> Structural for ($($item,)*) {}
    )*};
}

for_tuples!(tuples);

/// Kernels compare an enum without fields by its tags, which is right only if its own `==` does the same.
pub fn resolve_enum_equality<T: Portable + PartialEq>() -> Option<Callee> {
    let values = || T::TYPE.tags().map(|tag| (tag, T::read_words(&mut std::iter::once(tag))));
    #[expect(clippy::nonminimal_bool, reason = "`ne` may be the user's own too")]
    let agrees = values().all(|(i, a)| values().all(|(j, b)| (a == b) == (i == j) && !(a != b) == (i == j)));
    (!agrees).then_some(Callee::Refused("this enum's `==` is not the derived one; use `matches!` or a portable method"))
}
