//! Passes a scan's running total from each block of iterations to the next, whichever threads run them.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Blocks are handed out in order to running threads, so the block that one waits for is always being worked on.
pub struct Chain<T> {
    count: u64,
    block: u64,
    handed_out: AtomicU64,
    /// The positions that `carried` covers. Only the block that starts there locks it, so the lock is never contended.
    covered: AtomicU64,
    carried: Mutex<T>,
    broken: AtomicBool,
}

/// One block. Dropping it before its total is passed on, as a failure does, releases those who wait.
pub struct Link<'a, T> {
    chain: &'a Chain<T>,
    start: u64,
}

impl<T> Chain<T> {
    pub fn new(empty: T, count: u64, block: u64) -> Self {
        let (handed_out, covered, broken) = Default::default();
        Self { count, block, handed_out, covered, carried: Mutex::new(empty), broken }
    }

    pub fn next_link(&self) -> Option<Link<'_, T>> {
        let start = self.handed_out.fetch_add(self.block, Relaxed);
        (start < self.count).then(|| Link { chain: self, start })
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn carried(&self) -> MutexGuard<'_, T> {
        self.carried.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a, T> Link<'a, T> {
    pub fn chain(&self) -> &'a Chain<T> {
        self.chain
    }

    pub fn positions(&self) -> Range<u64> {
        self.start..self.chain.count.min(self.start + self.chain.block)
    }

    /// Waits for what the earlier blocks carry, and lets `extend` take this one in. `None` means that a block failed.
    pub fn pass_on<U>(self, extend: impl FnOnce(&mut T) -> U) -> Option<U> {
        let chain = self.chain;
        let mut spins = 0_u32;
        while chain.covered.load(Acquire) != self.start {
            if chain.broken.load(Relaxed) {
                return None;
            }
            spins = spins.saturating_add(1);
            if spins < 1000 { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
        let before = extend(&mut chain.carried());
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
