//! An array's memory on a GPU. A borrow ends when work is queued, not when it is done, so the order is kept here.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};

use super::driver::{Address, Driver, DriverError, DriverResult, Stream};
use super::pool::Block;
use super::{GpuQueue, lock};
use crate::error::{Error, Result};

pub struct GpuMemory {
    home: Arc<GpuQueue>,
    block: Block,
    /// The other queues that have used the memory. Most arrays have none, and `has_guests` spares them the lock.
    guests: Mutex<Vec<Arc<GpuQueue>>>,
    has_guests: AtomicBool,
}

/// The `unsafe` methods take ranges as [`crate::backend::Allocation`]'s do.
impl GpuMemory {
    /// `short` makes the error for a lack of memory from its reason.
    pub fn new(home: &Arc<GpuQueue>, bytes: usize, short: impl FnOnce(String) -> Error) -> Result<Self> {
        let gpu = home.gpu;
        // SAFETY: the queue keeps its stream alive.
        let block = unsafe { gpu.take_block(home.stream, bytes) }.map_err(|error| match error {
            DriverError::OutOfMemory => {
                short(format!("too little of its {} bytes is free", gpu.driver.properties().memory_bytes))
            }
            other => gpu.error(other),
        })?;
        Ok(Self { home: home.clone(), block, guests: Mutex::default(), has_guests: AtomicBool::new(false) })
    }

    pub fn address(&self) -> Address {
        self.block.address
    }

    /// Holds `queue`'s next work until every other queue that has used the memory has done what it has queued.
    ///
    /// A use that conflicts with this one was queued before its borrow ended, so it is among that work.
    pub(super) fn order_on(&self, queue: &Arc<GpuQueue>) -> Result<()> {
        let at_home = Arc::ptr_eq(queue, &self.home);
        if at_home && !self.has_guests.load(Acquire) {
            return Ok(());
        }
        let mut guests = lock(&self.guests);
        for other in guests.iter().chain([&self.home]).filter(|other| !Arc::ptr_eq(other, queue)) {
            // SAFETY: each queue keeps its stream alive.
            unsafe { queue.gpu.driver.wait_for(queue.stream, other.stream) }.map_err(|error| queue.gpu.error(error))?;
        }
        // A queue that only this list keeps alive gets no more work, and dropping it waits for what it has.
        guests.retain(|guest| Arc::strong_count(guest) > 1);
        if !at_home && !guests.iter().any(|guest| Arc::ptr_eq(guest, queue)) {
            guests.push(queue.clone());
            self.has_guests.store(true, Release);
        }
        Ok(())
    }

    fn enqueue(&self, bytes: usize, work: impl FnOnce(&dyn Driver, Stream) -> DriverResult) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        self.order_on(&self.home)?;
        work(&*self.home.gpu.driver, self.home.stream).map_err(|error| self.home.gpu.error(error))
    }

    pub unsafe fn zero(&self, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.enqueue(bytes, |driver, stream| unsafe { driver.zero(stream, self.address(), bytes) })
    }

    pub unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.enqueue(bytes, |driver, stream| unsafe { driver.upload(stream, to, from, bytes) })
    }

    pub unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise, and the fence ends the copy before `to` can go away.
        self.enqueue(bytes, |driver, stream| unsafe { driver.download(stream, to, from, bytes) })?;
        self.home.fence()
    }

    pub unsafe fn copy(&self, to: Address, source: &Self, from: Address, bytes: usize) -> Result<()> {
        source.order_on(&self.home)?;
        // SAFETY: the caller's promise.
        self.enqueue(bytes, |driver, stream| unsafe { driver.copy(stream, to, from, bytes) })
    }
}

impl Drop for GpuMemory {
    fn drop(&mut self) {
        // If the order cannot be kept, the block is leaked rather than handed to another array.
        if self.order_on(&self.home).is_ok() {
            // SAFETY: the home stream now follows every other use.
            unsafe { self.home.gpu.give_back(self.home.stream, self.block) };
        }
    }
}
