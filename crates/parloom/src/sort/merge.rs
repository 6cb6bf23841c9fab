//! A merge sort. Each team sorts a tile in scratch, and then each pass merges runs in pairs, a tile of output to a team.
//!
//! Threads share a merge by each searching for where its own output starts in the two runs. Under a comparison that is
//! not an order their parts may overlap, which would lose items. So each checks that it ends where the next begins, and
//! nothing is overwritten unless all did.

use super::Order;
use crate::array::{Array, View, ViewMut};
use crate::device::Device;
use crate::error::{Error, ErrorKind, Result};
use crate::team::{Team, Teams};
use crate::value::Portable;
use crate::{All, parallel_for, parallel_reduce, portable};

/// A tile is two to this power of runs, each of which one thread sorts first.
const LEVELS: u32 = 8;
const THREADS: usize = 1 << LEVELS;

/// Odd, so that neighbouring threads use different banks, and short enough for two tiles to fit on chip.
const fn run_len<T>() -> usize {
    match size_of::<T>() {
        ..=8 => 7,
        9..=24 => 3,
        _ => 1,
    }
}

/// How a tile of `len` items divides into pairs of runs, and each of those among threads.
#[derive(Clone, Copy, crate::Portable)]
struct Pairs {
    len: usize,
    /// The lengths of a first run, and of both together.
    left: usize,
    both: usize,
    /// Two to this power of threads share a pair.
    sharing: u32,
}

pub(super) fn sort<T: Portable>(mut items: ViewMut<'_, T, 1>, order: impl Order<T>) -> Result<()> {
    let (len, tile) = (items.len(), THREADS * run_len::<T>());
    let spare_len = if len > tile { len } else { 0 };
    let mut spare = Array::uninitialised(&items.view().device(), items.view().label(), [spare_len].into())?;
    let mut lefts = Array::uninitialised(&spare.device(), spare.label(), [spare_len.div_ceil(tile)].into())?;
    let mut outcome = sort_tiles(items.view_mut(), order);
    let (mut width, mut in_spare) = (tile, false);
    while outcome == Ok(true) && width < len {
        let (from, to) = if in_spare { (spare.view(), items.view_mut()) } else { (items.view(), spare.view_mut()) };
        outcome = merge_runs(from, to, &mut lefts, width, order);
        in_spare ^= outcome == Ok(true);
        width *= 2;
    }
    if in_spare {
        items.copy_from(spare.view())?;
    }
    if !outcome? {
        let message = format!(
            "array `{}`: the comparison is not an order, so the items are left unsorted; \
             use `<` rather than `<=`, and `total_cmp` for floats that may be NaN",
            items.view().label()
        );
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    Ok(())
}

/// A fused multiply-add can turn an order into none: with it, `a.x * b.y - a.y * b.x` is not zero for equal points.
fn unfused(device: Device) -> Device {
    if device.queue.has_exact_singles() { device.reproducible() } else { device }
}

/// Tells whether the comparison behaved.
fn sort_tiles<T: Portable>(mut items: ViewMut<'_, T, 1>, order: impl Order<T>) -> Result<bool> {
    let (device, run, total) = (unfused(items.view().device()), run_len::<T>(), items.len());
    let (tile, shared) = (THREADS * run, device.queue.runs_lanes());
    let teams = Teams::new(total.div_ceil(tile)).size(THREADS);
    parallel_reduce!(device, "parloom::sort::tiles", teams, All, |team| {
        let first = team.index() * tile;
        let len = (total - first).min(tile);
        let mut work = team.uninitialised_scratch::<T, 2>([2, tile]);
        let mut starts = team.unfilled_scratch::<u32, 1>([THREADS]);
        team.for_each(0..len, |i| work[[0, i]] = items[first + i]);
        // SAFETY: each iteration keeps to its own run.
        team.assume_disjoint(|| {
            team.for_each(0..THREADS, |thread| {
                for next in thread * run + 1..(thread * run + run).min(len) {
                    let (item, mut place) = (work[[0, next]], next);
                    while place > thread * run && order.precedes(item, work[[0, place - 1]]) {
                        work[[0, place]] = work[[0, place - 1]];
                        place -= 1;
                    }
                    work[[0, place]] = item;
                }
            });
        });
        let mut level = 0;
        while run << level < len {
            let pairs =
                Pairs { len, left: run << level, both: 2 * run << level, sharing: if shared { level + 1 } else { 0 } };
            if !merge_pairs(team, &mut work, level as usize % 2, &mut starts, pairs, order) {
                return false;
            }
            level += 1;
        }
        let side = level as usize % 2;
        team.for_each(0..len, |i| items[first + i] = work[[side, i]]);
        true
    })
}

/// Merges runs of `width`, a whole number of tiles. `lefts` takes where each tile starts in its left run.
///
/// Tells whether the comparison behaved, without which `to` is junk.
fn merge_runs<T: Portable>(
    from: View<'_, T, 1>,
    mut to: ViewMut<'_, T, 1>,
    lefts: &mut Array<usize, 1>,
    width: usize,
    order: impl Order<T>,
) -> Result<bool> {
    let (device, total, tile) = (unfused(from.device()), from.len(), THREADS * run_len::<T>());
    let (tiles, sharing) = (total.div_ceil(tile), if device.queue.runs_lanes() { LEVELS } else { 0 });
    parallel_for!(device, "parloom::sort::split", 0..tiles, |number| {
        let runs = runs_around(number * tile, width, total);
        lefts[number] = left_start(runs, number * tile, |right, left| order.precedes(from[right], from[left]));
    })?;
    parallel_reduce!(device, "parloom::sort::merge", Teams::new(tiles).size(THREADS), All, |team| {
        let first = team.index() * tile;
        let (len, [start, middle, end]) = ((total - first).min(tile), runs_around(first, width, total));
        let mut work = team.uninitialised_scratch::<T, 2>([2, tile]);
        let mut starts = team.unfilled_scratch::<u32, 1>([THREADS]);
        let next = (team.index() + 1).min(tiles - 1);
        let (left, left_end) = (lefts[team.index()], if first + len < end { lefts[next] } else { middle });
        if left_end < left || left_end - left > len {
            return false;
        }
        let (right, taken) = (middle + (first - start) - (left - start), left_end - left);
        team.for_each(0..len, |i| work[[0, i]] = from[if i < taken { left + i } else { right + i - taken }]);
        let behaved =
            merge_pairs(team, &mut work, 0, &mut starts, Pairs { len, left: taken, both: tile, sharing }, order);
        team.for_each(0..len, |i| to[first + i] = work[[1, i]]);
        behaved
    })
}

/// Where the pair of runs that holds `at` starts, where its second run does, and where it ends.
#[portable]
fn runs_around(at: usize, width: usize, len: usize) -> [usize; 3] {
    let start = at - at % (2 * width);
    [start, (start + width).min(len), (start + 2 * width).min(len)]
}

/// The first item of the left run that is still to come when the merge has reached `at`. Ties go to the left.
#[portable]
fn left_start(runs: [usize; 3], at: usize, precedes: impl Fn(usize, usize) -> bool) -> usize {
    let [start, middle, end] = runs;
    let (mut low, mut high) = (start.max(at.saturating_sub(end - middle)), middle.min(at));
    while low < high {
        let left = (low + high) / 2;
        if precedes(middle + at - left - 1, left) { high = left } else { low = left + 1 }
    }
    low
}

/// Merges row `side` of `work` into the other. Tells whether that took each item once.
#[portable]
fn merge_pairs<T: Portable>(
    team: Team,
    work: &mut ViewMut<T, 2>,
    side: usize,
    starts: &mut ViewMut<u32, 1>,
    pairs: Pairs,
    order: impl Order<T>,
) -> bool {
    let share = pairs.both >> pairs.sharing;
    let threads = pairs.len.div_ceil(share).min(THREADS);
    let runs_of = |thread: usize| {
        let start = (thread >> pairs.sharing) * pairs.both;
        [start, (start + pairs.left).min(pairs.len), (start + pairs.both).min(pairs.len)]
    };
    team.for_each(0..threads, |thread| {
        let precedes = |right: usize, left: usize| order.precedes(work[[side, right]], work[[side, left]]);
        starts[thread] = left_start(runs_of(thread), thread * share, precedes) as u32;
    });
    // SAFETY: iterations read one row, and each writes its own share of the other.
    team.assume_disjoint(|| {
        team.reduce(0..threads, All, |thread| {
            let ([_, middle, end], first) = (runs_of(thread), thread * share);
            let (mut left, stop) = (starts[thread] as usize, end.min(first + share));
            let (mut at, mut right) = (first, middle + first - left);
            // No branch here depends on the comparison, which a CPU could not predict.
            while at < stop && left < middle && right < end {
                let (a, b) = (work[[side, left]], work[[side, right]]);
                let is_right = order.precedes(b, a);
                work[[1 - side, at]] = if is_right { b } else { a };
                (at, left, right) = (at + 1, left + usize::from(!is_right), right + usize::from(is_right));
            }
            let rest = if left < middle { left } else { right };
            (0..stop - at).for_each(|k| work[[1 - side, at + k]] = work[[side, rest + k]]);
            left = middle.min(left + stop - at);
            stop == end || left == starts[thread + 1] as usize
        })
    })
}
