//! OpenCL devices, through the loader that is found at run time.

mod api;
mod buffers;
mod compiler;
mod device;
mod driver;

use std::sync::LazyLock;

use api::Api;
use device::Device;
use libloading::Library;

use crate::backend::gpu::driver::{Driver, DriverError, Unavailable};

const LIBRARY: &str = if cfg!(windows) { "OpenCL.dll" } else { "libOpenCL.so.1" };

/// The loader stays open for good: drivers start threads and exit handlers that would outlive their code.
static API: LazyLock<Result<Api, String>> = LazyLock::new(|| {
    // SAFETY: it is the system's loader, so its initialisers are trusted like any linked library's.
    let library = unsafe { Library::new(LIBRARY) }.map_err(|error| {
        format!("the OpenCL loader was not found ({error}); install it and your device's OpenCL driver")
    })?;
    Api::resolve(Box::leak(Box::new(library)))
        .map_err(|name| format!("the OpenCL loader has no `{name}`; install one for OpenCL 1.2 or later"))
});

/// The devices of all platforms, of which there is at least one. GPUs and accelerators come first.
fn devices() -> Result<Vec<Device>, Unavailable> {
    let devices = Device::all(API.as_ref().map_err(|why| Unavailable::Absent(why.clone()))?);
    let why = "the OpenCL loader sees no device; install your device's OpenCL driver, and check `clinfo`";
    if devices.is_empty() { Err(Unavailable::Absent(why.into())) } else { Ok(devices) }
}

/// Processors count only where there is nothing else.
pub fn count() -> Result<usize, Unavailable> {
    let devices = devices()?;
    Ok(devices.iter().take_while(|device| device.is_cpu() == devices[0].is_cpu()).count())
}

pub fn open(ordinal: usize) -> Result<Box<dyn Driver>, Unavailable> {
    let devices = devices()?;
    let device = *devices.get(ordinal).ok_or_else(|| {
        let count = devices.len();
        Unavailable::Unusable(format!(
            "there is no OpenCL device {ordinal}; the loader sees {count}, so choose a number below that"
        ))
    })?;
    let gpu = driver::Gpu::open(device).map_err(|error| {
        let why = match error {
            DriverError::OutOfMemory => {
                format!("OpenCL device {ordinal} has no memory left; stop other programs on it")
            }
            DriverError::Failed(why) => format!("OpenCL device {ordinal} does not open: {why}"),
        };
        // A processor is never the default device, so it is no loss to warn of.
        if device.is_cpu() { Unavailable::Absent(why) } else { Unavailable::Unusable(why) }
    })?;
    Ok(Box::new(gpu))
}
