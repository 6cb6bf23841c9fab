//! Arrays of random numbers.

use std::ops::Range;

use parloom_macros::{Portable, portable};

use super::Random;
use crate::array::{Array, ViewMut};
use crate::error::{Error, ErrorKind, Result};
use crate::parallel_for;
use crate::value::{Integer, Number, Portable, Real};

/// A stream gives four elements, which uses its blocks whole. They are this far apart, so that neighbouring iterations
/// write neighbouring elements.
const WIDTH: usize = 64;

/// Fills `out` with integers in the range, each exactly as likely as any other.
///
/// In every fill, an element's value depends only on the arguments and on its position in row-major order. A view that
/// cannot be [reshaped](ViewMut::reshaped) to one axis is filled through a temporary array.
///
/// # Errors
/// [`InvalidArgument`](ErrorKind::InvalidArgument): the range is empty.
pub fn fill_range<I: Integer, const N: usize>(out: ViewMut<'_, I, N>, seed: u64, range: Range<I>) -> Result<()> {
    let Range { start, end } = range;
    if range.is_empty() {
        return Err(invalid(&out, format!("cannot draw from {start}..{end}; give a range that is not empty")));
    }
    fill(out, seed, Integers { start, end })
}

/// Fills `out` with floats spread evenly over the range. None equals its end.
///
/// # Errors
/// [`InvalidArgument`](ErrorKind::InvalidArgument): the range is empty or not finite.
pub fn fill_uniform<T: Real, const N: usize>(out: ViewMut<'_, T, N>, seed: u64, range: Range<T>) -> Result<()> {
    let Range { start, end } = range;
    if range.is_empty() || !start.is_finite() || !end.is_finite() {
        return Err(invalid(&out, format!("cannot draw from {start}..{end}; give a finite range that is not empty")));
    }
    fill(out, seed, Uniform { start, end, last: end.next_down() })
}

/// Fills `out` with floats from the normal distribution with this mean and standard deviation.
///
/// # Errors
/// [`InvalidArgument`](ErrorKind::InvalidArgument): either is not finite, or the deviation is negative.
pub fn fill_normal<T: Real, const N: usize>(out: ViewMut<'_, T, N>, seed: u64, mean: T, deviation: T) -> Result<()> {
    if !mean.is_finite() || !deviation.is_finite() || deviation < T::ZERO {
        let reason = format!(
            "cannot draw with mean {mean} and deviation {deviation}; give finite ones, and a deviation of at least 0"
        );
        return Err(invalid(&out, reason));
    }
    fill(out, seed, Normal { mean, deviation })
}

fn invalid<T: Number, const N: usize>(out: &ViewMut<'_, T, N>, reason: String) -> Error {
    Error::new(ErrorKind::InvalidArgument, format_args!("array `{}`: {reason}", out.view().label()))
}

fn fill<T: Number, const N: usize>(mut out: ViewMut<'_, T, N>, seed: u64, source: impl Distribution<T>) -> Result<()> {
    let (shape, len) = (out.shape(), out.len());
    if let Ok(flat) = out.view_mut().reshaped([len]) {
        return fill_flat(flat, seed, source);
    }
    let mut flat = Array::unfilled(&out.view().device(), out.view().label(), [len])?;
    fill_flat(flat.view_mut(), seed, source)?;
    out.copy_from(flat.view().reshaped(shape)?)
}

fn fill_flat<T: Number>(mut out: ViewMut<'_, T, 1>, seed: u64, source: impl Distribution<T>) -> Result<()> {
    let (device, len) = (out.view().device(), out.len());
    parallel_for!(device, "parloom::random", [0..len.div_ceil(4 * WIDTH), 0..WIDTH], |[tile, lane]| {
        let mut random = Random::new(seed, tile * WIDTH + lane);
        // Not in a loop, so that the compilers see which calls compute a block.
        let values =
            [source.draw(&mut random), source.draw(&mut random), source.draw(&mut random), source.draw(&mut random)];
        for row in 0..4 {
            let at = (4 * tile + row) * WIDTH + lane;
            if at < len {
                out[at] = values[row];
            }
        }
    })
}

#[portable]
trait Distribution<T>: Portable {
    fn draw(&self, random: &mut Random) -> T;
}

#[derive(Clone, Copy, Portable)]
struct Integers<I> {
    start: I,
    end: I,
}

#[portable]
impl<I: Integer> Distribution<I> for Integers<I> {
    fn draw(&self, random: &mut Random) -> I {
        random.range(self.start..self.end)
    }
}

#[derive(Clone, Copy, Portable)]
struct Uniform<T> {
    start: T,
    end: T,
    last: T,
}

#[portable]
impl<T: Real> Distribution<T> for Uniform<T> {
    /// Weighs the two ends, because the distance between them may overflow.
    fn draw(&self, random: &mut Random) -> T {
        let share = random.uniform::<T>();
        let value = share.mul_add(self.end, (-share).mul_add(self.start, self.start));
        if value < self.start {
            self.start
        } else if value > self.last {
            self.last
        } else {
            value
        }
    }
}

#[derive(Clone, Copy, Portable)]
struct Normal<T> {
    mean: T,
    deviation: T,
}

#[portable]
impl<T: Real> Distribution<T> for Normal<T> {
    fn draw(&self, random: &mut Random) -> T {
        random.normal::<T>().mul_add(self.deviation, self.mean)
    }
}
