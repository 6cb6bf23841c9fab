//! The parts of `CL/cl.h` and `CL/cl_ext.h` that the backend uses, as a table of the loader's functions.

use std::ffi::{c_char, c_void};
use std::ptr;

use libloading::Library;

use crate::backend::gpu::driver::{DriverError, DriverResult};

pub type Status = i32;

/// One of OpenCL's opaque pointers. Nothing here follows it, so it is held as an integer.
pub type Handle = usize;

/// A callback or an event that is not wanted.
pub const NONE: Handle = 0;

pub const SUCCESS: Status = 0;
pub const MEM_OBJECT_ALLOCATION_FAILURE: Status = -4;
pub const OUT_OF_RESOURCES: Status = -5;
pub const OUT_OF_HOST_MEMORY: Status = -6;
pub const MAP_FAILURE: Status = -12;
pub const INVALID_BUFFER_SIZE: Status = -61;

pub const FALSE: u32 = 0;
pub const TRUE: u32 = 1;
pub const DEVICE_TYPE_CPU: u64 = 1 << 1;
pub const DEVICE_TYPE_GPU: u64 = 1 << 2;
pub const DEVICE_TYPE_ACCELERATOR: u64 = 1 << 3;
pub const FP_DENORM: u64 = 1 << 0;
pub const FP_CORRECTLY_ROUNDED_DIVIDE_SQRT: u64 = 1 << 7;
pub const MEM_READ_WRITE: u64 = 1;
pub const MEM_ALLOC_HOST_PTR: u64 = 1 << 4;
pub const MAP_READ_AND_WRITE: u64 = 1 | 1 << 1;
pub const QUEUE_PROFILING_ENABLE: u64 = 1 << 1;
pub const COMPLETE: Status = 0;

pub const PLATFORM_VERSION: u32 = 0x0901;
pub const PLATFORM_NAME: u32 = 0x0902;
pub const DEVICE_TYPE: u32 = 0x1000;
pub const DEVICE_VENDOR_ID: u32 = 0x1001;
pub const DEVICE_MAX_COMPUTE_UNITS: u32 = 0x1002;
pub const DEVICE_MAX_WORK_GROUP_SIZE: u32 = 0x1004;
pub const DEVICE_MAX_WORK_ITEM_SIZES: u32 = 0x1005;
pub const DEVICE_MAX_MEM_ALLOC_SIZE: u32 = 0x1010;
pub const DEVICE_SINGLE_FP_CONFIG: u32 = 0x101B;
pub const DEVICE_GLOBAL_MEM_SIZE: u32 = 0x101F;
pub const DEVICE_LOCAL_MEM_SIZE: u32 = 0x1023;
pub const DEVICE_NAME: u32 = 0x102B;
pub const DRIVER_VERSION: u32 = 0x102D;
pub const DEVICE_VERSION: u32 = 0x102F;
pub const DEVICE_EXTENSIONS: u32 = 0x1030;
pub const DEVICE_OPENCL_C_ALL_VERSIONS: u32 = 0x1066;
pub const CONTEXT_PLATFORM: u32 = 0x1084;
pub const PROGRAM_BINARY_SIZES: u32 = 0x1165;
pub const PROGRAM_BINARIES: u32 = 0x1166;
pub const PROGRAM_BUILD_LOG: u32 = 0x1183;
pub const EVENT_COMMAND_EXECUTION_STATUS: u32 = 0x11D3;
pub const PROFILING_COMMAND_END: u32 = 0x1283;
pub const DEVICE_SUB_GROUP_SIZES_INTEL: u32 = 0x4108;

macro_rules! table {
    ($(fn $name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        /// OpenCL 1.2.
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: unsafe extern "system" fn($($parameter),*) -> $result,)*
        }

        impl Api {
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
    fn clGetPlatformIDs(u32, *mut Handle, *mut u32) -> Status;
    fn clGetPlatformInfo(Handle, u32, usize, *mut c_void, *mut usize) -> Status;
    fn clGetDeviceIDs(Handle, u64, u32, *mut Handle, *mut u32) -> Status;
    fn clGetDeviceInfo(Handle, u32, usize, *mut c_void, *mut usize) -> Status;
    fn clCreateContext(*const usize, u32, *const Handle, Handle, *mut c_void, *mut Status) -> Handle;

    fn clCreateProgramWithSource(Handle, u32, *const *const u8, *const usize, *mut Status) -> Handle;
    fn clCreateProgramWithBinary(
        Handle, u32, *const Handle, *const usize, *const *const u8, *mut Status, *mut Status
    ) -> Handle;
    fn clBuildProgram(Handle, u32, *const Handle, *const c_char, Handle, *mut c_void) -> Status;
    fn clGetProgramInfo(Handle, u32, usize, *mut c_void, *mut usize) -> Status;
    fn clGetProgramBuildInfo(Handle, Handle, u32, usize, *mut c_void, *mut usize) -> Status;
    fn clReleaseProgram(Handle) -> Status;
    fn clCreateKernel(Handle, *const c_char, *mut Status) -> Handle;
    fn clSetKernelArg(Handle, u32, usize, *const c_void) -> Status;
    fn clEnqueueNDRangeKernel(
        Handle, Handle, u32, *const usize, *const usize, *const usize, u32, *const Handle, *mut Handle
    ) -> Status;

    fn clCreateBuffer(Handle, u64, usize, *mut c_void, *mut Status) -> Handle;
    fn clReleaseMemObject(Handle) -> Status;
    fn clEnqueueFillBuffer(Handle, Handle, *const c_void, usize, usize, usize, u32, *const Handle, *mut Handle) -> Status;
    fn clEnqueueCopyBuffer(Handle, Handle, Handle, usize, usize, usize, u32, *const Handle, *mut Handle) -> Status;
    fn clEnqueueWriteBuffer(Handle, Handle, u32, usize, usize, *const c_void, u32, *const Handle, *mut Handle) -> Status;
    fn clEnqueueReadBuffer(Handle, Handle, u32, usize, usize, *mut c_void, u32, *const Handle, *mut Handle) -> Status;
    fn clEnqueueMapBuffer(
        Handle, Handle, u32, u64, usize, usize, u32, *const Handle, *mut Handle, *mut Status
    ) -> *mut c_void;
    fn clEnqueueUnmapMemObject(Handle, Handle, *mut c_void, u32, *const Handle, *mut Handle) -> Status;

    fn clCreateCommandQueue(Handle, Handle, u64, *mut Status) -> Handle;
    fn clReleaseCommandQueue(Handle) -> Status;
    fn clFlush(Handle) -> Status;
    fn clFinish(Handle) -> Status;
    fn clEnqueueMarkerWithWaitList(Handle, u32, *const Handle, *mut Handle) -> Status;
    fn clEnqueueBarrierWithWaitList(Handle, u32, *const Handle, *mut Handle) -> Status;
    fn clWaitForEvents(u32, *const Handle) -> Status;
    fn clGetEventInfo(Handle, u32, usize, *mut c_void, *mut usize) -> Status;
    fn clGetEventProfilingInfo(Handle, u32, usize, *mut c_void, *mut usize) -> Status;
    fn clReleaseEvent(Handle) -> Status;
}

/// Calls a function that gives a status, and names it if it fails.
macro_rules! call {
    ($api:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $crate::backend::opencl::api::check(stringify!($name), ($api.$name)($($argument),*))
    };
}

/// Calls a function that gives a handle, and leaves its status in a last argument.
macro_rules! create {
    ($api:expr, $name:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let handle = ($api.$name)($($argument,)* &mut status);
        $crate::backend::opencl::api::check(stringify!($name), status).map(|()| handle)
    }};
}

pub(super) use {call, create};

#[inline]
pub fn check(call: &str, status: Status) -> DriverResult {
    if status == SUCCESS { Ok(()) } else { Err(failure(call, status)) }
}

#[cold]
fn failure(call: &str, status: Status) -> DriverError {
    // OpenCL has no function that describes a status. These are the ones that a correct caller can meet.
    let meaning = match status {
        MEM_OBJECT_ALLOCATION_FAILURE | MAP_FAILURE | OUT_OF_HOST_MEMORY | INVALID_BUFFER_SIZE => {
            return DriverError::OutOfMemory;
        }
        -2 => "the device is not available",
        -3 => "the device has no compiler",
        OUT_OF_RESOURCES => "the device ran out of resources, or a kernel crashed",
        -11 => "the program does not build",
        -14 | -36 => "earlier work on the queue failed",
        -42 => "the program's binary is not valid",
        -54 => "the kernel's blocks are too large for the device",
        _ => "see `CL/cl.h`",
    };
    DriverError::Failed(format!("{call}: {meaning} (OpenCL error {status})"))
}

/// Asks a `clGet...Info` function for a value's size, and then for the value.
pub fn query(call: &str, get: impl Fn(usize, *mut c_void, *mut usize) -> Status) -> DriverResult<Vec<u8>> {
    let mut size = 0;
    check(call, get(0, ptr::null_mut(), &mut size))?;
    let mut value = vec![0_u8; size];
    if size > 0 {
        check(call, get(size, value.as_mut_ptr().cast(), ptr::null_mut()))?;
    }
    Ok(value)
}

pub fn text(value: &[u8]) -> String {
    String::from_utf8_lossy(value).trim_end_matches('\0').trim().into()
}
