//! What the syntax suggests about an integer. A wrong guess costs speed or an early error, never safety.

use proc_macro2::TokenStream;
use quote::quote;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The same in every iteration.
    Fixed,
    /// One of the iteration's indices, plus a literal.
    Index {
        axis: usize,
        offset: i64,
    },
    /// Made of indices and loop counters, so that range analysis is likely to bound it.
    Affine,
    /// An element of a captured array, as it was loaded.
    Loaded {
        capture: usize,
    },
    Opaque,
}

impl Class {
    /// The class of something computed from both.
    pub fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Fixed, Self::Fixed) => Self::Fixed,
            (Self::Loaded { .. } | Self::Opaque, _) | (_, Self::Loaded { .. } | Self::Opaque) => Self::Opaque,
            _ => Self::Affine,
        }
    }

    pub fn of_all(classes: impl IntoIterator<Item = Self>) -> Self {
        classes.into_iter().fold(Self::Fixed, Self::with)
    }

    /// Whether a bounds check on such an index is left to the launch's proof. One that is not stays in every host
    /// variant, so that a gather does not slow the accesses around it.
    pub fn is_provable(self) -> bool {
        !matches!(self, Self::Loaded { .. } | Self::Opaque)
    }

    /// The kernel context to pass, and the same choice in the tree.
    pub fn checking(self) -> (TokenStream, TokenStream) {
        let context = super::hidden("context");
        if self.is_provable() {
            (quote!(#context), quote!(Checking::UnlessProven))
        } else {
            (quote!(#context.checked()), quote!(Checking::Always))
        }
    }
}
