//! One NVIDIA GPU, on the CUDA driver API.

use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use parloom_compiler::emit::{Features, Parameter};
use parloom_compiler::schedule::Limits;
use smallvec::SmallVec;

use super::api::{self, Device, DeviceAttribute, DriverApi, Handle, Status};
use super::nvrtc::Nvrtc;
use crate::backend::gpu::driver::{
    Address, Compiler, Driver, DriverError, DriverResult, Function, Grid, Mapped, Properties, Stream, Unavailable,
};

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// Any kernel may take 48 KiB, static and dynamic together. This leaves the static part 16 KiB.
const SHARED_BYTES_WITHOUT_OPT_IN: u32 = 32 << 10;

/// Calls a driver function, and names it if it fails.
macro_rules! call {
    ($api:expr, $name:ident($($argument:expr),* $(,)?)) => {
        match ($api.$name)($($argument),*) {
            api::SUCCESS => Ok(()),
            status => Err(failure(&$api, stringify!($name), status)),
        }
    };
}

#[cold]
fn failure(api: &DriverApi, call: &str, status: Status) -> DriverError {
    match status {
        api::ERROR_OUT_OF_MEMORY => DriverError::OutOfMemory,
        _ => DriverError::Failed(format!("{call}: {}", api.describe(status))),
    }
}

pub struct Gpu {
    api: DriverApi,
    /// The primary context, which other CUDA libraries share. Like the CUDA runtime, we hold it until the process
    /// ends: it is slow to rebuild, and stays current on every thread that has called us.
    context: Handle,
    properties: Properties,
    compiler: Nvrtc,
    modules: Mutex<Vec<Handle>>,
}

impl Gpu {
    pub fn open(ordinal: usize) -> Result<Self, Unavailable> {
        let api = start()?;
        let unusable = |error| {
            Unavailable::Unusable(match error {
                DriverError::OutOfMemory => format!("device {ordinal} has no memory left; stop other programs on it"),
                DriverError::Failed(why) => format!("device {ordinal} does not open ({why}); check `nvidia-smi`"),
            })
        };

        let (mut count, mut version, mut device, mut context) = (0, 0, 0, 0);
        // SAFETY: each call writes one local.
        unsafe { call!(api, cuDeviceGetCount(&mut count)).and(call!(api, cuDriverGetVersion(&mut version))) }
            .map_err(unusable)?;
        if count == 0 {
            return Err(no_gpu());
        }
        let Some(index) = c_int::try_from(ordinal).ok().filter(|&index| index < count) else {
            return Err(Unavailable::Unusable(format!(
                "there is no CUDA device {ordinal}; the driver sees {count}, so choose a number below that"
            )));
        };
        // SAFETY: it writes one local.
        unsafe { call!(api, cuDeviceGet(&mut device, index)) }.map_err(unusable)?;

        let properties = properties(&api, device).map_err(unusable)?;
        let capability = capability(&api, device).map_err(unusable)?;
        let compiler = Nvrtc::find(capability, Some(version / 1000)).map_err(Unavailable::Unusable)?;
        // SAFETY: it writes one local.
        unsafe { call!(api, cuDevicePrimaryCtxRetain(&mut context, device)) }.map_err(unusable)?;
        Ok(Self { api, context, properties, compiler, modules: Mutex::default() })
    }

    /// Every call starts here: the thread may be new, or other code may have changed its context.
    #[inline]
    fn enter(&self) -> DriverResult {
        // SAFETY: the context is never released.
        unsafe { call!(self.api, cuCtxSetCurrent(self.context)) }
    }
}

fn no_gpu() -> Unavailable {
    Unavailable::Absent("the NVIDIA driver sees no GPU; check `nvidia-smi` and `CUDA_VISIBLE_DEVICES`".into())
}

fn start() -> Result<DriverApi, Unavailable> {
    let library = api::open_library(LIBRARY.as_ref()).map_err(|error| {
        Unavailable::Absent(format!("the NVIDIA driver was not found ({error}); install it to use an NVIDIA GPU"))
    })?;
    let api = DriverApi::resolve(library)
        .map_err(|name| Unavailable::Unusable(format!("the NVIDIA driver has no `{name}`; update it")))?;
    // SAFETY: it may be called any number of times, from any thread.
    match unsafe { (api.cuInit)(0) } {
        api::SUCCESS => Ok(api),
        api::ERROR_NO_DEVICE => Err(no_gpu()),
        api::ERROR_STUB_LIBRARY => Err(Unavailable::Absent(format!(
            "`{LIBRARY}` is the toolkit's stub; install the NVIDIA driver and take `stubs` off the library path"
        ))),
        status => Err(Unavailable::Unusable(format!(
            "the NVIDIA driver does not start: {}; check `nvidia-smi`",
            api.describe(status)
        ))),
    }
}

fn attribute(api: &DriverApi, device: Device, attribute: DeviceAttribute) -> DriverResult<c_int> {
    let mut value = 0;
    // SAFETY: it writes one local.
    unsafe { call!(api, cuDeviceGetAttribute(&mut value, attribute, device)) }?;
    Ok(value)
}

/// The number in the name of the device's architecture: 90 for `sm_90`.
fn capability(api: &DriverApi, device: Device) -> DriverResult<c_int> {
    let major = attribute(api, device, DeviceAttribute::ComputeCapabilityMajor)?;
    Ok(10 * major + attribute(api, device, DeviceAttribute::ComputeCapabilityMinor)?)
}

fn properties(api: &DriverApi, device: Device) -> DriverResult<Properties> {
    let (mut name, mut memory_bytes) = ([0u8; 256], 0);
    // SAFETY: each call writes one local, the first within the length that it is given.
    unsafe {
        call!(api, cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int - 1, device))?;
        call!(api, cuDeviceTotalMem_v2(&mut memory_bytes, device))?;
    }
    let get = |which| attribute(api, device, which).map(c_int::unsigned_abs);
    // A GPU that has no opt-in may report it as zero.
    let shared_bytes =
        get(DeviceAttribute::MaxSharedMemoryPerBlockOptIn)?.max(get(DeviceAttribute::MaxSharedMemoryPerBlock)?);
    Ok(Properties {
        model: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
        memory_bytes: memory_bytes as u64,
        limits: Limits {
            warp: get(DeviceAttribute::WarpSize)?,
            resident_threads: get(DeviceAttribute::MultiprocessorCount)?
                * get(DeviceAttribute::MaxThreadsPerMultiprocessor)?,
            block_threads: get(DeviceAttribute::MaxThreadsPerBlock)?,
            shared_bytes: shared_bytes.into(),
            shuffles: true,
            forward_progress: true,
        },
        features: Features::ALL,
        is_cpu: false,
    })
}

impl Driver for Gpu {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn compiler(&self) -> &dyn Compiler {
        &self.compiler
    }

    fn load(&self, code: &[u8], entry: &str, _: &[Parameter], shared_bytes: u32) -> DriverResult<Function> {
        self.enter()?;
        let entry = CString::new(entry).map_err(|error| DriverError::Failed(format!("kernel name: {error}")))?;
        // The driver is given no length. A cubin is read in place as ELF, so align it; PTX is read up to a zero.
        let mut image = vec![0u64; code.len() / 8 + 1];
        let (mut module, mut function) = (0, 0);
        // SAFETY: `image` is longer than `code`, which is the compiler's output; the driver takes its own copy.
        unsafe {
            ptr::copy_nonoverlapping(code.as_ptr(), image.as_mut_ptr().cast(), code.len());
            call!(self.api, cuModuleLoadData(&mut module, image.as_ptr().cast()))?;
        }
        self.modules.lock().unwrap_or_else(PoisonError::into_inner).push(module);
        // SAFETY: the module is loaded, and `entry` is a C string.
        unsafe { call!(self.api, cuModuleGetFunction(&mut function, module, entry.as_ptr())) }?;
        if shared_bytes > SHARED_BYTES_WITHOUT_OPT_IN {
            let bytes = c_int::try_from(shared_bytes).unwrap_or(c_int::MAX);
            // SAFETY: the function is loaded.
            unsafe { call!(self.api, cuFuncSetAttribute(function, api::FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes)) }?;
        }
        Ok(Function(function))
    }

    fn allocate(&self, bytes: usize) -> DriverResult<Address> {
        self.enter()?;
        let mut address = 0;
        // SAFETY: it writes one local. It refuses a size of zero.
        unsafe { call!(self.api, cuMemAlloc_v2(&mut address, bytes.max(1))) }?;
        Ok(address)
    }

    unsafe fn free(&self, address: Address) {
        if self.enter().is_ok() {
            // SAFETY: the caller passes a live allocation that nothing uses.
            unsafe { (self.api.cuMemFree_v2)(address) };
        }
    }

    fn allocate_mapped(&self, bytes: usize) -> DriverResult<Option<Mapped>> {
        self.enter()?;
        let (mut host, mut device) = (ptr::null_mut(), 0);
        // SAFETY: once the first call succeeds, `host` is ours alone and holds `bytes` bytes.
        unsafe {
            call!(self.api, cuMemHostAlloc(&mut host, bytes.max(1), api::MEMHOSTALLOC_DEVICEMAP))?;
            if let Err(error) = call!(self.api, cuMemHostGetDevicePointer_v2(&mut device, host, 0)) {
                (self.api.cuMemFreeHost)(host);
                return Err(error);
            }
            host.cast::<u8>().write_bytes(0, bytes);
        }
        Ok(Some(Mapped { host: host.cast(), device }))
    }

    unsafe fn free_mapped(&self, memory: Mapped) {
        if self.enter().is_ok() {
            // SAFETY: the caller passes a live allocation that nothing uses.
            unsafe { (self.api.cuMemFreeHost)(memory.host.cast()) };
        }
    }

    fn create_stream(&self) -> DriverResult<Stream> {
        self.enter()?;
        let mut stream = 0;
        // SAFETY: it writes one local.
        unsafe { call!(self.api, cuStreamCreate(&mut stream, api::STREAM_NON_BLOCKING)) }?;
        Ok(Stream(stream))
    }

    unsafe fn destroy_stream(&self, stream: Stream) {
        if self.enter().is_ok() {
            // SAFETY: the caller passes a live stream. The driver finishes its work first.
            unsafe { (self.api.cuStreamDestroy_v2)(stream.0) };
        }
    }

    unsafe fn synchronise(&self, stream: Stream) -> DriverResult {
        self.enter()?;
        // SAFETY: the caller passes a live stream.
        unsafe { call!(self.api, cuStreamSynchronize(stream.0)) }
    }

    unsafe fn is_idle(&self, stream: Stream) -> DriverResult<bool> {
        self.enter()?;
        // SAFETY: the caller passes a live stream.
        match unsafe { (self.api.cuStreamQuery)(stream.0) } {
            api::SUCCESS => Ok(true),
            api::ERROR_NOT_READY => Ok(false),
            status => Err(failure(&self.api, "cuStreamQuery", status)),
        }
    }

    unsafe fn wait_for(&self, stream: Stream, other: Stream) -> DriverResult {
        self.enter()?;
        let mut event = 0;
        // SAFETY: the caller passes live streams. The driver keeps a destroyed event until it has happened.
        unsafe {
            call!(self.api, cuEventCreate(&mut event, api::EVENT_DISABLE_TIMING))?;
            let queued = call!(self.api, cuEventRecord(event, other.0))
                .and_then(|()| call!(self.api, cuStreamWaitEvent(stream.0, event, 0)));
            (self.api.cuEventDestroy_v2)(event);
            queued
        }
    }

    unsafe fn zero(&self, stream: Stream, address: Address, bytes: usize) -> DriverResult {
        self.enter()?;
        // SAFETY: the caller passes a live stream and range.
        unsafe { call!(self.api, cuMemsetD8Async(address, 0, bytes, stream.0)) }
    }

    unsafe fn copy(&self, stream: Stream, to: Address, from: Address, bytes: usize) -> DriverResult {
        self.enter()?;
        // SAFETY: the caller passes a live stream and ranges.
        unsafe { call!(self.api, cuMemcpyDtoDAsync_v2(to, from, bytes, stream.0)) }
    }

    unsafe fn upload(&self, stream: Stream, to: Address, from: *const u8, bytes: usize) -> DriverResult {
        self.enter()?;
        // SAFETY: the caller passes a live stream and ranges. The driver usually stages pageable memory before it
        // returns, but does not promise to, and reads memory that another library pinned in place. So wait.
        unsafe {
            call!(self.api, cuMemcpyHtoDAsync_v2(to, from.cast(), bytes, stream.0))?;
            call!(self.api, cuStreamSynchronize(stream.0))
        }
    }

    unsafe fn download(&self, stream: Stream, to: *mut u8, from: Address, bytes: usize) -> DriverResult {
        self.enter()?;
        // SAFETY: the caller passes a live stream and ranges, and synchronises before it reads `to`.
        unsafe { call!(self.api, cuMemcpyDtoHAsync_v2(to.cast(), from, bytes, stream.0)) }
    }

    unsafe fn launch(&self, stream: Stream, function: Function, grid: Grid, parameters: &[u64]) -> DriverResult {
        self.enter()?;
        // CUDA hosts are little-endian, so a word's address is that of its low bytes.
        let mut pointers = SmallVec::<[*mut c_void; 64]>::new();
        pointers.extend(parameters.iter().map(|word| ptr::from_ref(word).cast_mut().cast()));
        let Grid { blocks, threads, shared_bytes } = grid;
        let (pointers, extra) = (pointers.as_mut_ptr(), ptr::null_mut());
        // SAFETY: the caller passes live handles and the kernel's parameters, which the driver only copies.
        unsafe {
            call!(
                self.api,
                cuLaunchKernel(function.0, blocks, 1, 1, threads, 1, 1, shared_bytes, stream.0, pointers, extra)
            )
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // At exit the driver may have shut down already, and taken the modules with it.
        if self.enter().is_err() {
            return;
        }
        // SAFETY: nothing more can be launched, and the first call waits for kernels that still run.
        unsafe {
            (self.api.cuCtxSynchronize)();
            for &module in self.modules.get_mut().unwrap_or_else(PoisonError::into_inner).iter() {
                (self.api.cuModuleUnload)(module);
            }
        }
    }
}
