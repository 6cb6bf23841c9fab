//! Every sort against the standard library's stable one.

mod comparisons;
mod keys;
mod teams;

/// Lengths within a thread's run, a tile and a group of tiles, and beyond one chunk on a CPU.
const LENS: [usize; 7] = [0, 1, 2, 33, 1793, 5377, 70_001];

/// From an index and a word with no pattern: uniform, all equal, all the greatest, few values, skewed, rising, falling.
const SPREADS: [fn(u64, u64) -> u64; 7] = [
    |_, noise| noise,
    |_, _| 77,
    |_, _| u64::MAX,
    |_, noise| noise % 5 * 0x3311_0000_4000_0101,
    |_, noise| noise >> (noise % 64),
    |i, _| i,
    |i, _| !i,
];

fn words(len: usize, spread: fn(u64, u64) -> u64) -> Vec<u64> {
    let noise = |i: u64| {
        let mixed = (i + len as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(29)
    };
    (0..len as u64).map(|i| spread(i, noise(i))).collect()
}

/// Every spread at every length, but only uniform and skewed words at the longest, which the simulator is slow at.
fn inputs() -> impl Iterator<Item = Vec<u64>> {
    let spreads = |len| SPREADS.into_iter().step_by(if len > 10_000 { 4 } else { 1 });
    LENS.into_iter().flat_map(move |len| spreads(len).map(move |spread| words(len, spread)))
}

/// The indices of `0..len`, sorted stably.
fn order_by<K: Ord>(len: usize, key: impl Fn(usize) -> K) -> Vec<u32> {
    let mut order: Vec<u32> = (0..len as u32).collect();
    order.sort_by_key(|i| key(*i as usize));
    order
}
