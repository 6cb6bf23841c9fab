//! Algorithms on runs of equal neighbours.

use super::expansion::select;
use crate::array::View;
use crate::container::List;
use crate::error::Result;
use crate::parallel_scan;
use crate::reducer::{Reducer, Segmented, Sum, Unreset};
use crate::value::{Number, Portable, Zeroable};

/// The first value of each run of equal ones, as [`Vec::dedup`] leaves them. The list has room for all the values.
///
/// # Errors
/// Memory is short, or a kernel in the queue has failed.
pub fn unique<T: Number>(values: View<'_, T, 1>) -> Result<List<T>> {
    select(values, |device, values, firsts| {
        parallel_scan!(
            device,
            "parloom::unique",
            0..values.len(),
            Sum,
            |at| (at == 0 || values[at] != values[at - 1]) as usize,
            |at, run, starts| {
                if starts != 0 {
                    firsts[run].store_parts(values[at]);
                }
            }
        )
    })
}

/// The key of each run of equal keys, and its values combined in order. Each list has room for all the values.
///
/// The reducer is any that a scan takes and whose result an array can hold. Sort by key first, to get each key once.
///
/// # Errors
/// The two lengths differ, the two arrays are on different devices, or as for [`unique`].
pub fn reduce_by_key<K: Number, V: Portable, R: Reducer<V, usize, Output: Zeroable>>(
    keys: View<'_, K, 1>,
    values: View<'_, V, 1>,
    reducer: R,
) -> Result<(List<K>, List<R::Output>)> {
    let len = keys.paired_len(values)?;
    let mut totals = List::with_capacity(&keys.device(), values.label(), len)?;
    let firsts = select(keys, |device, keys, firsts| {
        totals.write(|totals| {
            // One position more, which starts a run of its own and so ends the last.
            let (starts, _) = parallel_scan!(
                device,
                "parloom::reduce_by_key",
                0..if len == 0 { 0 } else { len + 1 },
                Unreset((Sum, Segmented(reducer))),
                |at| {
                    let starts = at == 0 || at == len || keys[at] != keys[at - 1];
                    (starts as usize, (starts, values[at.min(len - 1)]))
                },
                |at, (run, total), (starts, _)| {
                    if starts != 0 && at < len {
                        firsts[run].store_parts(keys[at]);
                    }
                    if starts != 0 && at > 0 {
                        totals[run - 1].store_parts(total);
                    }
                }
            )?;
            Ok(starts.saturating_sub(1))
        })
    })?;
    Ok((firsts, totals))
}
