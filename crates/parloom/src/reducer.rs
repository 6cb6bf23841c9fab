//! The ways to combine values.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ops::Range;

use parloom_compiler::ir::{Fold, FoldOp};
use parloom_compiler::syntax::{self, Type};

use crate::backend::Words;
use crate::space::{Space, for_each_row};
use crate::value::{Number, Portable, for_tuples};

/// The independent accumulators that the host folds a row into. They let the loop vectorise, and because their number
/// is fixed, every instruction set adds in the same order.
const LANES: usize = 64;

/// Combines values of type `V`, one for each index of type `I`: [`Sum`], [`Min`], [`Max`], [`MinLoc`], or a tuple of
/// reducers, which takes a tuple of values.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot combine values of type `{V}`",
    note = "the reducers take primitive numbers, and a tuple of reducers takes a tuple of values"
)]
pub trait Reducer<V, I>: Folds<V> {
    /// The result.
    type Output;

    #[doc(hidden)]
    fn finish(accumulator: Self::Accumulator, index_at: &impl Fn(u64) -> I) -> Self::Output;
}

/// Seals [`Reducer`].
pub trait Folds<V>: Portable {
    type Accumulator: Accumulator;
    const KIND: syntax::Reducer;

    fn empty() -> Self::Accumulator;

    fn lift(value: V, position: u64) -> Self::Accumulator;

    /// `earlier` has come from `empty` or `combine`, so it holds no NaN that the reducer passes over.
    fn combine(earlier: Self::Accumulator, later: Self::Accumulator) -> Self::Accumulator;

    /// Takes in a value from a later position than any that `earlier` covers.
    #[inline(always)]
    fn extend(earlier: Self::Accumulator, value: V, position: u64) -> Self::Accumulator {
        Self::combine(earlier, Self::lift(value, position))
    }
}

/// Scalars, which the host keeps in one array each.
pub trait Accumulator: Copy + Send {
    type Lanes;

    fn lanes() -> Self::Lanes;

    /// # Safety
    /// The lane has been set.
    unsafe fn get(lanes: &Self::Lanes, lane: usize) -> Self;

    fn set(self, lanes: &mut Self::Lanes, lane: usize);

    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self;
}

impl<T: Number> Accumulator for T {
    type Lanes = [MaybeUninit<T>; LANES];

    #[inline(always)]
    fn lanes() -> Self::Lanes {
        [MaybeUninit::uninit(); LANES]
    }

    #[inline(always)]
    unsafe fn get(lanes: &Self::Lanes, lane: usize) -> Self {
        // SAFETY: the caller has set the lane, which also shows that it exists.
        unsafe { lanes.get_unchecked(lane).assume_init() }
    }

    #[inline(always)]
    fn set(self, lanes: &mut Self::Lanes, lane: usize) {
        lanes[lane].write(self);
    }

    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
        T::from_word(words.next().expect("the device published every scalar"))
    }
}

/// Folds `value` over some of a space's positions, on this thread.
#[inline(always)]
pub(crate) fn fold_on_host<S: Space, V, R: Folds<V>>(
    space: &S,
    positions: Range<u64>,
    mut value: impl FnMut(S::Index, u64) -> V,
) -> R::Accumulator {
    let mut lanes = R::Accumulator::lanes();
    let mut used = (positions.end - positions.start).min(space.row_len()).clamp(1, LANES as u64) as usize;
    (0..used).for_each(|lane| R::empty().set(&mut lanes, lane));
    for_each_row(
        space,
        positions,
        #[inline(always)]
        |first, position, len| {
            let mut done = 0;
            while done < len {
                let width = (len - done).min(LANES as u64);
                for lane in 0..width {
                    let item = value(S::along(first, done + lane), position + done + lane);
                    // SAFETY: `width` is at most `used`, since no piece is longer than a row or than `positions`.
                    let earlier = unsafe { Accumulator::get(&lanes, lane as usize) };
                    R::extend(earlier, item, position + done + lane).set(&mut lanes, lane as usize);
                }
                done += width;
            }
        },
    );
    while used > 1 {
        let kept = used.div_ceil(2);
        for lane in 0..used - kept {
            // SAFETY: both are below `used`.
            let (near, far) = unsafe { (Accumulator::get(&lanes, lane), Accumulator::get(&lanes, lane + kept)) };
            R::combine(near, far).set(&mut lanes, lane);
        }
        used = kept;
    }
    // SAFETY: at least one lane was set.
    unsafe { Accumulator::get(&lanes, 0) }
}

#[inline(always)]
fn identity<T: Number>(op: FoldOp) -> T {
    T::from_word(Fold { op, ty: T::SCALAR }.identity().word)
}

/// Gives `chosen`. Storing either a new value or the old one would become a masked store, which is slow on AMD's
/// processors. A position's top bit is zero, but the optimiser cannot tell, so mixing it in keeps the choice a blend.
#[inline(always)]
fn blended<T: Number>(chosen: T, position: u64) -> T {
    T::from_word(chosen.to_word() ^ (position >> 63))
}

macro_rules! reducers {
    ($($(#[$doc:meta])* $name:ident $(|$a:ident, $b:ident| $combine:expr)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name;

        // SAFETY: it holds nothing.
        unsafe impl Portable for $name {
            const TYPE: Type = <()>::TYPE;

            #[inline]
            fn write_words(&self, _: &mut Words) {}

            fn read_words(_: &mut dyn Iterator<Item = u64>) -> Self {
                Self
            }
        }

        $(
            impl<T: Number> Folds<T> for $name {
                type Accumulator = T;
                const KIND: syntax::Reducer = syntax::Reducer::$name(T::SCALAR);

                #[inline(always)]
                fn empty() -> T {
                    identity(FoldOp::$name)
                }

                #[inline(always)]
                fn lift(value: T, _: u64) -> T {
                    value
                }

                #[inline(always)]
                fn combine($a: T, $b: T) -> T {
                    $combine
                }

                #[inline(always)]
                fn extend(earlier: T, value: T, position: u64) -> T {
                    let later = Self::combine(earlier, value);
                    if matches!(FoldOp::$name, FoldOp::Sum) { later } else { blended(later, position) }
                }
            }

            impl<T: Number, I> Reducer<T, I> for $name {
                type Output = T;

                #[inline(always)]
                fn finish(accumulator: T, _: &impl Fn(u64) -> I) -> T {
                    accumulator
                }
            }
        )?
    )*};
}

reducers! {
    /// Adds the values. Integers wrap. As in Rust, the sum of no floats is `-0.0`.
    Sum |a, b| a.sum_with(b);
    /// The least value. NaNs are passed over, and with nothing else the result is infinity, or an integer type's `MAX`.
    Min |a, b| if b < a { b } else { a };
    /// The greatest value. NaNs are passed over, and with nothing else the result is minus infinity, or an integer
    /// type's `MIN`.
    Max |a, b| if b > a { b } else { a };
    /// The least value and the first index that has it, or `None` where there is no value but NaN.
    MinLoc;
}

impl<T: Number> Folds<T> for MinLoc {
    type Accumulator = (T, u64);
    const KIND: syntax::Reducer = syntax::Reducer::MinLoc(T::SCALAR);

    #[inline(always)]
    fn empty() -> (T, u64) {
        (identity(FoldOp::MinLoc), u64::MAX)
    }

    #[inline(always)]
    fn lift(value: T, position: u64) -> (T, u64) {
        (value, position)
    }

    #[inline(always)]
    fn combine(a: (T, u64), b: (T, u64)) -> (T, u64) {
        if b.0 < a.0 || b.0 == a.0 && b.1 < a.1 { b } else { a }
    }

    #[inline(always)]
    fn extend((least, at): (T, u64), value: T, position: u64) -> (T, u64) {
        let better = (value < least) | ((value == least) & (at == u64::MAX));
        (
            blended(select_unpredictable(better, value, least), position),
            blended(select_unpredictable(better, position, at), position),
        )
    }
}

impl<T: Number, I> Reducer<T, I> for MinLoc {
    type Output = Option<(T, I)>;

    #[inline(always)]
    fn finish((value, position): (T, u64), index_at: &impl Fn(u64) -> I) -> Self::Output {
        (position != u64::MAX).then(|| (value, index_at(position)))
    }
}

macro_rules! accumulators {
    ($(($($item:ident $number:tt)*))*) => {$(
        impl<$($item: Accumulator),*> Accumulator for ($($item,)*) {
            type Lanes = ($($item::Lanes,)*);

            #[inline(always)]
            fn lanes() -> Self::Lanes {
                ($($item::lanes(),)*)
            }

            #[inline(always)]
            unsafe fn get(lanes: &Self::Lanes, lane: usize) -> Self {
                // SAFETY: setting the tuple's lane set each part's.
                unsafe { ($($item::get(&lanes.$number, lane),)*) }
            }

            #[inline(always)]
            fn set(self, lanes: &mut Self::Lanes, lane: usize) {
                $(self.$number.set(&mut lanes.$number, lane);)*
            }

            fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
                ($($item::from_words(words),)*)
            }
        }
    )*};
}

for_tuples!(accumulators);

macro_rules! tuple_reducers {
    ($(($($part:ident $value:ident $number:tt)*))*) => {$(
        impl<$($value, $part: Folds<$value>),*> Folds<($($value,)*)> for ($($part,)*) {
            type Accumulator = ($($part::Accumulator,)*);
            const KIND: syntax::Reducer = syntax::Reducer::Tuple(&[$($part::KIND),*]);

            #[inline(always)]
            fn empty() -> Self::Accumulator {
                ($($part::empty(),)*)
            }

            #[inline(always)]
            fn lift(value: ($($value,)*), position: u64) -> Self::Accumulator {
                ($($part::lift(value.$number, position),)*)
            }

            #[inline(always)]
            fn combine(earlier: Self::Accumulator, later: Self::Accumulator) -> Self::Accumulator {
                ($($part::combine(earlier.$number, later.$number),)*)
            }

            #[inline(always)]
            fn extend(earlier: Self::Accumulator, value: ($($value,)*), position: u64) -> Self::Accumulator {
                ($($part::extend(earlier.$number, value.$number, position),)*)
            }
        }

        impl<I, $($value, $part: Reducer<$value, I>),*> Reducer<($($value,)*), I> for ($($part,)*) {
            type Output = ($($part::Output,)*);

            #[inline(always)]
            fn finish(accumulator: Self::Accumulator, index_at: &impl Fn(u64) -> I) -> Self::Output {
                ($($part::finish(accumulator.$number, index_at),)*)
            }
        }
    )*};
}

tuple_reducers! {
    (A S 0) (A S 0 B T 1) (A S 0 B T 1 C U 2) (A S 0 B T 1 C U 2 D V 3) (A S 0 B T 1 C U 2 D V 3 E W 4)
    (A S 0 B T 1 C U 2 D V 3 E W 4 F X 5) (A S 0 B T 1 C U 2 D V 3 E W 4 F X 5 G Y 6)
    (A S 0 B T 1 C U 2 D V 3 E W 4 F X 5 G Y 6 H Z 7)
}
