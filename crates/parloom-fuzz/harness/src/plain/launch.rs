//! Launches as loops, in which an iteration's panic is noted and the rest go on.

use std::cell::RefCell;
use std::iter::{Rev, StepBy};
use std::ops::{Range, RangeInclusive};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Number;
use crate::worker::last_panic;

/// An iteration that panicked.
pub struct Panic {
    pub(crate) row: usize,
    pub(crate) description: String,
}

/// Keeps the panics of a launch.
#[derive(Default)]
pub struct Device(RefCell<Vec<Panic>>);

impl Device {
    /// Runs one iteration.
    pub fn attempt(&self, row: usize, iteration: &mut dyn FnMut()) {
        if catch_unwind(AssertUnwindSafe(iteration)).is_err() {
            self.0.borrow_mut().push(Panic { row, description: last_panic() });
        }
    }

    /// The result of each iteration that does not panic, with its row and index.
    pub fn each<I: Copy, V>(&self, space: impl Space<Index = I>, body: &mut dyn FnMut(I) -> V) -> Vec<(usize, I, V)> {
        let mut values = Vec::new();
        for (row, index) in space.indices().into_iter().enumerate() {
            self.attempt(row, &mut || values.push((row, index, body(index))));
        }
        values
    }

    pub(crate) fn into_panics(self) -> Vec<Panic> {
        self.0.into_inner()
    }
}

/// What a launch runs over.
pub trait Space {
    /// What its closure receives.
    type Index;

    /// The indices, in order.
    fn indices(self) -> Vec<Self::Index>;
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl<I> Space for $range where Self: Iterator<Item = I> {
            type Index = I;

            fn indices(self) -> Vec<I> {
                self.collect()
            }
        }
    )*};
}

ranges!(Range<I>, RangeInclusive<I>, StepBy<Range<I>>, Rev<Range<I>>);

impl Space for [Range<usize>; 2] {
    type Index = [usize; 2];

    fn indices(self) -> Vec<[usize; 2]> {
        let [rows, columns] = self;
        rows.flat_map(|row| columns.clone().map(move |column| [row, column])).collect()
    }
}

/// A left fold.
pub trait Reducer<V, I> {
    /// The result.
    type Output: Copy;

    /// The result of no values.
    fn empty(&self) -> Self::Output;

    /// Takes in the next value.
    fn extend(&self, before: Self::Output, value: V, index: I) -> Self::Output;

    /// The exclusive prefix of each value, and the total.
    fn prefixes(&self, values: &[(usize, I, V)]) -> (Vec<Self::Output>, Self::Output)
    where
        V: Copy,
        I: Copy,
    {
        let (mut prefixes, mut total) = (Vec::new(), self.empty());
        for &(_, index, value) in values {
            prefixes.push(total);
            total = self.extend(total, value, index);
        }
        (prefixes, total)
    }
}

macro_rules! reducers {
    ($($name:ident: $output:ty = $empty:expr, |$before:ident, $value:ident, $index:tt| $extend:expr;)*) => {$(
        #[doc = concat!("As `parloom::", stringify!($name), "` is documented.")]
        pub struct $name;

        impl<T: Number, I: Copy> Reducer<T, I> for $name {
            type Output = $output;

            fn empty(&self) -> $output {
                $empty
            }

            fn extend(&self, $before: $output, $value: T, $index: I) -> $output {
                $extend
            }
        }
    )*};
}

reducers! {
    Sum: T = std::iter::empty().sum(), |before, value, _| before.wrapping_sum(value);
    Min: T = T::GREATEST, |before, value, _| if value < before { value } else { before };
    Max: T = T::LEAST, |before, value, _| if value > before { value } else { before };
    MinLoc: Option<(T, I)> = None, |before, value, index| {
        let better = before.map_or(value <= T::GREATEST, |(least, _)| value < least);
        if better { Some((value, index)) } else { before }
    };
}

impl<I: Copy, U, V, A: Reducer<U, I>, B: Reducer<V, I>> Reducer<(U, V), I> for (A, B) {
    type Output = (A::Output, B::Output);

    fn empty(&self) -> Self::Output {
        (self.0.empty(), self.1.empty())
    }

    fn extend(&self, before: Self::Output, value: (U, V), index: I) -> Self::Output {
        (self.0.extend(before.0, value.0, index), self.1.extend(before.1, value.1, index))
    }
}

/// Stands in for `parallel_for!`.
#[macro_export]
macro_rules! plain_for {
    ($device:expr, $label:expr, $space:expr, $body:expr) => {{
        $device.each($space, &mut $body);
        $crate::plain::Result::Ok(())
    }};
}

/// Stands in for `parallel_reduce!`.
#[macro_export]
macro_rules! plain_reduce {
    ($device:expr, $label:expr, $space:expr, $reducer:expr, $value:expr) => {
        $crate::plain::Result::Ok($crate::plain::Reducer::prefixes(&$reducer, &$device.each($space, &mut $value)).1)
    };
}

/// Stands in for `parallel_scan!`.
#[macro_export]
macro_rules! plain_scan {
    ($device:expr, $label:expr, $space:expr, $reducer:expr, $value:expr,
     |$index:pat_param, $before:pat_param, $own:pat_param| $body:expr) => {{
        let values = $device.each($space, &mut $value);
        let (prefixes, total) = $crate::plain::Reducer::prefixes(&$reducer, &values);
        for at in 0..values.len() {
            let ((row, $index, $own), $before) = (values[at], prefixes[at]);
            $device.attempt(row, &mut || $body);
        }
        $crate::plain::Result::Ok(total)
    }};
}
