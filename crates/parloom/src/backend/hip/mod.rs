//! AMD GPUs, through a HIP runtime and a hipRTC that are found at run time.

mod api;
mod driver;
mod hiprtc;

use std::path::PathBuf;

pub use driver::count;

use crate::backend::cuda_like::library::variable;
use crate::backend::gpu::driver::{Compiler, Driver, Unavailable};

/// Opens the GPU that the runtime numbers `ordinal`.
pub fn open(ordinal: usize) -> Result<Box<dyn Driver>, Unavailable> {
    Ok(Box::new(driver::open(ordinal)?))
}

/// Finds a compiler for an architecture such as `gfx90a` or `gfx90a:xnack-`. It needs no GPU.
pub fn compiler(architecture: &str) -> Result<Box<dyn Compiler>, String> {
    let processor = architecture.split(':').next().and_then(|processor| processor.strip_prefix("gfx"));
    if !processor.is_some_and(|digits| digits.len() >= 3 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())) {
        return Err(format!("`{architecture}` is not an AMD GPU architecture; write one like `gfx90a`"));
    }
    Ok(Box::new(hiprtc::find(architecture)?))
}

/// Where ROCm may be installed, if the loader does not find it.
fn roots() -> impl Iterator<Item = PathBuf> {
    [variable("ROCM_PATH"), Some("/opt/rocm".into()), variable("CONDA_PREFIX")].into_iter().flatten()
}
