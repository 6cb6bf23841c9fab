//! A pass on a CPU. A thread sorts a chunk by the digit within its cache, and then copies out each digit's run.
//!
//! Scattering straight to the array would miss the cache in 256 streams at once, and all of them in one set where the
//! digits are equally frequent.

use super::{DIGITS, Key, Pass, Passes, bytes_of_each, digit};
use crate::array::Array;
use crate::device::Device;
use crate::error::Result;
use crate::team::Teams;
use crate::value::Portable;
use crate::{Hint, Sum, parallel_for, parallel_scan};

/// Well within a core's own cache, and no power of two, so that runs of equal length start in different sets.
const CHUNK_BYTES: usize = 200_000;

/// By chunk and digit: how many such keys there are, and where the first goes.
type Runs = Array<[u32; 2], 2>;

pub(super) fn passes<K: Key, V: Portable, const VALUES: bool>(
    device: &Device,
    label: &str,
    len: usize,
) -> Result<Passes<K, V>> {
    let chunks = len.div_ceil(CHUNK_BYTES.div_ceil(bytes_of_each::<K, V>(VALUES)));
    let mut runs = Array::uninitialised(device, label, [chunks, DIGITS].into())?;
    Ok(Box::new(move |pass| run::<K, V, VALUES>(pass, &mut runs)))
}

fn run<K: Key, V: Portable, const VALUES: bool>(pass: Pass<'_, K, V>, runs: &mut Runs) -> Result<()> {
    let Pass { keys, values, mut to_keys, mut to_values, shift } = pass;
    let (device, len, [chunks, _]) = (keys.device(), keys.len(), runs.shape());
    let chunk_len = len.div_ceil(chunks);
    // However few the chunks, each is worth a core. Neighbours write to the same lines, so they stay together.
    let teams = || Teams::new(chunks).size(1).dynamic(chunks.div_ceil(4 * device.queue.concurrency()));
    parallel_for!(device, "parloom::sort::count", teams(), |team| {
        team.single(|| {
            let (chunk, mut counts) = (team.index(), [0; DIGITS]);
            for i in chunk * chunk_len..len.min((chunk + 1) * chunk_len) {
                counts[digit(keys[i], shift)] += 1;
            }
            (0..DIGITS).for_each(|digit| runs[[chunk, digit]] = [counts[digit], 0]);
        })
    })?;
    parallel_scan!(
        device,
        "parloom::sort::scan",
        [0..DIGITS, 0..chunks],
        Sum,
        |[digit, chunk]| runs[[chunk, digit]][0],
        |[digit, chunk], before, _| runs[[chunk, digit]][1] = before,
        |_| {}
    )?;
    // SAFETY: the scan gave each chunk a range of its own for each digit, with a place for each such key.
    let (mut to_keys, mut to_values) = unsafe { (to_keys.assume_disjoint(), to_values.assume_disjoint()) };
    parallel_for!(device, "parloom::sort::scatter", teams(), |team| {
        let mut sorted_keys = team.unfilled_scratch::<K, 1>([chunk_len]);
        let mut sorted_values = team.uninitialised_scratch::<V, 1>([if VALUES { chunk_len } else { 0 }]);
        team.single(|| {
            let (chunk, mut next, mut total) = (team.index(), [0; DIGITS], 0);
            for digit in 0..DIGITS {
                next[digit] = total;
                total += runs[[chunk, digit]][0];
            }
            for i in chunk * chunk_len..len.min((chunk + 1) * chunk_len) {
                let key = keys[i];
                let place = next[digit(key, shift)];
                next[digit(key, shift)] = place + 1;
                sorted_keys[place] = key;
                if VALUES {
                    sorted_values[place] = values[i];
                }
            }
            for digit in 0..DIGITS {
                let [count, to] = runs[[chunk, digit]].map(|number| number as usize);
                let from = next[digit] as usize - count;
                (0..count).for_each(|k| to_keys[to + k] = sorted_keys[from + k]);
                if VALUES {
                    (0..count).for_each(|k| to_values[to + k] = sorted_values[from + k]);
                }
            }
        })
    })
}
