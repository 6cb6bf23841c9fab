//! Running a user's closure so that a container can undo what its kernels added.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::device::Device;
use crate::error::{Error, ErrorKind, Result};

/// Keeps the closure's panic until the container is whole again.
#[derive(Default)]
pub(super) struct Attempt(Option<Box<dyn Any + Send>>);

impl Attempt {
    /// Fails if `launch` fails or panics, or if it learns of a kernel's failure in the queue and discards that.
    pub fn run<R>(&mut self, device: &Device, label: &str, launch: impl FnOnce() -> Result<R>) -> Result<R> {
        let failures = device.counts().failures;
        match catch_unwind(AssertUnwindSafe(launch)) {
            Ok(outcome) if outcome.is_err() || device.counts().failures == failures => return outcome,
            Ok(_) => {}
            Err(panic) => self.0 = Some(panic),
        }
        let message = format!(
            "a kernel failed while adding to `{label}`, so it is as it was; return the kernel's error from the closure"
        );
        Err(Error::new(ErrorKind::KernelPanic, message))
    }

    pub fn end<R>(self, outcome: Result<R>) -> Result<R> {
        self.0.map_or(outcome, |panic| resume_unwind(panic))
    }
}
