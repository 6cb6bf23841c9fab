//! What the algorithms' macros expand to, around their one kernel. None of it is a stable API.

use std::ops::Range;

use parloom_macros::portable;

use crate::array::{AtomicView, View, ViewMut};
use crate::container::List;
use crate::device::Device;
use crate::error::Result;
use crate::parallel_for;
use crate::value::{Integer, Portable, Zeroable};

/// The values that a search tests first: about as many as a GPU reads in the time that a launch takes.
const FIRST_PART: usize = 1 << 20;

/// Gives the closure's parameter its type.
#[portable]
pub fn passes<T: Portable, F: Fn(T) -> bool>(value: T, test: F) -> bool {
    test(value)
}

#[portable]
#[track_caller]
pub fn count_in<C: Integer, T: Portable, I: Integer, F: Fn(T) -> I>(counts: AtomicView<'_, C, 1>, value: T, bin: F) {
    counts[bin(value)].fetch_add(C::ONE);
}

pub fn over<'a, T: Portable, R>(values: View<'a, T, 1>, launch: impl FnOnce(Device, View<'a, T, 1>) -> R) -> R {
    launch(values.device(), values)
}

pub fn tally<'a, 'c, T: Portable, C: Integer>(
    values: View<'a, T, 1>,
    counts: AtomicView<'c, C, 1>,
    launch: impl FnOnce(Device, View<'a, T, 1>, AtomicView<'c, C, 1>) -> Result<()>,
) -> Result<()> {
    launch(values.device(), values, counts)
}

/// Searches ever longer parts. `launch` gives the first index that it finds in one, or `usize::MAX`.
pub fn first<'a, T: Portable>(
    values: View<'a, T, 1>,
    mut launch: impl FnMut(&Device, View<'a, T, 1>, Range<usize>) -> Result<usize>,
) -> Result<Option<usize>> {
    let (device, len) = (values.device(), values.len());
    let mut part = 0..len.min(FIRST_PART);
    loop {
        let found = launch(&device, values, part.clone())?;
        if found < len || part.end == len {
            return Ok((found < len).then_some(found));
        }
        part = part.end..len.min(part.end.saturating_mul(8));
    }
}

/// `launch` stores the first items of a list, and gives how many. It holds the user's code, so it may leave gaps.
pub fn select<'a, T: Zeroable>(
    values: View<'a, T, 1>,
    launch: impl FnOnce(Device, View<'a, T, 1>, AtomicView<'_, T, 1>) -> Result<usize>,
) -> Result<List<T>> {
    let mut list = List::zeroed(&values.device(), values.label(), values.len())?;
    list.write(|kept| launch(values.device(), values, kept))?;
    Ok(list)
}

/// `launch` stores the first group from the front and the second from the back, and gives the length of the first.
pub fn regroup<T: Zeroable>(
    mut values: ViewMut<'_, T, 1>,
    launch: impl FnOnce(Device, View<'_, T, 1>, AtomicView<'_, T, 1>) -> Result<usize>,
) -> Result<usize> {
    let (device, len, mut split) = (values.view().device(), values.len(), 0);
    let groups = select(values.view(), |device, values, groups| {
        split = launch(device, values, groups)?;
        Ok(len)
    })?;
    parallel_for!(device, "parloom::partition", 0..len, |at| {
        values[at] = groups[if at < split { at } else { len - 1 - (at - split) }];
    })?;
    Ok(split)
}
