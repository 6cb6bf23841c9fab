//! One OpenCL device, on the calls of OpenCL 1.2.

use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr::{self, null, null_mut};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::Duration;

use parloom_compiler::emit::Parameter;

use super::api::{self, Api, Handle, NONE, call, create};
use super::buffers::Buffers;
use super::compiler::Builder;
use super::device::Device;
use crate::backend::gpu::driver::{
    Address, Call, Compiler, Driver, DriverError, DriverResult, Function, Locked, Mapped, Marker, Properties, Stream,
    Timing,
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
    /// A queue that notes times does so for all its work. So a stream's timed markers go in a second queue, made at need.
    clocks: Mutex<HashMap<Handle, Clock>>,
}

/// What a [`Function`] points to.
struct Kernel {
    /// Arguments are the kernel's state, so it is locked from the first of them until the launch is queued.
    handle: Mutex<Handle>,
    /// Each parameter's [`Parameter::size`].
    sizes: Vec<Option<usize>>,
}

/// A queue with profiling, and a byte for it to write.
#[derive(Clone, Copy)]
struct Clock {
    queue: Handle,
    cell: Address,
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
            let (buffers, clocks) = Default::default();
            Ok(Self {
                api,
                device: device.id,
                context,
                touching,
                properties,
                largest_buffer,
                compiler,
                buffers,
                clocks,
            })
        }
    }

    fn locate(&self, address: Address) -> (Handle, usize) {
        self.buffers.read().unwrap_or_else(PoisonError::into_inner).locate(address)
    }

    fn clock_of(&self, stream: Stream) -> DriverResult<Clock> {
        let mut clocks = self.clocks.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(clock) = clocks.get(&stream.0) {
            return Ok(*clock);
        }
        let cell = self.allocate(1)?;
        // SAFETY: the context is the device's, and nothing else knows of the cell.
        let queue = unsafe {
            create!(self.api, clCreateCommandQueue(self.context, self.device, api::QUEUE_PROFILING_ENABLE))
                .inspect_err(|_| self.free(cell))
        }?;
        Ok(*clocks.entry(stream.0).or_insert(Clock { queue, cell }))
    }

    /// Notes the time after a marker by filling the clock's cell. NVIDIA gives a mere marker no time of its own.
    ///
    /// # Safety
    /// The handles are live.
    unsafe fn tick(&self, Clock { queue, cell }: Clock, after: Marker) -> DriverResult<Marker> {
        let ((buffer, offset), pattern, mut event) = (self.locate(cell), ptr::from_ref(&0_u8).cast(), NONE);
        // SAFETY: the caller's promise, and the cell holds a byte.
        unsafe {
            call!(self.api, clEnqueueFillBuffer(queue, buffer, pattern, 1, offset, 1, 1, &after.0, &mut event))?;
            call!(self.api, clFlush(queue)).inspect_err(|_| self.release(Marker(event)))?;
        }
        Ok(Marker(event))
    }

    /// # Safety
    /// The stream is live.
    unsafe fn marker(&self, stream: Stream) -> DriverResult<Marker> {
        let mut event = NONE;
        // SAFETY: the caller's promise.
        unsafe {
            call!(self.api, clEnqueueMarkerWithWaitList(stream.0, 0, null(), &mut event))?;
            // Another queue may wait for an event only once its own has been flushed.
            call!(self.api, clFlush(stream.0)).inspect_err(|_| self.release(Marker(event)))?;
        }
        Ok(Marker(event))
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

    /// A mapping of a buffer that the driver keeps on the host. No command names that buffer.
    fn allocate_pinned(&self, bytes: usize) -> DriverResult<Locked> {
        let (api, queue, flags) = (self.api, self.touching.0, api::MEM_READ_WRITE | api::MEM_ALLOC_HOST_PTR);
        // SAFETY: the context and the queue are live, and the mapping blocks and covers the new buffer.
        unsafe {
            let handle = create!(api, clCreateBuffer(self.context, flags, bytes.max(1), null_mut()))?;
            let (access, bytes) = (api::MAP_READ_AND_WRITE, bytes.max(1));
            let host =
                create!(api, clEnqueueMapBuffer(queue, handle, api::TRUE, access, 0, bytes, 0, null(), null_mut()));
            if host.is_err() {
                (api.clReleaseMemObject)(handle);
            }
            Ok(Locked { host: host?.cast(), handle })
        }
    }

    unsafe fn free_pinned(&self, Locked { host, handle }: Locked) {
        // SAFETY: the caller's promise, and this is our one reference.
        unsafe {
            (self.api.clEnqueueUnmapMemObject)(self.touching.0, handle, host.cast(), 0, null(), null_mut());
            (self.api.clFinish)(self.touching.0);
            (self.api.clReleaseMemObject)(handle);
        }
    }

    fn create_stream(&self) -> DriverResult<Stream> {
        // SAFETY: the context is the device's. Without properties, a queue runs in order.
        unsafe { create!(self.api, clCreateCommandQueue(self.context, self.device, 0)) }.map(Stream)
    }

    unsafe fn destroy_stream(&self, stream: Stream) {
        let clock = self.clocks.lock().unwrap_or_else(PoisonError::into_inner).remove(&stream.0);
        // SAFETY: the caller's promise, and the map held our one reference to the clock. Commands hold their own.
        unsafe {
            if let Some(Clock { queue, cell }) = clock {
                (self.api.clReleaseCommandQueue)(queue);
                self.free(cell);
            }
            (self.api.clReleaseCommandQueue)(stream.0);
        }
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

    unsafe fn mark(&self, stream: Stream, timing: Timing) -> DriverResult<Marker> {
        // SAFETY: the caller's promise. A command holds its own reference to the events that it waits for.
        unsafe {
            let plain = self.marker(stream)?;
            if timing == Timing::Untimed {
                return Ok(plain);
            }
            let timed = self.clock_of(stream).and_then(|clock| self.tick(clock, plain));
            self.release(plain);
            // Later work must not start before the time is noted.
            timed.and_then(|timed| self.follow(stream, timed).map(|()| timed).inspect_err(|_| self.release(timed)))
        }
    }

    unsafe fn release(&self, marker: Marker) {
        // SAFETY: the caller's promise.
        unsafe { (self.api.clReleaseEvent)(marker.0) };
    }

    unsafe fn follow(&self, stream: Stream, marker: Marker) -> DriverResult {
        // SAFETY: the caller's promise.
        unsafe { call!(self.api, clEnqueueBarrierWithWaitList(stream.0, 1, &marker.0, null_mut())) }
    }

    unsafe fn wait_until(&self, marker: Marker) -> DriverResult {
        // SAFETY: the caller's promise.
        unsafe { call!(self.api, clWaitForEvents(1, &marker.0)) }
    }

    unsafe fn has_passed(&self, marker: Marker) -> DriverResult<bool> {
        let (mut status, name) = (api::COMPLETE, api::EVENT_COMMAND_EXECUTION_STATUS);
        // SAFETY: the caller's promise, and a status has four bytes.
        unsafe { call!(self.api, clGetEventInfo(marker.0, name, 4, (&raw mut status).cast(), null_mut())) }?;
        // A command that failed has its error for a status.
        api::check("queued work", status.min(api::COMPLETE)).map(|()| status == api::COMPLETE)
    }

    unsafe fn time_between(&self, start: Marker, end: Marker) -> DriverResult<Duration> {
        let nanoseconds = |marker: Marker| {
            let (mut time, name) = (0_u64, api::PROFILING_COMMAND_END);
            // SAFETY: the caller's promise, and a time has eight bytes.
            unsafe { call!(self.api, clGetEventProfilingInfo(marker.0, name, 8, (&raw mut time).cast(), null_mut())) }?;
            Ok(time)
        };
        Ok(Duration::from_nanos(nanoseconds(end)?.saturating_sub(nanoseconds(start)?)))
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

    unsafe fn start_upload(&self, stream: Stream, to: Address, from: *const u8, bytes: usize) -> DriverResult {
        let ((buffer, at), from) = (self.locate(to), from.cast());
        // SAFETY: the caller's promise.
        unsafe {
            call!(self.api, clEnqueueWriteBuffer(stream.0, buffer, api::FALSE, at, bytes, from, 0, null(), null_mut()))
        }
    }

    unsafe fn start_download(&self, stream: Stream, to: *mut u8, from: Address, bytes: usize) -> DriverResult {
        let ((buffer, at), to) = (self.locate(from), to.cast());
        // SAFETY: the caller's promise.
        unsafe {
            call!(self.api, clEnqueueReadBuffer(stream.0, buffer, api::FALSE, at, bytes, to, 0, null(), null_mut()))
        }
    }

    fn locate_buffer(&self, address: Address) -> (Address, u64) {
        let (buffer, offset) = self.locate(address);
        if buffer == NONE { (0, 0) } else { (address - offset as u64, offset as u64) }
    }

    unsafe fn launch(&self, stream: Stream, Call { function, grid, parameters }: Call<'_>) -> DriverResult {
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
