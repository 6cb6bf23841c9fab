//! Indexing by Rust's own operator, for the receiver of a method that may take `&mut self`.

use std::ops::{Index, IndexMut};

use super::library::traits::*;
use crate::array::{Coordinates, View, ViewMut};
use crate::backend::Context;
use crate::irregular::{OffsetsView, UniqueIndicesView};
use crate::value::{Integer, Portable};

pub struct Key<I>(pub Context, pub I);

macro_rules! indexed {
    ($([$($generics:tt)*] $container:ty, $index:ty $(, $element_mut:ident)?;)*) => {$(
        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Index<Key<$index>> for $container {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, Key(context, index): Key<$index>) -> &T {
                self.__element(context, index)
            }
        }

        indexed!(@mutable [$($generics)*] $container, $index $(, $element_mut)?);
    )*};
    (@mutable $generics:tt $container:ty, $index:ty) => {};
    (@mutable [$($generics:tt)*] $container:ty, $index:ty, $element_mut:ident) => {
        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IndexMut<Key<$index>> for $container {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, Key(context, index): Key<$index>) -> &mut T {
                self.$element_mut(context, index)
            }
        }
    };
}

indexed! {
    [T] [T], usize, __element_mut;
    [T: Portable, const N: usize, I: Coordinates<N>] View<'_, T, N>, I;
    [T: Portable, const N: usize, I: Coordinates<N>] ViewMut<'_, T, N>, I, __element_mut;
    [T: Integer, I: Coordinates<1>] OffsetsView<'_, T>, I;
    [T: Integer, I: Coordinates<1>] UniqueIndicesView<'_, T>, I;
}
