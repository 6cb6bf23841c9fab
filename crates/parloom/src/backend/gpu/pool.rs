//! Keeps freed device memory for reuse, because the driver's own calls are slow and wait for the whole GPU.

use super::driver::{Address, DriverError, DriverResult, Stream};
use super::{Gpu, lock};

/// The most blocks kept. With a quarter of the device's memory, it bounds what other users of the GPU go without.
const MAX_KEPT: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct Block {
    pub address: Address,
    pub bytes: usize,
}

/// Freed blocks, oldest first, each with the stream whose queued work may still use it.
#[derive(Default)]
pub struct Pool(Vec<(Block, Option<Stream>)>);

/// Rounds up by at most an eighth, and at most 2 MiB, so that nearly equal sizes share blocks.
fn size_class(bytes: usize) -> usize {
    bytes.max(1).next_multiple_of((bytes.next_power_of_two() / 16).clamp(512, 2 << 20))
}

/// The `unsafe` methods take a live stream.
impl Gpu {
    /// A block that work queued on `stream` from now on may use.
    pub(super) unsafe fn take_block(&self, stream: Stream, bytes: usize) -> DriverResult<Block> {
        if bytes as u64 > self.driver.properties().memory_bytes {
            return Err(DriverError::OutOfMemory);
        }
        let (bytes, mut pool) = (size_class(bytes), lock(&self.pool));
        if let Some(at) = pool.0.iter().rposition(|(block, _)| block.bytes == bytes) {
            if let Some(user) = pool.0[at].1.filter(|user| *user != stream) {
                // SAFETY: a stream is forgotten here, under this lock, before it is destroyed.
                unsafe { self.driver.wait_for(stream, user) }?;
            }
            return Ok(pool.0.remove(at).0);
        }
        let address = self.driver.allocate(bytes).or_else(|_| {
            pool.0.drain(..).for_each(|kept| self.release(kept));
            self.driver.allocate(bytes)
        })?;
        Ok(Block { address, bytes })
    }

    /// Only work already queued on `stream` may still use the block.
    pub(super) unsafe fn give_back(&self, stream: Stream, block: Block) {
        let mut pool = lock(&self.pool);
        pool.0.extend((block.bytes > 0).then_some((block, Some(stream))));
        let kept_bytes = |pool: &Pool| pool.0.iter().map(|(block, _)| block.bytes as u64).sum::<u64>();
        while pool.0.len() > MAX_KEPT || kept_bytes(&pool) > self.driver.properties().memory_bytes / 4 {
            self.release(pool.0.remove(0));
        }
    }

    /// For a stream that is idle and about to be destroyed.
    pub(super) fn forget_stream(&self, stream: Stream) {
        lock(&self.pool).0.iter_mut().for_each(|(_, user)| *user = user.filter(|user| *user != stream));
    }

    /// The caller holds the pool's lock.
    fn release(&self, (block, user): (Block, Option<Stream>)) {
        // SAFETY: the stream lives while the lock is held, and has finished with the block or failed for good.
        unsafe {
            let _ = user.map(|user| self.driver.synchronise(user));
            self.driver.free(block.address);
        }
    }
}
