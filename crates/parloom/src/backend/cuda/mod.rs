//! NVIDIA GPUs, through a driver and an NVRTC that are found at run time.

mod api;
mod driver;
mod nvrtc;

pub use driver::count;

use crate::backend::gpu::driver::{Compiler, Driver, Unavailable};

/// Opens the GPU that the driver numbers `ordinal`.
pub fn open(ordinal: usize) -> Result<Box<dyn Driver>, Unavailable> {
    Ok(Box::new(driver::open(ordinal)?))
}

/// Finds a compiler for an architecture such as `sm_90`. It needs no driver.
pub fn compiler(architecture: &str) -> Result<Box<dyn Compiler>, String> {
    let capability = architecture
        .strip_prefix("sm_")
        .and_then(|digits| digits.parse().ok())
        .ok_or_else(|| format!("`{architecture}` is not a CUDA architecture; write one like `sm_90`"))?;
    Ok(Box::new(nvrtc::find(capability, None)?))
}
