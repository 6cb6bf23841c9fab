//! Host memory that a device copies to and from while the host goes on.

use super::gpu::driver::DriverError;
use super::gpu::{Access, GpuPinned};
use super::host::HostMemory;
use super::profiled::Side;
use super::queue::Target;
use super::{Allocation, Queue};
use crate::error::{Error, ErrorKind, Result};
use crate::profile::Tracked;

/// Page-locked for a GPU, and ordinary memory for the CPU. It starts on a multiple of [`ALIGN`](super::ALIGN).
///
/// It knows the copies that are queued on it. Dropping it waits for them, and leaking it leaves them valid memory.
pub struct PinnedMemory {
    queue: Queue,
    /// Dropped before the memory.
    tracked: Option<Box<Tracked>>,
    memory: Memory,
}

enum Memory {
    Host(HostMemory),
    Gpu(GpuPinned),
}

impl PinnedMemory {
    /// The bytes are not initialised. `label` names them if there is no room.
    pub fn new(queue: &Queue, label: &str, bytes: usize) -> Result<Self> {
        let short = |why: &str| {
            let message = format!(
                "array `{label}`: cannot allocate {bytes} bytes of pinned memory for `{}`: {why}; \
                 use a smaller shape or drop other pinned arrays",
                queue.name()
            );
            Error::new(ErrorKind::OutOfMemory, message)
        };
        let memory = match &queue.target {
            Target::Host(..) => Memory::Host(HostMemory::new(bytes).map_err(|why| short(&why))?),
            Target::Gpu(queue) => {
                HostMemory::expect_room(bytes).map_err(|why| short(&why))?;
                Memory::Gpu(GpuPinned::new(queue.gpu, bytes).map_err(|error| match error {
                    DriverError::OutOfMemory => short("the driver cannot lock that much"),
                    other => queue.gpu.error(other),
                })?)
            }
        };
        queue.counters().count_system_allocation();
        let mut pinned = Self { queue: queue.clone(), tracked: None, memory };
        pinned.tracked = queue.track_pinned(label, pinned.first(), bytes);
        Ok(pinned)
    }

    /// The queue that it was made for.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// A host address. The host may use it between a [`wait`](Self::wait) and the next copy.
    pub fn first(&self) -> *mut u8 {
        match &self.memory {
            Memory::Host(memory) => memory.as_ptr(),
            Memory::Gpu(memory) => memory.first(),
        }
    }

    /// Waits for the queued copies to the memory, and before a write for those from it too.
    ///
    /// It reports the failure of a kernel that came before a copy to the memory, in that copy's queue.
    pub fn wait(&self, access: Access) -> Result<()> {
        match &self.memory {
            Memory::Host(_) => Ok(()),
            Memory::Gpu(memory) => memory.wait(access),
        }
    }

    /// Queues a copy from `from`, in this memory, to `to`, in `target`. `queue` is any queue of `target`'s device.
    ///
    /// Memory that was pinned for another device is copied as ordinary memory is, before this returns.
    ///
    /// # Safety
    /// Each range lies within its memory. `to` is borrowed exclusively, and nothing is writing `from` on the host.
    pub unsafe fn upload(
        &self,
        queue: &Queue,
        target: &Allocation,
        to: *mut u8,
        from: *const u8,
        bytes: usize,
    ) -> Result<()> {
        target.expect_device(queue)?;
        let copying = || queue.copying(Side::Array(target, to), Side::Pinned(&self.queue, from), bytes);
        match (&self.memory, &queue.target) {
            (Memory::Gpu(memory), Target::Gpu(gpu)) if std::ptr::eq(memory.gpu, gpu.gpu) => {
                let _span = copying();
                memory.during(gpu, Access::Read, || {
                    // SAFETY: the caller's promise, and the memory outlasts the copy.
                    target.on_gpu().enqueue(gpu, Access::Write, bytes, |driver, stream| unsafe {
                        driver.start_upload(stream, to.addr() as u64, from, bytes)
                    })
                })?;
            }
            (_, Target::Gpu(_)) => {
                // SAFETY: the caller's promise, and no copy is writing the memory.
                return self.wait(Access::Read).and_then(|()| unsafe { target.upload_on(queue, to, from, bytes) });
            }
            (_, Target::Host(host, _)) => {
                self.wait(Access::Read)?;
                let _span = copying();
                // SAFETY: the caller's promise, and no copy is in the way.
                unsafe { host.write_bytes(to, Some(from), bytes) }?;
            }
        }
        queue.counters().count_copy(bytes);
        Ok(())
    }

    /// Queues a copy from `from`, in `source`, to `to`, in this memory. Otherwise it is as [`upload`](Self::upload).
    ///
    /// # Safety
    /// Each range lies within its memory. `from` is borrowed, and the host has no reference into `to`.
    pub unsafe fn download(
        &self,
        queue: &Queue,
        to: *mut u8,
        source: &Allocation,
        from: *const u8,
        bytes: usize,
    ) -> Result<()> {
        source.expect_device(queue)?;
        let copying = || queue.copying(Side::Pinned(&self.queue, to), Side::Array(source, from), bytes);
        match (&self.memory, &queue.target) {
            (Memory::Gpu(memory), Target::Gpu(gpu)) if std::ptr::eq(memory.gpu, gpu.gpu) => {
                let _span = copying();
                memory.during(gpu, Access::Write, || {
                    // SAFETY: the caller's promise, and the memory outlasts the copy.
                    source.on_gpu().enqueue(gpu, Access::Read, bytes, |driver, stream| unsafe {
                        driver.start_download(stream, to, from.addr() as u64, bytes)
                    })
                })?;
            }
            (_, Target::Gpu(_)) => {
                // SAFETY: the caller's promise, and no copy is using the memory.
                return self.wait(Access::Write).and_then(|()| unsafe { source.download_on(queue, to, from, bytes) });
            }
            (_, Target::Host(host, _)) => {
                self.wait(Access::Write)?;
                let _span = copying();
                // SAFETY: the caller's promise, and no copy is in the way.
                unsafe { host.write_bytes(to, Some(from), bytes) }?;
            }
        }
        queue.counters().count_copy(bytes);
        Ok(())
    }
}
