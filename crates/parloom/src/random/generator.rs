//! One stream of random numbers, and its distributions.

use std::ops::Range;

use parloom_macros::{Portable, portable};

use super::normal::normal_pair;
use super::philox::block_of;
use crate::value::{Integer, Number, Real};

/// A stream of random numbers from the counter-based generator Philox4x32-10. It is not fit for cryptography.
///
/// Making one costs nothing, so each iteration makes its own. The same calls give the same bits on every device and on
/// the host. It is a portable value, so an array can keep it from one kernel to the next.
///
/// ```
/// # use parloom::{prelude::*, random::Random};
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let mut dice = Array::<u8, 1>::zeros(&dev, "dice", [100])?;
/// parallel_for!(dev, "throw", 0..100, |i| dice[i] = Random::new(42, i).range(1..7))?;
/// assert_eq!(dice.get([9])?, Random::new(42, 9).range(1..7));
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Portable)]
pub struct Random {
    seed: u64,
    stream: u64,
    /// The next to be computed.
    block: u64,
    /// What is left of the last block, with the next word lowest.
    words: (u64, u64),
    words_left: u32,
    /// The bits of the second normal value of a pair.
    spare: u64,
    /// The size of its type, or zero if there is none.
    spare_size: u32,
}

#[portable]
impl Random {
    /// The start of a stream, whose number is taken `as u64`. Different seeds, and different streams of one seed, are independent.
    #[inline]
    #[must_use]
    pub fn new<I: Integer>(seed: u64, stream: I) -> Self {
        Self::at(seed, stream, 0)
    }

    /// The same stream from a later block, at no cost. It has 2^64 blocks, each of four 32-bit words.
    ///
    /// `Random::at(seed, particle, step << 32)` gives each particle fresh numbers at each step, with no state to keep.
    #[inline]
    #[must_use]
    pub fn at<I: Integer>(seed: u64, stream: I, block: u64) -> Self {
        Self { seed, stream: stream.cast(), block, words: (0, 0), words_left: 0, spare: 0, spare_size: 0 }
    }

    #[inline]
    fn next_block_unless_left(&mut self, words: u32) {
        if self.words_left < words {
            self.words = block_of(self.seed, self.block, self.stream);
            (self.block, self.words_left) = (self.block.wrapping_add(1), 4);
        }
        self.words_left -= words;
    }

    /// The next word.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        self.next_block_unless_left(1);
        let (low, high) = self.words;
        self.words = ((low >> 32) | (high << 32), high >> 32);
        low as u32
    }

    /// The next two words of one block, the first of them lowest. It passes over a block's last word if that is alone.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.next_block_unless_left(2);
        let (low, high) = self.words;
        self.words = (high, 0);
        low
    }

    /// An integer in the range, each exactly as likely as any other. It panics if the range is empty.
    #[track_caller]
    pub fn range<I: Integer>(&mut self, range: Range<I>) -> I {
        let (start, end) = (range.start, range.end);
        assert!(start < end, "cannot draw from the empty range {start}..{end}");
        let span = end.cast::<u64>().wrapping_sub(start.cast());
        let offset = if const { size_of::<I>() < 8 } || span <= u32::MAX as u64 {
            self.below_u32(span as u32) as u64
        } else {
            self.below_u64(span)
        };
        start.cast::<u64>().wrapping_add(offset).cast()
    }

    /// Lemire's method, which seldom divides.
    #[inline]
    fn below_u32(&mut self, span: u32) -> u32 {
        loop {
            let scaled = (self.next_u32() as u64).wrapping_mul(span as u64);
            if scaled as u32 >= span || scaled as u32 >= span.wrapping_neg() % span {
                return (scaled >> 32) as u32;
            }
        }
    }

    /// Kernels have no 128-bit product, so this draws just enough bits, in fewer than two tries on average.
    #[inline]
    fn below_u64(&mut self, span: u64) -> u64 {
        loop {
            let offset = self.next_u64() >> (span - 1).leading_zeros();
            if offset < span {
                return offset;
            }
        }
    }

    /// A float that is at least 0 and below 1: a multiple of 2^-24 for `f32`, and of 2^-53 for `f64`.
    pub fn uniform<T: Real>(&mut self) -> T {
        if const { size_of::<T>() == 4 } {
            ((self.next_u32() >> 8) as f32 * const { f32::EPSILON / 2.0 }).cast()
        } else {
            ((self.next_u64() >> 11) as f64 * const { f64::EPSILON / 2.0 }).cast()
        }
    }

    /// A float from the normal distribution with mean 0 and standard deviation 1.
    ///
    /// Values come in pairs, so every second call of one type is nearly free.
    pub fn normal<T: Real>(&mut self) -> T {
        if const { size_of::<T>() == 4 } { self.normal_f32().cast() } else { self.normal_f64().cast() }
    }

    #[inline]
    fn normal_f32(&mut self) -> f32 {
        if self.spare_size == 4 {
            self.spare_size = 0;
            return f32::from_bits(self.spare as u32);
        }
        let bits = self.next_u64();
        let (first, second) = normal_pair::<f32>((bits << 32) | (1 << 31), (bits >> 32 << 32) | (1 << 31));
        (self.spare, self.spare_size) = (second.to_bits() as u64, 4);
        first
    }

    #[inline]
    fn normal_f64(&mut self) -> f64 {
        if self.spare_size == 8 {
            self.spare_size = 0;
            return f64::from_bits(self.spare);
        }
        let (first, second) = normal_pair::<f64>(self.next_u64() | 1, self.next_u64());
        (self.spare, self.spare_size) = (second.to_bits(), 8);
        first
    }
}
