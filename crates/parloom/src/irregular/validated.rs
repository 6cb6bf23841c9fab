//! What offsets and unique indices share: an array that nothing can write, and the range of its values.

use std::fmt::Display;

use parloom_compiler::syntax::{self, Promise};

use crate::array::{Array, View};
use crate::backend::Arguments;
use crate::error::{Error, ErrorKind};
use crate::kernel::Capture;
use crate::value::Integer;

/// Kernels skip checks on the strength of `least`, `most` and the owner's promise, so the array is never lent mutably.
#[derive(Debug)]
pub(super) struct Validated<I> {
    pub array: Array<I, 1>,
    pub least: I,
    pub most: I,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ValidatedView<'a, I> {
    pub values: View<'a, I, 1>,
    pub least: I,
    pub most: I,
}

impl<I: Integer> Validated<I> {
    #[inline]
    pub fn view(&self) -> ValidatedView<'_, I> {
        ValidatedView { values: self.array.view(), least: self.least, most: self.most }
    }
}

impl<I: Integer> ValidatedView<'_, I> {
    pub fn describe(promise: Promise, captures: &mut Vec<syntax::Capture>) {
        captures.push(syntax::Capture::View { element: I::TYPE, rank: 1, kind: syntax::ViewKind::Validated(promise) });
    }

    #[inline]
    pub fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) {
        self.values.pass(arguments);
        [self.least, self.most].iter().for_each(|bound| bound.write_words(&mut arguments.inputs));
    }
}

pub(super) fn invalid(label: &str, reason: impl Display) -> Error {
    Error::new(ErrorKind::InvalidIndices, format_args!("array `{label}`: {reason}"))
}

/// Gives an owner and its view the methods that do not depend on what was validated.
macro_rules! validated_array {
    ($owner:ident, $view:ident, $promise:ident) => {
        impl<I: Integer> $owner<I> {
            /// Validates a copy of `values` on `device`. `label` names it in errors.
            ///
            /// # Errors
            /// As for [`from_view`](Self::from_view).
            pub fn from_slice(device: &$crate::Device, label: &str, values: &[I]) -> Result<Self> {
                Self::validate(Array::from_slice(device, label, [values.len()], values)?)
            }

            /// Validates a copy of `values` on their own device, and waits for the verdict. The copy keeps their label.
            ///
            /// # Errors
            /// [`InvalidIndices`](crate::ErrorKind::InvalidIndices), which names the first position that breaks the
            /// rule, or the device has too little memory.
            pub fn from_view(values: View<'_, I, 1>) -> Result<Self> {
                Self::validate(values.to_array()?)
            }

            /// What a `#[portable]` function takes. Kernels can call this too.
            #[inline]
            pub fn view(&self) -> $view<'_, I> {
                $view(self.0.view())
            }

            /// The values as a plain view, which the host can read. Kernels can call this too.
            pub fn values(&self) -> View<'_, I, 1> {
                self.0.array.view()
            }

            #[doc(hidden)]
            #[inline]
            pub fn __capture(&self) -> $view<'_, I> {
                self.view()
            }
        }

        impl<'a, I: Integer> $view<'a, I> {
            #[doc = concat!("As [`", stringify!($owner), "::values`].")]
            pub fn values(&self) -> View<'a, I, 1> {
                self.0.values
            }
        }

        #[doc(hidden)]
        impl<'a, I: Integer> $view<'a, I> {
            #[inline]
            pub fn __capture(&self) -> Self {
                *self
            }

            #[inline(always)]
            #[track_caller]
            pub fn __element(&self, context: Context, index: impl $crate::array::Coordinates<1>) -> &I {
                self.0.values.__element(context, index)
            }

            #[inline(always)]
            pub fn __portable_view(&self, _: Context) -> Called<Self, impl Describe + use<I>> {
                builtin(*self, || Builtin::Identity)
            }

            #[inline(always)]
            pub fn __portable_values(&self, _: Context) -> Called<View<'a, I, 1>, impl Describe + use<I>> {
                builtin(self.0.values, || Builtin::Identity)
            }
        }

        impl<I: Integer> $crate::kernel::Capture for $view<'_, I> {
            type Open = Self;

            fn describe(captures: &mut Vec<parloom_compiler::syntax::Capture>) {
                ValidatedView::<I>::describe(parloom_compiler::syntax::Promise::$promise, captures);
            }

            #[inline]
            fn pass<'a>(&'a self, arguments: &mut $crate::backend::Arguments<'a>) {
                self.0.pass(arguments);
            }

            #[inline(always)]
            fn open(self) -> Self {
                self
            }
        }
    };
}
pub(super) use validated_array;
