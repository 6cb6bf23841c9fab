//! Grouping items by bin, as particles are grouped by cell.

use super::{sort_with_indices, sortable_len};
use crate::algorithm::lower_bound;
use crate::array::{Array, View};
use crate::error::{Error, ErrorKind, Result};
use crate::irregular::{Offsets, UniqueIndices};
use crate::value::Integer;
use crate::{Min, parallel_for, parallel_reduce};

/// Groups items into `count` bins, where item `i` belongs to `bins[i]`, and waits for the result.
///
/// It gives `(offsets, members)`: bin `b` holds the items `members[k]` for each `k` in `offsets.row(b)`, in ascending
/// order. So the iteration that takes a bin may write its items in any array.
///
/// # Errors
/// A bin is negative or not below `count`, there are 2^32 items or bins or more, or the device has too little memory.
pub fn bin_sort<I: Integer>(bins: View<'_, I, 1>, count: usize) -> Result<(Offsets<u32>, UniqueIndices<u32>)> {
    let (len, device, label) = (sortable_len(bins)?, bins.device(), bins.label());
    if u32::try_from(count).is_err() {
        let message = format!("array `{label}`: a bin sort takes fewer than 2^32 bins, not {count}; use larger bins");
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    let mut keys = Array::uninitialised(&device, label, [len].into())?;
    let stray = parallel_reduce!(device, "parloom::sort::bins", 0..len, Min, |i| {
        let bin = bins[i].cast::<usize>();
        keys[i] = bin as u32;
        if bin < count { len } else { i }
    })?;
    if stray < len {
        let message = format!(
            "array `{label}`: item {stray} is in bin {}, but there are {count} bins; clamp it, or ask for more bins",
            bins.get([stray])?
        );
        return Err(Error::new(ErrorKind::OutOfBounds, message));
    }
    let members = sort_with_indices(keys.view_mut(), count.next_power_of_two() as u64 - 1)?;

    // A search for each bin takes the same time however the items crowd, which counting by atomics would not.
    let mut starts = Array::uninitialised(&device, "offsets", [count + 1].into())?;
    parallel_for!(device, "parloom::sort::offsets", 0..count + 1, |bin| {
        starts[bin] = lower_bound(keys.view(), bin as u32) as u32;
    })?;
    Ok((Offsets::from_view(starts.view())?, members))
}
