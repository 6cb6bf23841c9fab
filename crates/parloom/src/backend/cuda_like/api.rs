//! The functions and constants that `cuda.h` and `hip_runtime_api.h` agree on.

use std::ffi::{c_char, c_int, c_uint, c_void};

use super::library::table;
use super::{Handle, SUCCESS, Status};
use crate::backend::gpu::driver::{Address, DriverError, DriverResult, Unavailable};

pub const ERROR_OUT_OF_MEMORY: Status = 2;
pub const ERROR_NO_DEVICE: Status = 100;
pub const ERROR_NOT_READY: Status = 600;

pub const STREAM_NON_BLOCKING: c_uint = 1;
pub const EVENT_DEFAULT: c_uint = 0;
pub const EVENT_DISABLE_TIMING: c_uint = 2;
pub const HOST_MEMORY_DEFAULT: c_uint = 0;
pub const HOST_MEMORY_MAPPED: c_uint = 2;

table! {
    /// HIP's device addresses are pointers, which its hosts pass as they do 64-bit integers.
    Calls named by Names {
        fn synchronise_device() -> Status;

        fn load_module(*mut Handle, *const c_void) -> Status;
        fn unload_module(Handle) -> Status;
        fn get_function(*mut Handle, Handle, *const c_char) -> Status;
        fn launch(
            Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void
        ) -> Status;

        fn allocate(*mut Address, usize) -> Status;
        fn free(Address) -> Status;
        fn allocate_host(*mut *mut c_void, usize, c_uint) -> Status;
        fn device_address(*mut Address, *mut c_void, c_uint) -> Status;
        fn free_host(*mut c_void) -> Status;
        fn fill(Address, u8, usize, Handle) -> Status;
        fn copy(Address, Address, usize, Handle) -> Status;
        fn upload(Address, *const c_void, usize, Handle) -> Status;
        fn download(*mut c_void, Address, usize, Handle) -> Status;

        fn create_stream(*mut Handle, c_uint) -> Status;
        fn destroy_stream(Handle) -> Status;
        fn synchronise(Handle) -> Status;
        fn query(Handle) -> Status;
        fn wait_for_event(Handle, Handle, c_uint) -> Status;
        fn create_event(*mut Handle, c_uint) -> Status;
        fn record_event(Handle, Handle) -> Status;
        fn destroy_event(Handle) -> Status;
        fn synchronise_event(Handle) -> Status;
        fn query_event(Handle) -> Status;
        fn milliseconds_between(*mut f32, Handle, Handle) -> Status;

        fn create_graph(*mut Handle, c_uint) -> Status;
        fn destroy_graph(Handle) -> Status;
        fn add_kernel_node(*mut Handle, Handle, *const Handle, usize, *const c_void) -> Status;
        fn instantiate_graph(*mut Handle, Handle, u64) -> Status;
        fn patch_kernel_node(Handle, Handle, *const c_void) -> Status;
        fn launch_graph(Handle, Handle) -> Status;
        fn destroy_executable(Handle) -> Status;

        fn can_access_peer(*mut c_int, c_int, c_int) -> Status;
    }
}

/// How a vendor words its errors.
pub trait Errors {
    /// What the vendor calls its platform.
    const PLATFORM: &str;
    /// The command that shows the state of its GPUs.
    const TOOL: &str;

    /// The name of a status, and its meaning.
    fn explain(&self, status: Status) -> [Option<String>; 2];

    fn describe(&self, status: Status) -> String {
        match self.explain(status) {
            [Some(name), Some(meaning)] => format!("{meaning} ({name})"),
            _ => format!("error {status}"),
        }
    }

    #[cold]
    fn failure(&self, call: &str, status: Status) -> DriverError {
        match status {
            ERROR_OUT_OF_MEMORY => DriverError::OutOfMemory,
            _ => DriverError::Failed(format!("{call}: {}", self.describe(status))),
        }
    }

    #[inline]
    fn check(&self, call: &str, status: Status) -> DriverResult {
        if status == SUCCESS { Ok(()) } else { Err(self.failure(call, status)) }
    }

    fn does_not_open(ordinal: usize, error: DriverError) -> Unavailable {
        Unavailable::Unusable(match error {
            DriverError::OutOfMemory => format!("device {ordinal} has no memory left; stop other programs on it"),
            DriverError::Failed(why) => format!("device {ordinal} does not open ({why}); check `{}`", Self::TOOL),
        })
    }

    /// The driver's number for a device, if it is one of the `count` that there are.
    fn index(ordinal: usize, count: c_int) -> Result<c_int, Unavailable> {
        c_int::try_from(ordinal).ok().filter(|&index| index < count).ok_or_else(|| {
            let platform = Self::PLATFORM;
            Unavailable::Unusable(format!(
                "there is no {platform} device {ordinal}; the driver sees {count}, so choose a number below that"
            ))
        })
    }
}

/// Calls a function of a table. A failure names it, and is worded by the [`Errors`] given, or else by the table.
macro_rules! call {
    ($errors:expr, $table:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $errors.check($table.$name.name, ($table.$name.call)($($argument),*))
    };
    ($table:expr, $name:ident $arguments:tt) => {
        call!($table, $table, $name $arguments)
    };
}
pub(in crate::backend) use call;
