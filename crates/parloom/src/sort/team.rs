//! Sorts within a team: a bitonic network, which needs no memory and only ever swaps.

use std::ops::Range;

use parloom_macros::extension;

use super::Key;
use crate::array::ViewMut;
use crate::portable;
use crate::team::Team;
use crate::value::{Integer, Portable};

#[extension(TeamSorts: Sized)]
impl Team {
    fn sort_unstable<K: Key, I: Integer>(self, keys: &mut ViewMut<K, 1>, range: Range<I>) {
        self.sort_unstable_by(keys, range, |a, b| a.ordinal() < b.ordinal());
    }

    fn sort_unstable_by_key<K: Key, V: Portable, I: Integer>(
        self,
        keys: &mut ViewMut<K, 1>,
        values: &mut ViewMut<V, 1>,
        range: Range<I>,
    ) {
        assert!(keys.len() == values.len(), "a team cannot sort {} keys with {} values", keys.len(), values.len());
        network(self, range, keys.len(), |low, high| {
            if keys[high].ordinal() < keys[low].ordinal() {
                (keys[low], keys[high]) = (keys[high], keys[low]);
                (values[low], values[high]) = (values[high], values[low]);
            }
        });
    }

    fn sort_unstable_by<T: Portable, I: Integer, F: Fn(T, T) -> bool>(
        self,
        items: &mut ViewMut<T, 1>,
        range: Range<I>,
        precedes: F,
    ) {
        network(self, range, items.len(), |low, high| {
            let (a, b) = (items[low], items[high]);
            if precedes(b, a) {
                (items[low], items[high]) = (b, a);
            }
        });
    }
}

/// Calls `put_in_order`, which touches only the two indices that it is given, on each pair of the network.
///
/// Every pair puts its lesser item first. So items beyond the range, taken as infinite, would never move, and the pairs
/// that reach them can be left out.
#[portable]
#[track_caller]
fn network<I: Integer, F: FnMut(usize, usize)>(team: Team, range: Range<I>, extent: usize, mut put_in_order: F) {
    let (start, end) = (range.start.cast::<usize>(), range.end.cast::<usize>());
    assert!(start <= end && end <= extent, "a team cannot sort {}..{} of {extent} items", range.start, range.end);
    let len = end - start;
    let levels = usize::BITS - len.saturating_sub(1).leading_zeros();
    for level in 0..levels {
        for step in 0..level + 1 {
            let bit = 1_usize << (level - step);
            // The first step of a level folds each block on itself.
            let partner = if step == 0 { 2 * bit - 1 } else { bit };
            // SAFETY: `lower` takes each number without `bit` once, and `partner` maps those one to one to the rest.
            team.assume_disjoint(|| {
                team.for_each(0..(len / 2 + bit / 2).min(len), |pair| {
                    let lower = (pair & !(bit - 1)) << 1 | pair & (bit - 1);
                    let upper = lower ^ partner;
                    // The first test tells the ownership check that the team keeps to its range.
                    if lower < len && upper < len {
                        put_in_order(start + lower, start + upper);
                    }
                });
            });
        }
    }
}
