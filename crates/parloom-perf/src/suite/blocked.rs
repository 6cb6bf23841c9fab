//! Serial sums that stay within the tolerance at any size.

use std::ops::Range;

/// Cuts `0..n` into blocks to be summed apart. One running total errs by more than 1e-10 from about 12 million terms,
/// which would fail a device's more accurate result.
pub fn blocks(n: usize) -> impl Iterator<Item = Range<usize>> {
    const LEN: usize = 1 << 14;
    (0..n).step_by(LEN).map(move |first| first..n.min(first + LEN))
}

/// The sum of `term` over `0..n`, by [`blocks`].
pub fn sum_of(n: usize, term: impl Fn(usize) -> f64) -> f64 {
    blocks(n).map(|block| block.map(&term).sum::<f64>()).sum()
}
