//! The parts of `cuda.h` and `nvrtc.h` that the backend uses, as tables of functions.

use std::ffi::{CStr, OsStr, c_char, c_int, c_uint, c_void};

use libloading::Library;

use crate::backend::gpu::driver::Address;

/// A `CUresult` or an `nvrtcResult`.
pub type Status = c_int;

/// One of the libraries' opaque pointers. Nothing here follows it, so it is held as an integer.
pub type Handle = usize;

pub type Device = c_int;

pub const SUCCESS: Status = 0;
pub const ERROR_OUT_OF_MEMORY: Status = 2;
pub const ERROR_STUB_LIBRARY: Status = 34;
pub const ERROR_NO_DEVICE: Status = 100;
pub const ERROR_NOT_READY: Status = 600;

pub const STREAM_NON_BLOCKING: c_uint = 1;
pub const EVENT_DISABLE_TIMING: c_uint = 2;
pub const MEMHOSTALLOC_DEVICEMAP: c_uint = 2;
pub const FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES: c_int = 8;

#[derive(Clone, Copy)]
#[repr(C)]
pub enum DeviceAttribute {
    MaxThreadsPerBlock = 1,
    MaxSharedMemoryPerBlock = 8,
    WarpSize = 10,
    MultiprocessorCount = 16,
    MaxThreadsPerMultiprocessor = 39,
    ComputeCapabilityMajor = 75,
    ComputeCapabilityMinor = 76,
    MaxSharedMemoryPerBlockOptIn = 97,
}

/// Opens one of NVIDIA's libraries for good: they start threads and exit handlers that would outlive their code.
pub fn open_library(name: &OsStr) -> Result<&'static Library, libloading::Error> {
    // SAFETY: the name is NVIDIA's or the user's choice, so its initialisers are trusted like any linked library's.
    unsafe { Library::new(name) }.map(|library| &*Box::leak(Box::new(library)))
}

/// Copies a text that a library owns.
///
/// # Safety
/// `text` is null or a C string.
unsafe fn owned(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise, with null ruled out.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

macro_rules! table {
    ($(#[$doc:meta])* $table:ident { $(fn $name:ident($($parameter:ty),*) -> $result:ty;)* }) => {
        $(#[$doc])*
        #[allow(non_snake_case)]
        pub struct $table {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> $result,)*
        }

        impl $table {
            /// Gives the table, or the name of a function that the library lacks.
            pub fn resolve(library: &'static Library) -> Result<Self, &'static str> {
                Ok(Self {
                    // SAFETY: the field has the header's signature, and the library is never unloaded.
                    $($name: *unsafe { library.get(stringify!($name).as_bytes()) }.map_err(|_| stringify!($name))?,)*
                })
            }
        }
    };
}

table! {
    /// The driver. Where `cuda.h` renames a function to `_v2`, the plain symbol is an older, incompatible one.
    DriverApi {
        fn cuInit(c_uint) -> Status;
        fn cuDriverGetVersion(*mut c_int) -> Status;
        fn cuGetErrorName(Status, *mut *const c_char) -> Status;
        fn cuGetErrorString(Status, *mut *const c_char) -> Status;

        fn cuDeviceGetCount(*mut c_int) -> Status;
        fn cuDeviceGet(*mut Device, c_int) -> Status;
        fn cuDeviceGetName(*mut c_char, c_int, Device) -> Status;
        fn cuDeviceGetAttribute(*mut c_int, DeviceAttribute, Device) -> Status;
        fn cuDeviceTotalMem_v2(*mut usize, Device) -> Status;
        fn cuDevicePrimaryCtxRetain(*mut Handle, Device) -> Status;
        fn cuCtxSetCurrent(Handle) -> Status;
        fn cuCtxSynchronize() -> Status;

        fn cuModuleLoadData(*mut Handle, *const c_void) -> Status;
        fn cuModuleUnload(Handle) -> Status;
        fn cuModuleGetFunction(*mut Handle, Handle, *const c_char) -> Status;
        fn cuFuncSetAttribute(Handle, c_int, c_int) -> Status;
        fn cuLaunchKernel(
            Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void
        ) -> Status;

        fn cuMemAlloc_v2(*mut Address, usize) -> Status;
        fn cuMemFree_v2(Address) -> Status;
        fn cuMemHostAlloc(*mut *mut c_void, usize, c_uint) -> Status;
        fn cuMemHostGetDevicePointer_v2(*mut Address, *mut c_void, c_uint) -> Status;
        fn cuMemFreeHost(*mut c_void) -> Status;
        fn cuMemsetD8Async(Address, u8, usize, Handle) -> Status;
        fn cuMemcpyDtoDAsync_v2(Address, Address, usize, Handle) -> Status;
        fn cuMemcpyHtoDAsync_v2(Address, *const c_void, usize, Handle) -> Status;
        fn cuMemcpyDtoHAsync_v2(*mut c_void, Address, usize, Handle) -> Status;

        fn cuStreamCreate(*mut Handle, c_uint) -> Status;
        fn cuStreamDestroy_v2(Handle) -> Status;
        fn cuStreamSynchronize(Handle) -> Status;
        fn cuStreamQuery(Handle) -> Status;
        fn cuStreamWaitEvent(Handle, Handle, c_uint) -> Status;
        fn cuEventCreate(*mut Handle, c_uint) -> Status;
        fn cuEventRecord(Handle, Handle) -> Status;
        fn cuEventDestroy_v2(Handle) -> Status;
    }
}

impl DriverApi {
    pub fn describe(&self, status: Status) -> String {
        let [name, meaning] = [self.cuGetErrorName, self.cuGetErrorString].map(|get| {
            let mut text = std::ptr::null();
            // SAFETY: both take any status, and give a static C string or null.
            unsafe {
                get(status, &mut text);
                owned(text)
            }
        });
        name.zip(meaning).map_or_else(|| format!("error {status}"), |(name, meaning)| format!("{meaning} ({name})"))
    }
}

table! {
    /// NVRTC, 11.2 or later.
    NvrtcApi {
        fn nvrtcVersion(*mut c_int, *mut c_int) -> Status;
        fn nvrtcGetErrorString(Status) -> *const c_char;
        fn nvrtcGetNumSupportedArchs(*mut c_int) -> Status;
        fn nvrtcGetSupportedArchs(*mut c_int) -> Status;

        fn nvrtcCreateProgram(
            *mut Handle, *const c_char, *const c_char, c_int, *const *const c_char, *const *const c_char
        ) -> Status;
        fn nvrtcDestroyProgram(*mut Handle) -> Status;
        fn nvrtcCompileProgram(Handle, c_int, *const *const c_char) -> Status;
        fn nvrtcGetProgramLogSize(Handle, *mut usize) -> Status;
        fn nvrtcGetProgramLog(Handle, *mut c_char) -> Status;
        fn nvrtcGetCUBINSize(Handle, *mut usize) -> Status;
        fn nvrtcGetCUBIN(Handle, *mut c_char) -> Status;
        fn nvrtcGetPTXSize(Handle, *mut usize) -> Status;
        fn nvrtcGetPTX(Handle, *mut c_char) -> Status;
    }
}

impl NvrtcApi {
    pub fn check(&self, status: Status) -> Result<(), String> {
        if status == SUCCESS {
            return Ok(());
        }
        // SAFETY: it takes any status, and gives a static C string.
        Err(unsafe { owned((self.nvrtcGetErrorString)(status)) }.unwrap_or_else(|| format!("NVRTC error {status}")))
    }
}
