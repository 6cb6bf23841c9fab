//! How kernels add to a map. One compare-and-swap claims a slot, and a claimed slot never changes its key.

use parloom_macros::portable;

use super::table::{hash_of, search_for};
use super::tally::AtomicTally;
use crate::array::AtomicView;
use crate::container::AtomicBitset;
use crate::value::{Integer, Number, Zeroable};

/// Once a key has been refused the call will be undone, so other searches give up after this many slots.
const PATIENCE: usize = 8;

#[portable]
#[derive(Clone, Copy, Debug)]
pub(super) struct Claims<'a, K: Integer, V: Zeroable> {
    pub table: AtomicView<'a, (K, V), 1>,
    pub tally: AtomicTally<'a>,
}

#[portable]
impl<K: Integer, V: Zeroable> Claims<'_, K, V> {
    /// The key's slot and whether this call claimed it, or `None` where there is no room.
    fn claim(self, key: K) -> Option<(usize, bool)> {
        let slots = self.table.shape()[0];
        let (stored, first, end) = search_for(key, slots);
        for slot in first..end {
            let mut seen = self.table[slot].0.load();
            if seen == K::ZERO {
                let Err(rival) = self.table[slot].0.compare_exchange(K::ZERO, stored) else {
                    self.tally.add();
                    return Some((slot, true));
                };
                seen = rival;
            }
            if seen == stored {
                return Some((slot, false));
            }
            if slot == first + PATIENCE && self.tally.has_refused() {
                break;
            }
        }
        self.tally.refuse(hash_of(key, slots));
        None
    }
}

/// What a kernel inserts into a [`Map`](super::Map) through.
#[portable]
#[derive(Clone, Copy, Debug)]
pub struct Inserter<'a, K: Integer, V: Zeroable> {
    pub(super) claims: Claims<'a, K, V>,
    /// The slots to empty if the call is undone. A map that was empty needs no marks.
    pub(super) fresh: AtomicBitset<'a>,
    pub(super) marks: bool,
}

#[portable]
impl<K: Integer, V: Zeroable> Inserter<'_, K, V> {
    fn new_slot(self, key: K) -> Option<usize> {
        let (slot, is_new) = self.claims.claim(key)?;
        if is_new && self.marks {
            self.fresh.insert(slot);
        }
        is_new.then_some(slot)
    }

    /// Adds the key with this value unless the map has it, and tells whether it did.
    ///
    /// Of the iterations that bring one new key, exactly one gets `true`, and its value stays.
    pub fn insert(self, key: K, value: V) -> bool {
        let Some(slot) = self.new_slot(key) else { return false };
        self.claims.table[slot].1.store_parts(value);
        true
    }

    /// As [`insert`](Self::insert) with a value of zero bytes, or into a [`Set`](super::Set).
    pub fn insert_key(self, key: K) -> bool {
        self.new_slot(key).is_some()
    }
}

/// What a kernel combines values into a [`Map`](super::Map) through. A new key's value starts at zero.
#[portable]
#[derive(Clone, Copy, Debug)]
pub struct Accumulator<'a, K: Integer, V: Number> {
    pub(super) claims: Claims<'a, K, V>,
}

#[portable]
impl<K: Integer, V: Number> Accumulator<'_, K, V> {
    /// Adds to the key's value. Integers wrap.
    pub fn add(self, key: K, amount: V) {
        if let Some((slot, _)) = self.claims.claim(key) {
            self.claims.table[slot].1.fetch_add(amount);
        }
    }

    /// Replaces the key's value by a function of it, which is called again if another iteration got there first.
    ///
    /// A new key's value is zero here too. For a least value or a product, first insert each key with the identity.
    pub fn update<F: Fn(V) -> V>(self, key: K, change: F) {
        if let Some((slot, _)) = self.claims.claim(key) {
            let _ = self.claims.table[slot].1.fetch_update(|old| Some(change(old)));
        }
    }
}
