//! Ordering between atomic operations.

use std::sync::atomic::{Ordering, fence};

use parloom_compiler::syntax::{Builtin, Callee};

use crate::backend::Context;
use crate::kernel::{Called, Describe};

/// Orders this iteration's atomic operations before the call against those after it, for every thread of the device.
///
/// It is [`std::sync::atomic::fence`] with `SeqCst`, for kernels. An iteration that stores a result, calls this and then
/// sets a flag has published the result to any that sees the flag and then calls this.
#[inline]
pub fn memory_fence() {
    fence(Ordering::SeqCst);
}

#[doc(hidden)]
#[allow(non_camel_case_types, reason = "a function's twin is on a struct of the same name")]
pub struct memory_fence {}

impl memory_fence {
    #[doc(hidden)]
    #[inline(always)]
    pub fn __portable(_: Context) -> Called<(), Self> {
        memory_fence();
        Called::new(())
    }
}

impl Describe for memory_fence {
    fn callee() -> Callee {
        Callee::Builtin(Builtin::MemoryFence)
    }
}
