//! The host's loop for a reduction: one tile, dealt out to lanes.

use std::array::from_fn;
use std::mem::MaybeUninit;
use std::ops::Range;

use parloom_compiler::reproducible::LANES;

use super::Folds;
use crate::space::{Space, for_each_location, for_each_row};
use crate::value::{Number, for_tuples};

/// Scalars, which the host keeps in one array each.
pub trait Accumulator: Copy + Send {
    type Lanes;

    fn lanes() -> Self::Lanes;

    /// # Safety
    /// The lane has been set.
    unsafe fn get(lanes: &Self::Lanes, lane: usize) -> Self;

    /// # Safety
    /// The lane is below `LANES`.
    unsafe fn set(self, lanes: &mut Self::Lanes, lane: usize);

    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self;
}

impl<T: Number> Accumulator for T {
    type Lanes = [MaybeUninit<T>; LANES as usize];

    #[inline(always)]
    fn lanes() -> Self::Lanes {
        [MaybeUninit::uninit(); LANES as usize]
    }

    #[inline(always)]
    unsafe fn get(lanes: &Self::Lanes, lane: usize) -> Self {
        // SAFETY: the caller has set the lane, which also shows that it exists.
        unsafe { lanes.get_unchecked(lane).assume_init() }
    }

    #[inline(always)]
    unsafe fn set(self, lanes: &mut Self::Lanes, lane: usize) {
        // SAFETY: the caller's promise.
        unsafe { lanes.get_unchecked_mut(lane) }.write(self);
    }

    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
        T::from_word(words.next().expect("the device published every scalar"))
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
            unsafe fn set(self, lanes: &mut Self::Lanes, lane: usize) {
                // SAFETY: the caller's promise.
                unsafe { $(self.$number.set(&mut lanes.$number, lane);)* }
            }

            fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
                ($($item::from_words(words),)*)
            }
        }
    )*};
}

for_tuples!(accumulators);

impl<T: Accumulator, const N: usize> Accumulator for [T; N] {
    type Lanes = [T::Lanes; N];

    #[inline(always)]
    fn lanes() -> Self::Lanes {
        from_fn(|_| T::lanes())
    }

    #[inline(always)]
    unsafe fn get(lanes: &Self::Lanes, lane: usize) -> Self {
        // SAFETY: setting the array's lane set each item's.
        from_fn(|item| unsafe { T::get(&lanes[item], lane) })
    }

    #[inline(always)]
    unsafe fn set(self, lanes: &mut Self::Lanes, lane: usize) {
        // SAFETY: the caller's promise.
        (0..N).for_each(|item| unsafe { self[item].set(&mut lanes[item], lane) });
    }

    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
        from_fn(|_| T::from_words(words))
    }
}

/// As [`fold_on_host`], but in the order of the positions where the reducer may not commute.
#[inline(always)]
pub(crate) fn fold_in_order<S: Space, V, R: Folds<V>>(
    space: &S,
    positions: Range<u64>,
    mut value: impl FnMut(S::Location, u64) -> V,
) -> R::Accumulator {
    if const { R::COMMUTES } {
        return fold_on_host::<S, V, R>(space, positions, value);
    }
    let mut total = R::empty();
    for_each_location(
        space,
        positions,
        None,
        #[inline(always)]
        |location, position| total = R::extend(total, value(location, position), position),
    );
    total
}

/// Folds `value` over some of a space's positions, on this thread, as one tile of reproducible mode's order.
///
/// The lanes are independent, so the loop vectorises, and their number is fixed, so every instruction set agrees.
#[inline(always)]
pub(crate) fn fold_on_host<S: Space, V, R: Folds<V>>(
    space: &S,
    positions: Range<u64>,
    mut value: impl FnMut(S::Location, u64) -> V,
) -> R::Accumulator {
    let mut lanes = R::Accumulator::lanes();
    let (start, used) = (positions.start, (positions.end - positions.start).clamp(1, LANES) as usize);
    // SAFETY: `used` is at most `LANES`.
    (0..used).for_each(|lane| unsafe { R::empty().set(&mut lanes, lane) });
    for_each_row(
        space,
        positions,
        None,
        #[inline(always)]
        |first, position, len| {
            let (mut done, mut first_lane) = (0, (position - start) % LANES);
            while done < len {
                let width = (len - done).min(LANES - first_lane);
                for step in 0..width {
                    let (item, lane) = (value(S::along(first, done + step), position + done + step), first_lane + step);
                    // SAFETY: a lane is below `LANES`, and no greater than its position's distance from the start.
                    unsafe {
                        let earlier = Accumulator::get(&lanes, lane as usize);
                        R::extend(earlier, item, position + done + step).set(&mut lanes, lane as usize);
                    }
                }
                (done, first_lane) = (done + width, 0);
            }
        },
    );
    let mut step = 1;
    // Most tiles use every lane, and then the first three levels need no trips through memory.
    if used == LANES as usize {
        for first in (0..LANES as usize / 8).map(|group| 8 * group) {
            // SAFETY: the eight lanes are below `used`.
            unsafe {
                let pair =
                    |at| R::combine(Accumulator::get(&lanes, first + at), Accumulator::get(&lanes, first + at + 1));
                R::combine(R::combine(pair(0), pair(2)), R::combine(pair(4), pair(6))).set(&mut lanes, first);
            }
        }
        step = 8;
    }
    while step < used {
        let mut lane = 0;
        while lane + step < used {
            // SAFETY: both are below `used`.
            unsafe {
                let (near, far) = (Accumulator::get(&lanes, lane), Accumulator::get(&lanes, lane + step));
                R::combine(near, far).set(&mut lanes, lane);
            }
            lane += 2 * step;
        }
        step *= 2;
    }
    // SAFETY: at least one lane was set.
    unsafe { Accumulator::get(&lanes, 0) }
}
