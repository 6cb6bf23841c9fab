//! Compile errors for the races that the macros suspect from syntax, and that types confirm or excuse.
//!
//! The macros ask a [`Probe`] in code that never runs. rustc takes the inherent method where its `impl` applies and the
//! trait's otherwise, so generic code and unknown types are left to the check at launch. Safety rests on that check alone.

use std::iter::Rev;
use std::ops::{Range, RangeInclusive};

use super::UniqueIndicesView;
use crate::array::{ShiftedCapture, Written};
use crate::space::Checkerboard;

pub struct Race;

pub struct Excused;

impl Race {
    pub fn unless<V>(self, verdict: V) -> V {
        verdict
    }

    /// A call to end an expression with, so that the expression can span the user's tokens.
    pub fn end(self) -> Self {
        self
    }
}

impl Excused {
    pub fn unless<V>(self, _: V) -> Self {
        self
    }

    pub fn end(self) -> Self {
        self
    }
}

/// A capture or a space.
pub struct Probe<'a, T>(pub &'a T);

impl<T, const N: usize> Probe<'_, Written<'_, T, N>> {
    pub fn written(self) -> Race {
        Race
    }
}

impl<T, const N: usize> Probe<'_, ShiftedCapture<Written<'_, T, N>, N>> {
    pub fn written(self) -> Race {
        Race
    }
}

impl<I> Probe<'_, UniqueIndicesView<'_, I>> {
    pub fn loaded(self) -> Excused {
        Excused
    }
}

impl<S: Dense> Probe<'_, S> {
    /// For indices that differ by one along an odd number of axes.
    pub fn odd_neighbours(self) -> Race {
        Race
    }
}

impl<S: HasDiagonals> Probe<'_, S> {
    pub fn even_neighbours(self) -> Race {
        Race
    }
}

pub trait Otherwise: Sized {
    fn written(self) -> Excused {
        Excused
    }

    fn loaded(self) -> Race {
        Race
    }

    fn odd_neighbours(self) -> Excused {
        Excused
    }

    fn even_neighbours(self) -> Excused {
        Excused
    }
}

impl<T> Otherwise for Probe<'_, T> {}

/// A space that leaves out no index between its ends.
pub trait Dense {}

impl<I> Dense for Range<I> {}
impl<I> Dense for RangeInclusive<I> {}
impl<A: Dense> Dense for Rev<A> {}
impl<A: Dense, const N: usize> Dense for [A; N] {}

pub trait HasDiagonals {}

impl<A: Dense, const N: usize> HasDiagonals for [A; N] {}
impl<A, const N: usize> HasDiagonals for Checkerboard<A, N> {}

macro_rules! refusals {
    ($($function:ident $bound:ident($($message:tt)*))*) => {$(
        #[diagnostic::on_unimplemented($($message)*)]
        pub trait $bound {}

        #[diagnostic::do_not_recommend]
        impl $bound for Excused {}

        pub fn $function(_: impl $bound) {}
    )*};
}

refusals! {
    shared_element OwnsItsElement(
        message = "every iteration writes this one element",
        label = "its index is the same in every iteration",
        note = "combine the values with `parallel_reduce!`, or update it through the array's `atomic()` view"
    )
    scatter HasUniqueIndices(
        message = "this index is loaded from an array, so two iterations may write one element",
        label = "nothing shows that the loaded indices differ",
        note = "if they may repeat, write through the array's `atomic()` view",
        note = "if they do not, keep them in `UniqueIndices`, or take the array's unsafe `assume_disjoint()` view"
    )
    neighbour KeepsNeighboursApart(
        message = "a neighbouring iteration writes this element",
        label = "the space holds both iterations",
        note = "write the results to a second array",
        note = "or update in place in several sweeps, each over a `step_by(2)` range or one colour of a `Checkerboard`"
    )
    diagonal KeepsDiagonalsApart(
        message = "a diagonally neighbouring iteration writes this element",
        label = "the space holds both iterations, as one colour of a `Checkerboard` does",
        note = "write the results to a second array",
        note = "or update in place in several sweeps, each with `step_by(2)` on every axis"
    )
}
