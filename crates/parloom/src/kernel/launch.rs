//! One launch, from the macro's expansion to a backend.

use parloom_compiler::syntax::Signature;

use crate::backend::{Arguments, HostLaunch, Prepared, Programs, Words};
use crate::device::Device;
use crate::error::Result;

/// A space, captures and closures, in one of the three patterns.
pub trait Kernel {
    type Output;

    /// Its address identifies the kernel: two instances that share one have the same IR.
    fn signature() -> Signature;

    /// Passes the space and the captures, and gives the number of iterations.
    fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) -> u64;

    /// The result of no iterations.
    fn empty(&self) -> Self::Output;

    /// The result that a GPU's accumulator stands for.
    fn finish(&self, accumulator: &Words) -> Result<Self::Output>;

    /// # Safety
    /// `launch` was prepared from this kernel's own signature and arguments.
    unsafe fn run_on_host(&self, launch: &HostLaunch<'_>) -> Result<Self::Output>;
}

/// Lets the macros take a device or any reference to one.
#[inline]
pub fn device(device: &Device) -> &Device {
    device
}

#[inline]
pub fn label(label: &str) -> &str {
    label
}

/// # Safety
/// The kernel's definition describes its closures: the host runs those on proofs made from that.
#[inline]
pub unsafe fn launch<K: Kernel>(
    device: &Device,
    label: &str,
    programs: &'static Programs,
    kernel: K,
) -> Result<K::Output> {
    let mut arguments = Arguments::default();
    let mut accumulator = Words::default();
    let count = kernel.pass(&mut arguments);
    match device.queue.submit(label, programs, K::signature, &arguments, count, &mut accumulator)? {
        Prepared::Empty => Ok(kernel.empty()),
        Prepared::Submitted => kernel.finish(&accumulator).map_err(|error| error.in_kernel(label)),
        // SAFETY: it was prepared just above.
        Prepared::Host(launch) => unsafe { kernel.run_on_host(&launch) }.map_err(|error| error.in_kernel(label)),
    }
}
