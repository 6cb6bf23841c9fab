//! Warp operations, on values that the host keeps in one array.

use std::mem::MaybeUninit;

use parloom_compiler::syntax::{Builtin, LaneMethod, MAX_LANES, TOO_MANY_LANES, TeamMethod};

use super::Team;
use crate::backend::{Context, Indexed, caller, out_of_bounds, panicked};
use crate::kernel::{Called, Describe, builtin, builtins};
use crate::reducer::{Reducer, fold_on_host};
use crate::value::Portable;

/// One value for each of up to 64 lanes of a [`Team`], from `team.lanes(len, |lane| value)`: what a warp holds.
///
/// On a GPU each value stays in a register of its own thread. Where the whole team fits a warp, CUDA and HIP pass them by
/// shuffle and ballot instructions; otherwise they go through shared memory. The results are the same on every device.
///
/// | method | gives |
/// |---|---|
/// | `len()` | How many lanes there are |
/// | `get(lane)` | That lane's value, to the whole team |
/// | `shuffle(\|lane\| source)` | `Lanes` in which each has the value of its source |
/// | `ballot()`, on `bool`s | A `u64` with a bit set for each lane that holds `true` |
/// | `reduce(reducer)` | The values combined |
/// | `scan(reducer)` | `Lanes` in which each has the combination of the earlier ones |
/// | `map(\|value\| ..)`, `enumerate()`, `zip(other)` | `Lanes`, as for an iterator |
/// | `for_each(\|lane, value\| ..)` | Nothing. The closure may write what its lane owns. |
///
/// All but `len` need the whole team, so they stand outside its closures. A lane that does not exist is a bad index.
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let mut out = Array::<usize, 1>::zeros(&dev, "out", [4])?;
/// parallel_for!(dev, "butterfly", Teams::new(1), |team| {
///     let mut sums = team.lanes(4, |lane| 10 * lane);
///     for bit in [1, 2] {
///         sums = sums.zip(sums.shuffle(|lane| lane ^ bit)).map(|(own, other)| own + other);
///     }
///     sums.for_each(|lane, sum| out[4 * team.index() + lane] = sum);
/// })?;
/// assert_eq!(out.to_vec()?, [60; 4]);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Lanes<T: Copy> {
    len: usize,
    /// The first `len` are initialised.
    values: [MaybeUninit<T>; MAX_LANES],
}

#[doc(hidden)]
impl Team {
    #[inline(always)]
    #[track_caller]
    pub fn __portable_lanes<T: Portable>(
        self,
        _: Context,
        len: usize,
        value: impl FnMut(usize) -> T,
    ) -> Called<Lanes<T>, Spread> {
        if len > MAX_LANES {
            Context::abandon(panicked(TOO_MANY_LANES, Some(caller())));
        }
        Called::new(Lanes::of(len, value))
    }
}

impl<T: Copy> Lanes<T> {
    #[inline(always)]
    fn of(len: usize, mut value: impl FnMut(usize) -> T) -> Self {
        let mut values = [MaybeUninit::uninit(); MAX_LANES];
        for (lane, place) in values[..len].iter_mut().enumerate() {
            place.write(value(lane));
        }
        Self { len, values }
    }

    #[inline(always)]
    fn values(&self) -> &[T] {
        // SAFETY: see the field.
        unsafe { std::slice::from_raw_parts(self.values.as_ptr().cast(), self.len) }
    }

    #[inline(always)]
    #[track_caller]
    fn at(&self, lane: usize) -> T {
        match self.values().get(lane) {
            Some(value) => *value,
            None => Context::abandon(out_of_bounds(Indexed::Local, 0, lane as i128, self.len as u64, caller())),
        }
    }
}

#[doc(hidden)]
impl<T: Portable> Lanes<T> {
    #[inline(always)]
    pub fn __portable_len(&self, _: Context) -> Called<usize, Len> {
        Called::new(self.len)
    }

    #[inline(always)]
    #[track_caller]
    pub fn __portable_get(&self, _: Context, lane: usize) -> Called<T, Get> {
        Called::new(self.at(lane))
    }

    #[inline(always)]
    #[track_caller]
    pub fn __portable_shuffle(self, _: Context, source: impl FnMut(usize) -> usize) -> Called<Self, Shuffle> {
        let (sources, mut shuffled) = (Lanes::of(self.len, source), self);
        for (place, source) in shuffled.values.iter_mut().zip(sources.values()) {
            place.write(self.at(*source));
        }
        Called::new(shuffled)
    }

    #[inline(always)]
    pub fn __portable_map<U: Portable>(self, _: Context, mut convert: impl FnMut(T) -> U) -> Called<Lanes<U>, Map> {
        Called::new(Lanes::of(self.len, |lane| convert(self.at(lane))))
    }

    #[inline(always)]
    pub fn __portable_enumerate(self, _: Context) -> Called<Lanes<(usize, T)>, Enumerate> {
        Called::new(Lanes::of(self.len, |lane| (lane, self.at(lane))))
    }

    #[inline(always)]
    pub fn __portable_zip<U: Portable>(self, _: Context, other: Lanes<U>) -> Called<Lanes<(T, U)>, Zip> {
        Called::new(Lanes::of(self.len.min(other.len), |lane| (self.at(lane), other.at(lane))))
    }

    #[inline(always)]
    pub fn __portable_for_each(self, _: Context, mut body: impl FnMut(usize, T)) -> Called<(), ForEach> {
        self.values().iter().enumerate().for_each(|(lane, value)| body(lane, *value));
        Called::new(())
    }

    #[inline(always)]
    pub fn __portable_reduce<R: Reducer<T, usize>>(
        self,
        _: Context,
        _: R,
    ) -> Called<R::Output, impl Describe + use<T, R>> {
        let total = fold_on_host::<_, T, R>(&(0..self.len), 0..self.len as u64, |lane, _| self.at(lane));
        builtin(R::finish(total, &|lane| lane as usize), || Builtin::Lanes(LaneMethod::Reduce(R::KIND)))
    }

    #[inline(always)]
    pub fn __portable_scan<R: Reducer<T, usize, Output: Portable>>(
        self,
        _: Context,
        _: R,
    ) -> Called<Lanes<R::Output>, impl Describe + use<T, R>> {
        let mut earlier = R::empty();
        let before = |lane| {
            let (value, before) = (self.at(lane), earlier);
            earlier = R::extend(earlier, value, lane as u64);
            R::finish(R::prefix(before, &value), &|lane| lane as usize)
        };
        builtin(Lanes::of(self.len, before), || Builtin::Lanes(LaneMethod::Scan(R::KIND)))
    }
}

#[doc(hidden)]
impl Lanes<bool> {
    #[inline(always)]
    pub fn __portable_ballot(self, _: Context) -> Called<u64, Ballot> {
        Called::new(self.values().iter().rfold(0, |votes, vote| votes << 1 | u64::from(*vote)))
    }
}

builtins! {
    Spread = Builtin::Team(TeamMethod::Lanes);
    Len = Builtin::Lanes(LaneMethod::Len);
    Get = Builtin::Lanes(LaneMethod::Get);
    Shuffle = Builtin::Lanes(LaneMethod::Shuffle);
    Map = Builtin::Lanes(LaneMethod::Map);
    Enumerate = Builtin::Lanes(LaneMethod::Enumerate);
    Zip = Builtin::Lanes(LaneMethod::Zip);
    ForEach = Builtin::Lanes(LaneMethod::ForEach);
    Ballot = Builtin::Lanes(LaneMethod::Ballot);
}
