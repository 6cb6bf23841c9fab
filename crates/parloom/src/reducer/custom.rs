//! Users' own reducers.

use std::mem::MaybeUninit;

use parloom_compiler::reproducible::LANES;
use parloom_compiler::syntax::{self, Callee};
use parloom_macros::portable;

use super::{Accumulator, Folds, Reducer};
use crate::backend::{Context, Words};
use crate::kernel::{Called, Describe, Slot, call};
use crate::value::Portable;

/// Makes a type a [`Reducer`] of any portable values, by any associative operation. Mark the `impl` `#[portable]`.
///
/// ```
/// # use parloom::prelude::*;
/// #[derive(Clone, Copy, Portable)]
/// struct Gcd;
///
/// #[portable]
/// impl Combine for Gcd {
///     type Value = u64;
///     const IDENTITY: u64 = 0;
///     const COMMUTATIVE: bool = true;
///
///     fn combine(mut a: u64, mut b: u64) -> u64 {
///         while b != 0 {
///             (a, b) = (b, a % b);
///         }
///         a
///     }
/// }
///
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// assert_eq!(parallel_reduce!(dev, "gcd", 2..100_u64, Gcd, |k| 6 * k * k)?, 6);
/// # Ok(())
/// # }
/// ```
#[portable]
pub trait Combine: Portable {
    /// What each iteration gives, and what the result is.
    type Value: Portable;

    /// The value that leaves any other as it is, on either side. It is the result of no iterations.
    const IDENTITY: Self::Value;

    /// Whether swapping the two values leaves the result as it is, but for rounding. A reduction takes its values in an
    /// order of its own, so it refuses an operation that is not. A scan keeps them in order, and takes either kind.
    const COMMUTATIVE: bool;

    /// Devices call it as often as suits them, on any runs of values. It cannot print.
    fn combine(earlier: Self::Value, later: Self::Value) -> Self::Value;
}

/// An accumulator that the host keeps in one piece.
#[derive(Clone, Copy)]
pub struct Whole<T>(T);

impl<T: Portable> Accumulator for Whole<T> {
    type Lanes = [MaybeUninit<T>; LANES as usize];

    #[inline(always)]
    fn lanes() -> Self::Lanes {
        [MaybeUninit::uninit(); LANES as usize]
    }

    #[inline(always)]
    unsafe fn get(lanes: &Self::Lanes, lane: usize) -> Self {
        // SAFETY: the caller has set the lane.
        Self(unsafe { lanes[lane].assume_init() })
    }

    #[inline(always)]
    unsafe fn set(self, lanes: &mut Self::Lanes, lane: usize) {
        lanes[lane].write(self.0);
    }

    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
        Self(T::read_words(words))
    }
}

fn describe<C: Combine>() -> (Callee, Vec<u64>) {
    fn callee<V, D: Describe>(_: impl Fn(V, Context, V) -> Called<V, D>) -> Callee {
        D::callee()
    }
    (callee(C::__portable_combine), Words::of(&C::IDENTITY))
}

#[diagnostic::do_not_recommend]
impl<C: Combine> Folds<C::Value> for C {
    type Accumulator = Whole<C::Value>;
    const KIND: syntax::Reducer =
        syntax::Reducer::Custom { ty: C::Value::TYPE, commutes: C::COMMUTATIVE, describe: describe::<C> };
    const COMMUTES: bool = false;

    #[inline(always)]
    fn empty() -> Self::Accumulator {
        Whole(C::IDENTITY)
    }

    #[inline(always)]
    fn lift(value: C::Value, _: u64) -> Self::Accumulator {
        Whole(value)
    }

    #[inline(always)]
    fn combine(earlier: Self::Accumulator, later: Self::Accumulator) -> Self::Accumulator {
        // SAFETY: portable values hold no view, team or pool.
        Whole(call(Slot::New, C::__portable_combine(earlier.0, unsafe { Context::detached() }, later.0)))
    }
}

#[diagnostic::do_not_recommend]
impl<C: Combine, I> Reducer<C::Value, I> for C {
    type Output = C::Value;

    #[inline(always)]
    fn finish(accumulator: Self::Accumulator, _: &impl Fn(u64) -> I) -> C::Value {
        accumulator.0
    }
}
