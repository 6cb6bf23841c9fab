//! The memory behind an array.

use std::sync::Arc;

use super::Queue;
use super::gpu::GpuMemory;
use super::host::{HostMemory, HostQueue};
use super::queue::Target;
use crate::error::{Error, ErrorKind, Result};

/// Every allocation starts on a multiple of this.
pub const ALIGN: usize = 128;

pub struct Allocation {
    pub(super) label: Arc<str>,
    queue: Queue,
    bytes: usize,
    memory: Memory,
}

enum Memory {
    Host(Arc<HostQueue>, HostMemory),
    Gpu(GpuMemory),
}

/// The `unsafe` methods take ranges within the allocation, which the caller has borrowed as the operation needs.
impl Allocation {
    /// The bytes are not initialised.
    pub fn new(queue: &Queue, label: &str, bytes: usize) -> Result<Self> {
        let short = |why: String| {
            let message = format!(
                "array `{label}`: cannot allocate {bytes} bytes on `{}`: {why}; use a smaller shape or drop other arrays",
                queue.name()
            );
            Error::new(ErrorKind::OutOfMemory, message)
        };
        let memory = match &queue.target {
            Target::Host(host, _) => Memory::Host(host.clone(), HostMemory::new(bytes).map_err(short)?),
            Target::Gpu(queue) => Memory::Gpu(GpuMemory::new(queue, bytes, short)?),
        };
        Ok(Self { label: label.into(), queue: queue.clone(), bytes, memory })
    }

    pub fn label(&self) -> &str {
        &self.label
    }

    #[inline]
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// An address in the device's memory.
    #[inline]
    pub fn first(&self) -> *mut u8 {
        match &self.memory {
            Memory::Host(_, memory) => memory.as_ptr(),
            Memory::Gpu(memory) => std::ptr::without_provenance_mut(memory.address() as usize),
        }
    }

    pub(super) fn on_gpu(&self) -> &GpuMemory {
        let Memory::Gpu(memory) = &self.memory else { unreachable!("the caller compared the devices") };
        memory
    }

    pub unsafe fn zero(&self) -> Result<()> {
        // SAFETY: the caller's promise, for the whole allocation.
        unsafe {
            match &self.memory {
                Memory::Host(host, memory) => host.write_bytes(memory.as_ptr(), None, self.bytes),
                Memory::Gpu(memory) => memory.zero(self.bytes),
            }
        }
    }

    pub unsafe fn upload(&self, to: *mut u8, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.memory {
                Memory::Host(host, _) => host.write_bytes(to, Some(from), bytes),
                Memory::Gpu(memory) => memory.upload(to.addr() as u64, from, bytes),
            }
        }
    }

    /// Waits for the queue, and reports its errors.
    pub unsafe fn download(&self, to: *mut u8, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.memory {
                Memory::Host(host, _) => host.write_bytes(to, Some(from), bytes),
                Memory::Gpu(memory) => memory.download(to, from.addr() as u64, bytes),
            }
        }
    }

    /// `from` lies in `source`, which is on the same device.
    pub unsafe fn copy(&self, to: *mut u8, source: &Self, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.memory {
                Memory::Host(host, _) => host.write_bytes(to, Some(from), bytes),
                Memory::Gpu(memory) => memory.copy(to.addr() as u64, source.on_gpu(), from.addr() as u64, bytes),
            }
        }
    }
}
