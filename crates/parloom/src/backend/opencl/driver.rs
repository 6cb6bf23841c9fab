//! One OpenCL device, on the calls of OpenCL 1.2.

use std::ffi::c_void;
use std::ptr::{self, null, null_mut};
use std::sync::{Mutex, PoisonError, RwLock};

use parloom_compiler::emit::Parameter;

use super::api::{self, Api, Handle, NONE, call, create};
use super::buffers::Buffers;
use super::compiler::Builder;
use super::device::Device;
use crate::backend::gpu::driver::{
    Address, Compiler, Driver, DriverError, DriverResult, Function, Grid, Mapped, Properties, Stream,
};

/// A `__local` argument may not be empty.
const MIN_SHARED_BYTES: u32 = 16;

pub struct Gpu {
    api: &'static Api,
    device: Handle,
    /// Held until the process ends, as are the kernels and `touching`: an opened GPU is never dropped.
    context: Handle,
    /// The queue on which a new buffer is first used.
    touching: Stream,
    properties: Properties,
    largest_buffer: u64,
    compiler: Builder,
    buffers: RwLock<Buffers>,
}

/// What a [`Function`] points to.
struct Kernel {
    /// Arguments are the kernel's state, so it is locked from the first of them until the launch is queued.
    handle: Mutex<Handle>,
    /// Each parameter's [`Parameter::size`].
    sizes: Vec<Option<usize>>,
}

impl Gpu {
    pub fn open(device: Device) -> DriverResult<Self> {
        let (api, properties, largest_buffer) = (device.api, device.properties()?, device.largest_buffer()?);
        let platform = [api::CONTEXT_PLATFORM as usize, device.platform, 0];
        // SAFETY: the list ends in a zero, the device is the platform's, and the context is never released.
        unsafe {
            let context = create!(api, clCreateContext(platform.as_ptr(), 1, &device.id, NONE, null_mut()))?;
            let compiler = Builder::new(device, context)?;
            let touching = Stream(create!(api, clCreateCommandQueue(context, device.id, 0))?);
            let buffers = RwLock::default();
            Ok(Self { api, device: device.id, context, touching, properties, largest_buffer, compiler, buffers })
        }
    }

    fn locate(&self, address: Address) -> (Handle, usize) {
        self.buffers.read().unwrap_or_else(PoisonError::into_inner).locate(address)
    }
}

impl Driver for Gpu {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn compiler(&self) -> &dyn Compiler {
        &self.compiler
    }

    fn load(&self, code: &[u8], entry: &str, parameters: &[Parameter], _: u32) -> DriverResult<Function> {
        let handle = Mutex::new(self.compiler.kernel(code, entry)?);
        let kernel = Kernel { handle, sizes: parameters.iter().map(|parameter| parameter.size()).collect() };
        Ok(Function(Box::into_raw(Box::new(kernel)).expose_provenance()))
    }

    fn allocate(&self, bytes: usize) -> DriverResult<Address> {
        if bytes as u64 > self.largest_buffer {
            return Err(DriverError::OutOfMemory);
        }
        // SAFETY: the context is live, and no host memory is named.
        let buffer =
            unsafe { create!(self.api, clCreateBuffer(self.context, api::MEM_READ_WRITE, bytes.max(1), null_mut())) }?;
        let address = self.buffers.write().unwrap_or_else(PoisonError::into_inner).insert(buffer, bytes);
        // A driver may put off finding the memory until its first use, when the pool could no longer make room.
        // SAFETY: the queue is live, the buffer holds a byte, and nothing else knows of it.
        unsafe {
            let touched = self.zero(self.touching, address, 1).and_then(|()| self.synchronise(self.touching));
            touched.inspect_err(|_| self.free(address))?;
        }
        Ok(address)
    }

    unsafe fn free(&self, address: Address) {
        let buffer = self.buffers.write().unwrap_or_else(PoisonError::into_inner).remove(address);
        if let Some(buffer) = buffer {
            // SAFETY: the map held our one reference.
            unsafe { (self.api.clReleaseMemObject)(buffer) };
        }
    }

    fn allocate_mapped(&self, _: usize) -> DriverResult<Option<Mapped>> {
        Ok(None)
    }

    unsafe fn free_mapped(&self, _: Mapped) {}

    fn create_stream(&self) -> DriverResult<Stream> {
        // SAFETY: the context is the device's. Without properties, a queue runs in order.
        unsafe { create!(self.api, clCreateCommandQueue(self.context, self.device, 0)) }.map(Stream)
    }

    unsafe fn destroy_stream(&self, stream: Stream) {
        // SAFETY: the caller's promise.
        unsafe { (self.api.clReleaseCommandQueue)(stream.0) };
    }

    unsafe fn synchronise(&self, stream: Stream) -> DriverResult {
        // SAFETY: the caller's promise.
        unsafe { call!(self.api, clFinish(stream.0)) }
    }

    /// OpenCL cannot ask a queue this, so it waits. Only a watcher of mapped memory would mind.
    unsafe fn is_idle(&self, stream: Stream) -> DriverResult<bool> {
        // SAFETY: the caller's promise.
        unsafe { self.synchronise(stream) }.map(|()| true)
    }

    unsafe fn wait_for(&self, stream: Stream, other: Stream) -> DriverResult {
        let mut event = NONE;
        // SAFETY: the caller's promise. The barrier holds its own reference to the event.
        unsafe {
            call!(self.api, clEnqueueMarkerWithWaitList(other.0, 0, null(), &mut event))?;
            // Another queue may wait for an event only once its own has been flushed.
            let waiting = call!(self.api, clFlush(other.0))
                .and_then(|()| call!(self.api, clEnqueueBarrierWithWaitList(stream.0, 1, &event, null_mut())));
            (self.api.clReleaseEvent)(event);
            waiting
        }
    }

    unsafe fn zero(&self, stream: Stream, address: Address, bytes: usize) -> DriverResult {
        let ((buffer, offset), pattern) = (self.locate(address), ptr::from_ref(&0_u32).cast());
        // Some drivers fill a pattern at a time, which must divide both ends of the range.
        let width = 1 << (offset | bytes | 4).trailing_zeros();
        // SAFETY: the caller's promise, and the pattern is at most four bytes.
        unsafe {
            call!(self.api, clEnqueueFillBuffer(stream.0, buffer, pattern, width, offset, bytes, 0, null(), null_mut()))
        }
    }

    unsafe fn copy(&self, stream: Stream, to: Address, from: Address, bytes: usize) -> DriverResult {
        let ((target, to), (source, from)) = (self.locate(to), self.locate(from));
        // SAFETY: the caller's promise.
        unsafe {
            call!(self.api, clEnqueueCopyBuffer(stream.0, source, target, from, to, bytes, 0, null(), null_mut()))
        }
    }

    unsafe fn upload(&self, stream: Stream, to: Address, from: *const u8, bytes: usize) -> DriverResult {
        let ((buffer, at), from) = (self.locate(to), from.cast());
        // SAFETY: the caller's promise, and the write blocks until it has finished with `from`.
        unsafe {
            call!(self.api, clEnqueueWriteBuffer(stream.0, buffer, api::TRUE, at, bytes, from, 0, null(), null_mut()))
        }
    }

    unsafe fn download(&self, stream: Stream, to: *mut u8, from: Address, bytes: usize) -> DriverResult {
        let ((buffer, at), to) = (self.locate(from), to.cast());
        // SAFETY: the caller's promise. The read blocks, so a later failure cannot leave it writing to `to`.
        unsafe {
            call!(self.api, clEnqueueReadBuffer(stream.0, buffer, api::TRUE, at, bytes, to, 0, null(), null_mut()))
        }
    }

    unsafe fn launch(&self, stream: Stream, function: Function, grid: Grid, parameters: &[u64]) -> DriverResult {
        // SAFETY: `load` leaked a `Kernel` at this address.
        let kernel = unsafe { &*ptr::with_exposed_provenance::<Kernel>(function.0) };
        let (handle, mut next) = (kernel.handle.lock().unwrap_or_else(PoisonError::into_inner), 0);
        let mut push = |size: usize, value: *const c_void| {
            next += 1;
            // SAFETY: the kernel is locked, and each value below is that long, or null for local memory.
            unsafe { call!(self.api, clSetKernelArg(*handle, next - 1, size, value)) }
        };
        for (size, word) in kernel.sizes.iter().zip(parameters) {
            if let Some(size) = *size {
                push(size, ptr::from_ref(word).cast())?;
            } else {
                let (buffer, offset) = self.locate(*word);
                push(size_of::<Handle>(), ptr::from_ref(&buffer).cast())?;
                push(size_of::<u64>(), ptr::from_ref(&(offset as u64)).cast())?;
            }
        }
        push(grid.shared_bytes.max(MIN_SHARED_BYTES) as usize, null())?;
        let (all, block) = (grid.blocks as usize * grid.threads as usize, grid.threads as usize);
        // SAFETY: the caller's promise, and every argument is set.
        unsafe {
            call!(self.api, clEnqueueNDRangeKernel(stream.0, *handle, 1, null(), &all, &block, 0, null(), null_mut()))?;
            // Otherwise the kernel might not start until the host waits for it.
            call!(self.api, clFlush(stream.0))
        }
    }
}
