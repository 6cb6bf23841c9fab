//! A pass on a GPU. Each team sorts a tile by the digit in scratch, so that it writes runs of neighbours.

use std::marker::PhantomData;

use super::nibbles::{COUNTERS, THREADS, sort_by_nibble};
use super::{DIGITS, Key, Pass, Passes, bytes_of_each, digit};
use crate::array::Array;
use crate::device::Device;
use crate::error::Result;
use crate::team::{Team, Teams};
use crate::value::Portable;
use crate::{Sum, parallel_for, parallel_scan, portable};

/// What the kernel takes on chip beside its scratch, for its scans.
const SCAN_BYTES: usize = 2560;

/// The digits' counts. Tiles form groups, so that a tile's own take 16 bits and only the groups' are scanned.
struct Tiles<K, V, const VALUES: bool, const LARGE: bool> {
    /// By group, member and digit: the keys in that tile and the group's earlier ones.
    running: Array<u16, 3>,
    /// By group and digit: where the first such key goes.
    starts: Array<u32, 2>,
    elements: PhantomData<(K, V)>,
}

pub(super) fn passes<K: Key, V: Portable, const VALUES: bool>(
    device: &Device,
    label: &str,
    len: usize,
) -> Result<Passes<K, V>> {
    let tiles = 2 * Tiles::<K, V, VALUES, true>::LEN * bytes_of_each::<K, V>(VALUES);
    let wanted = tiles + (COUNTERS[0] * COUNTERS[1] + DIGITS) * size_of::<u32>() + SCAN_BYTES;
    if device.queue.on_chip_bytes() >= Some(wanted) {
        Tiles::<K, V, VALUES, true>::passes(device, label, len)
    } else {
        Tiles::<K, V, VALUES, false>::passes(device, label, len)
    }
}

impl<K: Key, V: Portable, const VALUES: bool, const LARGE: bool> Tiles<K, V, VALUES, LARGE> {
    /// The keys that each thread takes. An odd number keeps threads in different banks. Large tiles write longer runs,
    /// and their counts take less than 5% of their size. Small ones are for devices with 48 KiB on chip.
    const ITEMS: usize = match bytes_of_each::<K, V>(VALUES) {
        1 => 63,
        bytes @ ..=4 if LARGE => (84 / bytes - 1) | 1,
        bytes @ ..=20 if LARGE => (104 / bytes - 1) | 1,
        ..=50 if LARGE => 3,
        bytes => (68 / bytes).saturating_sub(1) | 1,
    };
    const LEN: usize = THREADS * Self::ITEMS;
    const MEMBERS: usize = if 8 * Self::LEN <= u16::MAX as usize { 8 } else { 4 };

    fn passes(device: &Device, label: &str, len: usize) -> Result<Passes<K, V>> {
        let groups = len.div_ceil(Self::MEMBERS * Self::LEN);
        let mut tiles = Self {
            running: Array::uninitialised(device, label, [groups, Self::MEMBERS, DIGITS].into())?,
            starts: Array::uninitialised(device, label, [groups, DIGITS].into())?,
            elements: PhantomData,
        };
        Ok(Box::new(move |pass| tiles.count(&pass).and_then(|()| tiles.scatter(pass))))
    }

    fn count(&mut self, pass: &Pass<'_, K, V>) -> Result<()> {
        let (Self { running, starts, .. }, &Pass { keys, shift, .. }) = (self, pass);
        let (device, len, [groups, _]) = (keys.device(), keys.len(), starts.shape());
        parallel_for!(device, "parloom::sort::count", Teams::new(groups).size(THREADS), |team| {
            let counts = team.atomic_scratch::<u32, 1>([DIGITS]);
            for member in 0..Self::MEMBERS {
                let first = (team.index() * Self::MEMBERS + member) * Self::LEN;
                for_each_in_tile(team, Self::ITEMS, first, len, |i| {
                    counts[digit(keys[first + i], shift)].fetch_add(1);
                });
                team.for_each(0..DIGITS, |digit| running[[team.index(), member, digit]] = counts[digit].load() as u16);
            }
        })?;
        parallel_scan!(
            device,
            "parloom::sort::scan",
            [0..DIGITS, 0..groups],
            Sum,
            |[digit, group]| u32::from(running[[group, Self::MEMBERS - 1, digit]]),
            |[digit, group], before, _| starts[[group, digit]] = before,
            |_| {}
        )
    }

    fn scatter(&self, pass: Pass<'_, K, V>) -> Result<()> {
        let (Self { running, starts, .. }, Pass { keys, values, mut to_keys, mut to_values, shift }) = (self, pass);
        let (device, len) = (keys.device(), keys.len());
        // SAFETY: the counts give each tile a range of its own for each digit, with a place for each such key.
        let (mut to_keys, mut to_values) = unsafe { (to_keys.assume_disjoint(), to_values.assume_disjoint()) };
        parallel_for!(device, "parloom::sort::scatter", Teams::new(len.div_ceil(Self::LEN)).size(THREADS), |team| {
            let (group, member) = (team.index() / Self::MEMBERS, team.index() % Self::MEMBERS);
            let first = team.index() * Self::LEN;
            let mut tile_keys = team.unfilled_scratch::<K, 2>([2, Self::LEN]);
            let mut tile_values = team.uninitialised_scratch::<V, 2>([2, if VALUES { Self::LEN } else { 0 }]);
            let mut counters = team.unfilled_scratch::<u32, 2>(COUNTERS);
            // By digit: a key's place in the array, less its place in the sorted tile.
            let mut moves = team.unfilled_scratch::<u32, 1>([DIGITS]);

            for_each_in_tile(team, Self::ITEMS, first, len, |i| {
                tile_keys[[0, i]] = keys[first + i];
                if VALUES {
                    tile_values[[0, i]] = values[first + i];
                }
            });
            if first + Self::LEN > len {
                // The sort is stable, so this padding stays behind every real key.
                team.for_each(len - first..Self::LEN, |i| {
                    tile_keys[[0, i]] = K::LAST;
                    if VALUES {
                        tile_values[[0, i]] = values[first];
                    }
                });
            }
            let earlier = |digit: usize| if member > 0 { u32::from(running[[group, member - 1, digit]]) } else { 0 };
            team.scan(
                0..DIGITS,
                Sum,
                |digit| u32::from(running[[group, member, digit]]) - earlier(digit),
                |digit, before, _| moves[digit] = (starts[[group, digit]] + earlier(digit)).wrapping_sub(before),
            );
            sort_by_nibble::<K, V, VALUES>(team, &mut tile_keys, &mut tile_values, &mut counters, 0, shift);
            sort_by_nibble::<K, V, VALUES>(team, &mut tile_keys, &mut tile_values, &mut counters, 1, shift + 4);
            for_each_in_tile(team, Self::ITEMS, first, len, |i| {
                let key = tile_keys[[0, i]];
                // It is never beyond the end. Saying so costs less than a check.
                let place = moves[digit(key, shift)].wrapping_add(i as u32).min((len - 1) as u32);
                to_keys[place] = key;
                if VALUES {
                    to_values[place] = tile_values[[0, i]];
                }
            });
        })
    }
}

/// Shares out the indices within the tile that starts at `first`. A whole tile gets a loop that can be unrolled.
#[portable]
fn for_each_in_tile(team: Team, items: usize, first: usize, len: usize, mut body: impl FnMut(usize)) {
    if first + THREADS * items <= len {
        team.for_each(0..THREADS, |thread| (0..items).for_each(|item| body(item * THREADS + thread)));
    } else {
        team.for_each(0..THREADS * items, |i| {
            if first + i < len {
                body(i);
            }
        });
    }
}
