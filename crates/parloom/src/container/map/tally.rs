//! Counts the keys that kernels add to a map, and estimates how many more it had to refuse.
//!
//! Refusals alone may far exceed the keys, which can repeat. A HyperLogLog sketch tells how many differ.

use parloom_macros::portable;

use crate::array::{Array, AtomicView};
use crate::device::Device;
use crate::error::Result;

/// The estimate's standard error is 3.3%.
const REGISTERS: usize = 1024;
const ADDED: usize = 0;
const REFUSED: usize = 1;

pub(super) struct Tally {
    counts: Array<usize, 1>,
    /// The registers, and then whether any key has been refused.
    sketch: Array<u32, 1>,
}

/// No kernel reads the counts, so their updates are gathered.
#[portable]
#[derive(Clone, Copy, Debug)]
pub(super) struct AtomicTally<'a> {
    counts: AtomicView<'a, usize, 1>,
    sketch: AtomicView<'a, u32, 1>,
}

#[portable]
impl AtomicTally<'_> {
    pub(super) fn add(self) {
        self.counts[ADDED].fetch_add(1);
    }

    pub(super) fn refuse(self, hash: u64) {
        self.counts[REFUSED].fetch_add(1);
        let (register, rank) =
            (hash as usize % REGISTERS, ((hash / REGISTERS as u64) | (1 << 63)).trailing_zeros() + 1);
        if self.sketch[register].load() < rank {
            self.sketch[register].fetch_max(rank);
            self.sketch[REGISTERS].store(1);
        }
    }

    pub(super) fn has_refused(self) -> bool {
        self.sketch[REGISTERS].load() != 0
    }
}

impl Tally {
    pub fn new(device: &Device, label: &str) -> Result<Self> {
        Ok(Self { counts: Array::zeros(device, label, [2])?, sketch: Array::zeros(device, label, [REGISTERS + 1])? })
    }

    pub fn atomic(&mut self) -> AtomicTally<'_> {
        AtomicTally { counts: self.counts.atomic(), sketch: self.sketch.atomic() }
    }

    /// Waits, and gives the keys added and those refused. The second errs high, by six standard errors.
    pub fn read(&self) -> Result<(usize, usize)> {
        let counts = self.counts.to_vec()?;
        if counts[REFUSED] == 0 {
            return Ok((counts[ADDED], 0));
        }
        let estimate = distinct(&self.sketch.to_vec()?[..REGISTERS]);
        Ok((counts[ADDED], counts[REFUSED].min((1.25 * estimate) as usize + 8)))
    }
}

fn distinct(ranks: &[u32]) -> f64 {
    let (registers, unused) = (ranks.len() as f64, ranks.iter().filter(|rank| **rank == 0).count());
    let estimate = 0.7205 * registers * registers / ranks.iter().map(|rank| (-f64::from(*rank)).exp2()).sum::<f64>();
    // Few keys are better counted by the registers that they leave unused.
    if estimate < 2.5 * registers && unused > 0 { registers * (registers / unused as f64).ln() } else { estimate }
}
