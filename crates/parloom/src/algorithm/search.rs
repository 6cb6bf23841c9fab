//! Binary search, inside kernels.

use parloom_macros::portable;

use crate::array::View;
use crate::value::{Number, Portable};

/// In a kernel: the index of the first value that fails the test, where all that pass come first.
///
/// If they do not, it is still some index up to the length.
#[portable]
#[track_caller]
pub fn partition_point<T: Portable, F: Fn(T) -> bool>(values: View<'_, T, 1>, test: F) -> usize {
    let (mut low, mut high) = (0, values.len());
    while low < high {
        let middle = low + (high - low) / 2;
        if test(values[middle]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// In a kernel: how many of the sorted values are below `value`.
#[portable]
pub fn lower_bound<T: Number>(sorted: View<'_, T, 1>, value: T) -> usize {
    partition_point(sorted, |other| other < value)
}

/// In a kernel: how many of the sorted values are at most `value`.
#[portable]
pub fn upper_bound<T: Number>(sorted: View<'_, T, 1>, value: T) -> usize {
    partition_point(sorted, |other| other <= value)
}

/// In a kernel: the first index of `value` among the sorted values.
#[portable]
pub fn binary_search<T: Number>(sorted: View<'_, T, 1>, value: T) -> Option<usize> {
    let at = lower_bound(sorted, value);
    (at < sorted.len() && sorted[at] == value).then_some(at)
}
