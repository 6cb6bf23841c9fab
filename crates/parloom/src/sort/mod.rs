//! Sorts of arrays and views of rank 1, on the device that holds them.
//!
//! All are stable, and give the same result on every device. Each goes through the queue of its first array, and takes
//! at most `u32::MAX` elements. A [`Team`](crate::Team) has sorts of its own, for use inside a kernel.
//!
//! ```
//! use parloom::prelude::*;
//! use parloom::sort::sort_by_key;
//!
//! # fn main() -> parloom::Result<()> {
//! # let dev = Device::from_env()?;
//! let mut depths = Array::from_slice(&dev, "depths", [4], &[2.5, -1.0, 2.5, 0.0_f32])?;
//! let mut ids = Array::from_slice(&dev, "ids", [4], &[10, 11, 12, 13_u32])?;
//! sort_by_key(depths.view_mut(), ids.view_mut())?;
//! assert_eq!(ids.to_vec()?, [11, 13, 10, 12]);
//! # Ok(())
//! # }
//! ```

mod bins;
mod key;
mod merge;
mod radix;
#[doc(hidden)]
pub(crate) mod team;

pub use bins::bin_sort;
pub use key::{Descending, Key, Order};

use crate::array::{Array, View, ViewMut};
use crate::error::{Error, ErrorKind, Result};
use crate::irregular::UniqueIndices;
use crate::value::Portable;
use crate::{parallel_for, portable};

/// Sorts numbers into ascending order, in time proportional to their number.
///
/// # Errors
/// There are too many, or the device has no room for a copy of them. They are then untouched.
pub fn sort<K: Key>(keys: ViewMut<'_, K, 1>) -> Result<()> {
    sortable_len(keys.view())?;
    let bits = radix::bits_that_may_differ(keys.view())?;
    radix::sort::<K, K, false>(keys, None, bits)
}

/// As [`sort`], and moves each value with the key at its index.
///
/// # Errors
/// As for [`sort`], or the two differ in length or device. Both are then untouched.
pub fn sort_by_key<K: Key, V: Portable>(keys: ViewMut<'_, K, 1>, values: ViewMut<'_, V, 1>) -> Result<()> {
    keys.view().paired_len(values.view())?;
    sortable_len(keys.view())?;
    values.view().usable()?.expect_device(&keys.view().device().queue)?;
    let bits = radix::bits_that_may_differ(keys.view())?;
    radix::sort::<K, V, true>(keys, Some(values), bits)
}

/// Sorts by a comparison, in time proportional to `n log n`, and waits for the result.
///
/// # Errors
/// As for [`sort`], or the comparison panics, or it is found not to be an order. Whatever it does, the sort ends, and
/// leaves the same items in some order.
pub fn sort_by<T: Portable>(items: ViewMut<'_, T, 1>, order: impl Order<T>) -> Result<()> {
    sortable_len(items.view())?;
    merge::sort(items, order)
}

/// The indices of the keys in sorted order: `keys[result[0]]` is the least.
///
/// # Errors
/// As for [`sort`].
pub fn permutation<K: Key>(keys: View<'_, K, 1>) -> Result<UniqueIndices<u32>> {
    sortable_len(keys)?;
    sort_with_indices(keys.to_array()?.view_mut(), radix::bits_that_may_differ(keys)?)
}

/// As [`permutation`], by a comparison.
///
/// # Errors
/// As for [`sort_by`].
pub fn permutation_by<T: Portable>(items: View<'_, T, 1>, order: impl Order<T>) -> Result<UniqueIndices<u32>> {
    let (len, device) = (sortable_len(items)?, items.device());
    let mut numbered = Array::<(T, u32), 1>::uninitialised(&device, items.label(), [len].into())?;
    parallel_for!(device, "parloom::sort::number", 0..len, |i| numbered[i] = (items[i], i as u32))?;
    merge::sort(numbered.view_mut(), ByFirst(order))?;
    let mut indices = Array::uninitialised(&device, "permutation", [len].into())?;
    parallel_for!(device, "parloom::sort::indices", 0..len, |i| indices[i] = numbered[i].1)?;
    // SAFETY: whatever the comparison does, the sort only rearranges the numbered items.
    unsafe { UniqueIndices::of_permutation(indices) }
}

#[derive(Clone, Copy, crate::Portable)]
struct ByFirst<O>(O);

#[portable]
impl<T: Portable, O: Order<T>> Order<(T, u32)> for ByFirst<O> {
    fn precedes(&self, a: (T, u32), b: (T, u32)) -> bool {
        self.0.precedes(a.0, b.0)
    }
}

/// Sorts keys that differ only in `bits`, and gives the index that each came from.
fn sort_with_indices<K: Key>(keys: ViewMut<'_, K, 1>, bits: u64) -> Result<UniqueIndices<u32>> {
    let (len, device) = (keys.len(), keys.view().device());
    let mut indices = Array::uninitialised(&device, "permutation", [len].into())?;
    parallel_for!(device, "parloom::sort::count_up", 0..len, |i| indices[i] = i as u32)?;
    radix::sort::<K, u32, true>(keys, Some(indices.view_mut()), bits)?;
    // SAFETY: the sort only rearranges the indices.
    unsafe { UniqueIndices::of_permutation(indices) }
}

/// Places are counted in 32 bits.
fn sortable_len<T: Portable>(view: View<'_, T, 1>) -> Result<usize> {
    let (label, len) = (view.usable()?.label(), view.len());
    if u32::try_from(len).is_err() {
        let message = format!("array `{label}`: a sort takes fewer than 2^32 elements, not {len}; sort it in slices");
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    Ok(len)
}
