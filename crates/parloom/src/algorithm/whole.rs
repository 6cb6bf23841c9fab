//! The algorithms that are one loop or reduction over all the values.

use crate::array::{View, ViewMut};
use crate::error::Result;
use crate::reducer::{All, MaxLoc, MinLoc};
use crate::value::{Number, Portable};
use crate::{parallel_for, parallel_reduce};

/// Reverses the values in place. Nothing waits.
///
/// # Errors
/// The view comes from a slice outside its array, or the device fails.
pub fn reverse<T: Portable>(values: ViewMut<'_, T, 1>) -> Result<()> {
    let (device, len) = (values.view().device(), values.len());
    let (mut front, mut back) = values.split_at(0, len.div_ceil(2))?;
    let pairs = back.len();
    parallel_for!(device, "parloom::reverse", 0..pairs, |at| {
        (front[at], back[pairs - 1 - at]) = (back[pairs - 1 - at], front[at]);
    })
}

/// Whether each value is at most the next, as [`slice::is_sorted`] tells. A NaN is in order with nothing.
///
/// # Errors
/// The view comes from a slice outside its array, or a kernel in the queue has failed.
pub fn is_sorted<T: Number>(values: View<'_, T, 1>) -> Result<bool> {
    parallel_reduce!(values.device(), "parloom::is_sorted", 1..values.len(), All, |at| values[at - 1] <= values[at])
}

/// The least value and its first index, or `None` where there is no value but NaN.
///
/// # Errors
/// As for [`is_sorted`].
pub fn min_element<T: Number>(values: View<'_, T, 1>) -> Result<Option<(T, usize)>> {
    parallel_reduce!(values.device(), "parloom::min_element", 0..values.len(), MinLoc, |at| values[at])
}

/// The greatest value and its first index, or `None` where there is no value but NaN.
///
/// # Errors
/// As for [`is_sorted`].
pub fn max_element<T: Number>(values: View<'_, T, 1>) -> Result<Option<(T, usize)>> {
    parallel_reduce!(values.device(), "parloom::max_element", 0..values.len(), MaxLoc, |at| values[at])
}
