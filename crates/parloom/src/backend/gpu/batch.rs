//! Launches that are waiting to be fused. None writes what another touches, so they may run in any order.

use parloom_compiler::fusion::{Footprint, Placement};
use parloom_compiler::ir::{ViewId, ViewKind};

use super::driver::Call;
use super::order::Access;
use super::variants::Variant;
use crate::backend::program::Request;

/// Bounds the time to compare a launch with those before it.
const MAX_LAUNCHES: usize = 1024;

/// Allocations are hashed into this many chains of footprints.
const CHAINS: usize = 256;

/// The launches of one variant.
pub struct Group {
    pub variant: &'static Variant,
    /// For each launch, its blocks and then its parameters.
    words: Vec<u64>,
    pub shared_bytes: u32,
}

impl Group {
    /// Each launch's blocks and parameters.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (u32, &[u64])> {
        self.words.chunks_exact(1 + self.variant.parameters.len()).map(|row| (row[0] as u32, &row[1..]))
    }
}

struct Touch {
    footprint: Footprint,
    access: Access,
    /// The one before it in its chain.
    earlier: Option<u32>,
}

#[derive(Default)]
pub struct Batch {
    /// The first `open` have launches. The rest keep their memory for later.
    groups: Vec<Group>,
    open: usize,
    launches: usize,
    touches: Vec<Touch>,
    /// How many of the touches are those of launches in the batch. The rest are of the one that asks to join.
    joined: usize,
    /// The latest read and the latest write in each chain.
    chains: Vec<[Option<u32>; 2]>,
}

fn chain_of(footprint: &Footprint) -> usize {
    (footprint.base.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CHAINS.ilog2())) as usize
}

impl Batch {
    pub fn groups(&self) -> &[Group] {
        &self.groups[..self.open]
    }

    pub fn has_launch_of(&self, variant: &Variant) -> bool {
        self.groups().iter().any(|group| std::ptr::eq(group.variant, variant))
    }

    /// Notes what the launch touches, and gives whether it is independent of those in the batch.
    pub fn consider(&mut self, request: &Request<'_>) -> bool {
        let (program, views) = (request.program, request.views);
        let place = |view: ViewId| Placement {
            base: views[view.0].allocation.on_gpu().address(),
            first: views[view.0].first.addr() as u64,
        };
        self.chains.resize(CHAINS, [None; 2]);
        self.touches.truncate(self.joined);
        for view in (0..views.len()).map(ViewId) {
            // Nothing writes validated indices.
            if !matches!(program.kernel.tables.views[view.0].kind, ViewKind::Validated { .. })
                && let Some(footprint) = Footprint::of(&program.kernel, program.reach(), request.inputs, view, place)
            {
                self.touches.push(Touch { footprint, access: program.access(view), earlier: None });
            }
        }
        self.launches < MAX_LAUNCHES && !self.touches[self.joined..].iter().any(|touch| self.is_in_the_way_of(touch))
    }

    fn is_in_the_way_of(&self, new: &Touch) -> bool {
        let meets = |latest: Option<u32>| {
            let touch = |at: Option<u32>| Some(&self.touches[at? as usize]);
            std::iter::successors(touch(latest), |later| touch(later.earlier))
                .any(|old| old.footprint.may_meet(&new.footprint))
        };
        let [reads, writes] = self.chains[chain_of(&new.footprint)];
        meets(writes) || (new.access == Access::Write && meets(reads))
    }

    /// Adds the launch that was last considered. It was independent, or the batch has been cleared since.
    pub fn add(&mut self, variant: &'static Variant, call: Call<'_>) {
        for (at, touch) in self.touches.iter_mut().enumerate().skip(self.joined) {
            let chain = &mut self.chains[chain_of(&touch.footprint)][usize::from(touch.access == Access::Write)];
            touch.earlier = chain.replace(at as u32);
        }
        (self.joined, self.launches) = (self.touches.len(), self.launches + 1);
        let at = self.groups().iter().position(|group| std::ptr::eq(group.variant, variant)).unwrap_or_else(|| {
            match self.groups.get_mut(self.open) {
                Some(unused) => (unused.variant, unused.shared_bytes) = (variant, 0),
                None => self.groups.push(Group { variant, words: Vec::new(), shared_bytes: 0 }),
            }
            self.open += 1;
            self.open - 1
        });
        let group = &mut self.groups[at];
        group.shared_bytes = group.shared_bytes.max(call.grid.shared_bytes);
        group.words.push(call.grid.blocks.into());
        group.words.extend_from_slice(call.parameters);
    }

    /// Forgets the launches in the batch, but not the one that was last considered.
    pub fn clear(&mut self) {
        self.touches.drain(..self.joined).for_each(|touch| self.chains[chain_of(&touch.footprint)] = [None; 2]);
        self.groups[..self.open].iter_mut().for_each(|group| group.words.clear());
        (self.open, self.launches, self.joined) = (0, 0, 0);
    }
}
