//! Where a key may be in a map's table, and how kernels read one.
//!
//! The table is probed linearly, and is at most half full. A slot whose key is zero is empty, so zeroed memory is an
//! empty table whose values can be added to at once. The key zero has the last slot to itself, and is stored there as one.

use parloom_macros::portable;

use crate::array::View;
use crate::value::{Integer, Zeroable};

/// The most slots that a key is looked for in. In a half-full table, fewer than one key in 10^20 would need more.
const MAX_PROBES: usize = 256;

/// A key's first slot comes from 32 bits of its hash.
pub(super) const MAX_CAPACITY: usize = (1 << 31) - 1;

/// The slots after the last first one spare a search from wrapping around.
pub(super) fn slots_for(capacity: usize) -> usize {
    2 * capacity + MAX_PROBES + 1
}

/// The finaliser of SplitMix64. Each size of table has a hash of its own, so keys that crowd one are spread in the next.
#[portable]
pub(super) fn hash_of<K: Integer>(key: K, slots: usize) -> u64 {
    let mixed = key.cast::<u64>() ^ (slots as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

/// What a key is stored as, and the start and end of the slots that may hold it.
#[portable]
pub(super) fn search_for<K: Integer>(key: K, slots: usize) -> (K, usize, usize) {
    let homes = (slots - MAX_PROBES - 1) as u64;
    let first = (((hash_of(key, slots) >> 32) * homes) >> 32) as usize;
    if key == K::ZERO { (K::ONE, slots - 1, slots) } else { (key, first, first + MAX_PROBES) }
}

/// The key that a slot holds, if any.
#[portable]
pub(super) fn key_in<K: Integer>(stored: K, slot: usize, slots: usize) -> Option<K> {
    (stored != K::ZERO).then_some(if slot + 1 == slots { K::ZERO } else { stored })
}

/// A borrow of a [`Map`](super::Map), through which kernels read it.
#[portable]
#[derive(Clone, Copy, Debug)]
pub struct MapView<'a, K: Integer, V: Zeroable> {
    pub(super) table: View<'a, (K, V), 1>,
}

#[portable]
impl<K: Integer, V: Zeroable> MapView<'_, K, V> {
    pub(super) fn slot_of(self, key: K) -> Option<usize> {
        let (stored, first, end) = search_for(key, self.table.len());
        for slot in first..end {
            let seen = self.table[slot].0;
            if seen == stored {
                return Some(slot);
            }
            if seen == K::ZERO {
                break;
            }
        }
        None
    }

    /// The same borrow, so that a kernel can write `map.view()` as the host does.
    pub fn view(self) -> Self {
        self
    }

    /// As [`Map::slots`](super::Map::slots).
    pub fn slots(self) -> usize {
        self.table.len()
    }

    /// Whether the map has this key.
    pub fn contains(self, key: K) -> bool {
        self.slot_of(key).is_some()
    }

    /// The key's value, if the map has it.
    pub fn get(self, key: K) -> Option<V> {
        self.slot_of(key).map(|slot| self.table[slot].1)
    }

    /// The key and value in a slot, if it has any. A launch over [`0..map.slots()`](super::Map::slots) meets each once.
    #[track_caller]
    pub fn entry(self, slot: usize) -> Option<(K, V)> {
        let (stored, value) = self.table[slot];
        key_in(stored, slot, self.table.len()).map(|key| (key, value))
    }
}
