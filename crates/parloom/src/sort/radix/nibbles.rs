//! A team's stable sort of a tile by four bits.
//!
//! Four bits have few enough values for each thread to have counters of its own. So this needs no atomic and no warp
//! operation, and does the same work whatever the keys.

use super::Key;
use crate::array::ViewMut;
use crate::team::Team;
use crate::value::Portable;
use crate::{Sum, portable};

pub(super) const THREADS: usize = 256;

/// A thread's word `w` counts the nibble `w` in its low half and `w + 8` in its high one.
const WORDS: usize = 8;
const BANKS: usize = 32;

/// The shape of the counters. With a gap after every `BANKS` columns, a warp meets each bank once, both when its threads
/// take their own columns and when they take pieces of a row.
pub(super) const COUNTERS: [usize; 2] = [WORDS, THREADS + BANKS];

/// The most keys that a field of four bits can count.
const TALLIED: usize = 15;

#[portable]
fn column(thread: usize) -> usize {
    thread + thread / BANKS
}

/// The row and first column of the `WORDS` counters that a thread scans.
#[portable]
fn piece(thread: usize) -> (usize, usize) {
    (thread / (THREADS / WORDS), column(thread % (THREADS / WORDS) * WORDS))
}

/// Sorts row `side` of a tile into the other row, by the bits from `shift` on. Each thread takes up to 255 neighbours.
#[portable]
pub(super) fn sort_by_nibble<K: Key, V: Portable, const VALUES: bool>(
    team: Team,
    keys: &mut ViewMut<K, 2>,
    values: &mut ViewMut<V, 2>,
    counters: &mut ViewMut<u32, 2>,
    side: usize,
    shift: u32,
) {
    let [_, len] = keys.shape();
    let items = len / THREADS;
    let nibble = |key: K| key.ordinal().wrapping_shr(shift) as u32 % 16;
    // SAFETY: a thread has a column of counters, or a piece of a row. The scan gives it places of its own in the tile.
    team.assume_disjoint(|| {
        team.for_each(0..THREADS, |thread| {
            // Counting in registers spares scratch, whose speed limits the pass. These have a byte for each nibble.
            let (mut even, mut odd) = (0_u64, 0_u64);
            for part in 0..items.div_ceil(TALLIED) {
                let mut tally = 0_u64;
                for item in TALLIED * part..items.min(TALLIED * (part + 1)) {
                    tally += 1 << (4 * nibble(keys[[side, thread * items + item]]));
                }
                even += tally & 0x0f0f_0f0f_0f0f_0f0f;
                odd += (tally >> 4) & 0x0f0f_0f0f_0f0f_0f0f;
            }
            for word in 0..WORDS {
                let bytes = if word % 2 == 0 { even } else { odd } >> (word / 2 * 8);
                counters[[word, column(thread)]] = (bytes as u32 & 0xff) | ((bytes >> 32) as u32 & 0xff) << 16;
            }
        });
        let totals = team.scan(
            0..THREADS,
            Sum,
            |thread| {
                let (row, first) = piece(thread);
                (0..WORDS).map(|k| counters[[row, first + k]]).sum::<u32>()
            },
            |thread, before, _| {
                let ((row, first), mut next) = (piece(thread), before);
                for k in 0..WORDS {
                    next += std::mem::replace(&mut counters[[row, first + k]], next);
                }
            },
        );
        team.for_each(0..THREADS, |thread| {
            for item in 0..items {
                let key = keys[[side, thread * items + item]];
                let counter = &mut counters[[nibble(key) % WORDS as u32, column(thread) as u32]];
                let (word, half) = (*counter, nibble(key) / WORDS as u32 * 16);
                *counter = word + (1 << half);
                // The keys of the high halves follow all those of the low ones. The `min` costs less than a check.
                let place = (((word + (totals << 16)) >> half) & 0xffff).min(len as u32 - 1) as usize;
                keys[[1 - side, place]] = key;
                if VALUES {
                    values[[1 - side, place]] = values[[side, thread * items + item]];
                }
            }
        });
    });
}
