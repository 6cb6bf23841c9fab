//! What a scan on the host does between its two closures.

use std::mem::MaybeUninit;

use crate::backend::{Chain, Link, Share};
use crate::reducer::{Folds, Tree, cells_for, sweep_down, sweep_up};

/// The iterations whose values wait in the cache between the closures. A power of two, so that a block is a subtree.
pub(super) const BLOCK: usize = 8192;

/// What passes from each block to the next.
pub(super) struct Carry<V, R: Folds<V>> {
    pub total: R::Accumulator,
    /// Serves in place of the running total where the order is fixed.
    blocks: Tree<V, R>,
}

/// One share's room for a block: its values, and where the order is fixed, its prefixes.
pub(super) struct Room<V, R: Folds<V>> {
    pub values: *mut V,
    pub prefixes: Option<*mut R::Accumulator>,
}

impl<V: Copy, R: Folds<V>> Carry<V, R> {
    pub fn chain(count: u64) -> Chain<Self> {
        Chain::new(Self { total: R::empty(), blocks: Tree::new() }, count, BLOCK as u64)
    }
}

impl<V: Copy, R: Folds<V>> Room<V, R> {
    pub fn bytes(ordered: bool) -> usize {
        BLOCK * (size_of::<V>() + if ordered { size_of::<R::Accumulator>() } else { 0 })
    }

    /// The share's state has [`bytes`](Self::bytes) bytes.
    pub fn of(share: &Share<'_>, ordered: bool) -> Self {
        let values = share.state().cast::<V>();
        Self { values, prefixes: ordered.then(|| values.wrapping_add(BLOCK).cast()) }
    }

    /// Gives the block's first prefix, and writes all of them if it has room for them. `None` means that a block failed.
    ///
    /// # Safety
    /// The room is this thread's, and holds a value for each of the link's positions. `total` is their fold.
    #[inline(never)]
    pub unsafe fn pass_on(&self, link: Link<'_, Carry<V, R>>, total: R::Accumulator) -> Option<R::Accumulator> {
        let Some(prefixes) = self.prefixes else {
            return link.pass_on(|carry| {
                let before = carry.total;
                carry.total = R::combine(before, total);
                before
            });
        };
        let (chain, block) = (link.chain(), link.positions());
        let len = (block.end - block.start) as usize;
        // SAFETY: the caller's promise. A block needs at most `BLOCK` cells, and each is written before it is read.
        let (values, cells) = unsafe {
            let values = std::slice::from_raw_parts(self.values, len);
            let cells = std::slice::from_raw_parts_mut(prefixes.cast::<MaybeUninit<_>>(), cells_for(len));
            for ((cell, value), position) in cells.iter_mut().zip(values).zip(block.clone()) {
                cell.write(R::combine(R::empty(), R::lift(*value, position)));
            }
            cells[len..].fill(MaybeUninit::new(R::empty()));
            (values, std::slice::from_raw_parts_mut(prefixes, cells_for(len)))
        };
        let total = sweep_up::<V, R>(cells);
        let before = link.pass_on(|carry| {
            let before = carry.blocks.prefix();
            carry.blocks.push(block.start / BLOCK as u64, total);
            before
        })?;
        sweep_down::<V, R>(cells, before);
        if block.end == chain.count() {
            chain.carried().total = R::extend(cells[len - 1], values[len - 1], block.end - 1);
        }
        Some(before)
    }
}
