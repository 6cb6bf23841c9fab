//! Passes a scan's running total from each block of iterations to the next, whichever threads run them.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, PoisonError};

/// Blocks are handed out in order to running threads, so the block that one waits for is always being worked on.
pub struct Chain<T> {
    count: u64,
    block: u64,
    handed_out: AtomicU64,
    /// The positions that `total` covers. Only the block that starts there locks it, so the lock is never contended.
    covered: AtomicU64,
    total: Mutex<T>,
    broken: AtomicBool,
}

/// One block. Dropping it before its total is passed on, as a failure does, releases those who wait.
pub struct Link<'a, T> {
    chain: &'a Chain<T>,
    start: u64,
}

impl<T: Copy> Chain<T> {
    pub fn new(empty: T, count: u64, block: u64) -> Self {
        let (handed_out, covered, broken) = Default::default();
        Self { count, block, handed_out, covered, total: Mutex::new(empty), broken }
    }

    pub fn next_link(&self) -> Option<Link<'_, T>> {
        let start = self.handed_out.fetch_add(self.block, Relaxed);
        (start < self.count).then(|| Link { chain: self, start })
    }

    pub fn total(&self) -> T {
        *self.total.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Copy> Link<'_, T> {
    pub fn positions(&self) -> Range<u64> {
        self.start..self.chain.count.min(self.start + self.chain.block)
    }

    /// Waits for the total before this block, passes on `extend` of it, and gives it. `None` means that a block failed.
    pub fn pass_on(self, extend: impl FnOnce(T) -> T) -> Option<T> {
        let chain = self.chain;
        let mut spins = 0_u32;
        while chain.covered.load(Acquire) != self.start {
            if chain.broken.load(Relaxed) {
                return None;
            }
            spins = spins.saturating_add(1);
            if spins < 1000 { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
        let before = chain.total();
        *chain.total.lock().unwrap_or_else(PoisonError::into_inner) = extend(before);
        chain.covered.store(self.positions().end, Release);
        std::mem::forget(self);
        Some(before)
    }
}

impl<T> Drop for Link<'_, T> {
    fn drop(&mut self) {
        self.chain.broken.store(true, Relaxed);
    }
}
