//! Page-locked host memory, which knows the queued copies that use it.

use std::sync::{Arc, Mutex};

use super::driver::{DriverResult, Locked, Timing};
use super::order::Access;
use super::{Gpu, GpuQueue, Point, lock};
use crate::backend::ALIGN;
use crate::error::Result;

pub struct GpuPinned {
    pub gpu: &'static Gpu,
    memory: Locked,
    /// The end of the latest copy of each kind on each queue, until the host has waited for it.
    copies: Mutex<Vec<(Access, Point)>>,
}

impl GpuPinned {
    pub fn new(gpu: &'static Gpu, bytes: usize) -> DriverResult<Self> {
        Ok(Self { gpu, memory: gpu.driver.allocate_pinned(bytes.saturating_add(ALIGN))?, copies: Mutex::default() })
    }

    pub fn first(&self) -> *mut u8 {
        self.memory.host.map_addr(|address| address.next_multiple_of(ALIGN))
    }

    /// Holds the host until it may access the memory so. A kernel's failure before a copy to the memory is reported.
    pub fn wait(&self, access: Access) -> Result<()> {
        let mut copies = lock(&self.copies);
        while let Some(at) = copies.iter().position(|(kind, _)| [*kind, access].contains(&Access::Write)) {
            copies[at].1.wait()?;
            if let (Access::Write, end) = copies.swap_remove(at) {
                end.wait_and_report()?;
            }
        }
        Ok(())
    }

    /// Orders `copy`, which gives `queue` work that accesses the memory so, after the copies in its way.
    pub fn during(&self, queue: &Arc<GpuQueue>, access: Access, copy: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut copies = lock(&self.copies);
        let is_elsewhere = |end: &Point| !Arc::ptr_eq(&end.queue, queue);
        for (_, end) in
            copies.iter().filter(|(kind, end)| [*kind, access].contains(&Access::Write) && is_elsewhere(end))
        {
            end.hold(queue)?;
        }
        // Without a point to wait for later, the copy must not outlast this call.
        let end = copy().and_then(|()| Point::new(queue, Timing::Untimed)).inspect_err(|_| queue.settle())?;
        copies.retain(|(kind, earlier)| access == Access::Read && (*kind == Access::Write || is_elsewhere(earlier)));
        copies.push((access, end));
        Ok(())
    }
}

impl Drop for GpuPinned {
    fn drop(&mut self) {
        // If a copy cannot be shown to have ended, the memory is leaked.
        if lock(&self.copies).iter().all(|(_, end)| end.wait().is_ok()) {
            // SAFETY: nothing uses the memory any more.
            unsafe { self.gpu.driver.free_pinned(self.memory) };
        }
    }
}
