//! A queue of either kind, and the checks that every launch passes first.

use std::sync::Arc;

use parloom_compiler::syntax::Signature;

use super::gpu::{CompileCheck, GpuQueue};
use super::host::{HostLaunch, HostQueue};
use super::{Arguments, Programs, Words, failure};
use crate::error::{Error, ErrorKind, Result};

/// The most iterations in a launch. It leaves room to step past the end.
const MAX_COUNT: u64 = 1 << 62;

#[derive(Clone)]
pub enum Queue {
    /// With the GPU that its kernels are also compiled for, as a check.
    Host(Arc<HostQueue>, Option<&'static CompileCheck>),
    Gpu(Arc<GpuQueue>),
}

pub enum Prepared<'a> {
    /// The space has no iterations.
    Empty,
    /// A GPU has the launch, and has given its accumulator if it has one.
    Submitted,
    /// The caller runs it, because only the caller has the closures' types.
    Host(HostLaunch<'a>),
}

impl Queue {
    pub fn name(&self) -> &str {
        match self {
            Self::Host(host, _) => host.name(),
            Self::Gpu(queue) => &queue.gpu.name,
        }
    }

    pub fn model(&self) -> Option<&str> {
        if let Self::Gpu(queue) = self { Some(&queue.gpu.driver.properties().model) } else { None }
    }

    /// The most iterations that run at once.
    pub fn concurrency(&self) -> usize {
        match self {
            Self::Host(host, _) => host.threads(),
            Self::Gpu(queue) => queue.gpu.limits().resident_threads as usize,
        }
    }

    pub fn is_same_device(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Host(a, _), Self::Host(b, _)) => a.is_serial() == b.is_serial(),
            (Self::Gpu(a), Self::Gpu(b)) => std::ptr::eq(a.gpu, b.gpu),
            _ => false,
        }
    }

    pub fn fence(&self) -> Result<()> {
        match self {
            Self::Host(..) => Ok(()),
            Self::Gpu(queue) => queue.fence(),
        }
    }

    pub fn submit<'a>(
        &'a self,
        label: &str,
        programs: &'static Programs,
        signature: fn() -> Signature,
        arguments: &'a Arguments<'_>,
        count: u64,
        accumulator: &mut Words,
    ) -> Result<Prepared<'a>> {
        let refused = |refusal: &_| failure::refused(refusal, arguments).in_kernel(label);
        let program = programs.get(signature).map_err(refused)?;
        self.admit(arguments, count).map_err(|error| error.in_kernel(label))?;
        if count == 0 {
            // A reduction waits for the queue, and so reports its errors, however few iterations it has.
            return if program.kernel.folds().is_empty() { Ok(()) } else { self.fence() }.map(|()| Prepared::Empty);
        }
        let plan = program.plan(&arguments.inputs).map_err(|refusal| refused(&refusal))?;
        match self {
            Self::Host(host, check) => {
                if let Some(check) = check {
                    check.compile(label, program, &plan, &arguments.inputs)?;
                }
                Ok(Prepared::Host(HostLaunch::new(host, plan, &program.kernel, &arguments.views, count)))
            }
            Self::Gpu(queue) => {
                queue.launch(label, program, &plan, arguments, accumulator).map(|()| Prepared::Submitted)
            }
        }
    }

    fn admit(&self, arguments: &Arguments<'_>, count: u64) -> Result<()> {
        arguments.unusable.clone().map_or(Ok(()), Err)?;
        let here = self.name();
        if let Some(view) = arguments.views.iter().find(|view| !self.is_same_device(view.allocation.queue())) {
            let (array, there) = (view.allocation.label(), view.allocation.queue().name());
            let message =
                format!("array `{array}` is on `{there}`, not `{here}`; copy it to an array there with `copy_from`");
            return Err(Error::new(ErrorKind::WrongDevice, message));
        }
        if arguments.fewest_tokens.is_some_and(|tokens| tokens != self.concurrency()) {
            let message =
                format!("its tokens were made for another device; make them with `UniqueToken::new` on `{here}`");
            return Err(Error::new(ErrorKind::WrongDevice, message));
        }
        if count > MAX_COUNT {
            return Err(Error::new(ErrorKind::TooLarge, "its space has more than 2^62 iterations; check its bounds"));
        }
        Ok(())
    }
}
