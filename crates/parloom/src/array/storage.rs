//! An array's memory, and the copy of it that the host uses where it cannot use that.
//!
//! Borrows tell which of the two may have changed. Each is noted when it begins, so nothing rests on how it ends.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::backend::{Access, Allocation, PinnedMemory};
use crate::error::Result;

pub struct Storage {
    pub allocation: Allocation,
    bytes: usize,
    /// The host may have changed its copy, and the device has not been used since. Launches read it without the lock.
    host_is_newer: AtomicBool,
    mirror: Mutex<Mirror>,
}

struct Mirror {
    memory: Option<PinnedMemory>,
    /// Once set, only an exclusive borrow of the array clears it. So the memory does not change while it is lent.
    is_current: bool,
}

impl Storage {
    pub fn new(allocation: Allocation, bytes: usize) -> Self {
        let mirror = Mutex::new(Mirror { memory: None, is_current: false });
        Self { allocation, bytes, host_is_newer: AtomicBool::new(false), mirror }
    }

    fn mirror(&self) -> MutexGuard<'_, Mirror> {
        self.mirror.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For an exclusive borrow that may reach the device.
    #[inline]
    pub fn expect_writes(&mut self) {
        self.mirror.get_mut().unwrap_or_else(PoisonError::into_inner).is_current = false;
    }

    /// The allocation, with the host's changes queued for it.
    #[inline]
    pub fn for_device(&self) -> Result<&Allocation> {
        if self.host_is_newer.load(Acquire) {
            self.upload()?;
        }
        Ok(&self.allocation)
    }

    #[cold]
    fn upload(&self) -> Result<()> {
        let (mirror, allocation) = (self.mirror(), &self.allocation);
        if let Some(memory) = mirror.memory.as_ref().filter(|_| self.host_is_newer.load(Acquire)) {
            // SAFETY: both have that size. The host's borrow has ended, and every use of the device waits for the lock.
            unsafe { memory.upload(allocation.queue(), allocation, allocation.first(), memory.first(), self.bytes) }?;
            self.host_is_newer.store(false, Release);
        }
        Ok(())
    }

    /// Host memory that holds the array's bytes, for as long as `self` is borrowed.
    pub fn for_host(&self) -> Result<*mut u8> {
        let allocation = &self.allocation;
        if allocation.is_on_host() {
            return Ok(allocation.first());
        }
        let Mirror { memory, is_current } = &mut *self.mirror();
        let memory = match memory {
            Some(memory) => memory,
            None => memory.insert(PinnedMemory::new(allocation.queue(), allocation.label(), self.bytes)?),
        };
        if !*is_current && !self.host_is_newer.load(Acquire) {
            // SAFETY: both have that size, the array is borrowed, and the host has no reference into a stale copy.
            unsafe { memory.download(allocation.queue(), memory.first(), allocation, allocation.first(), self.bytes) }?;
            memory.wait(Access::Read)?;
        }
        *is_current = true;
        Ok(memory.first())
    }

    pub fn for_host_to_write(&mut self) -> Result<*mut u8> {
        let first = self.for_host()?;
        if let Some(memory) = &self.mirror().memory {
            memory.wait(Access::Write)?;
            self.host_is_newer.store(true, Release);
        }
        Ok(first)
    }
}
