//! From a name or the environment to a queue.

use std::sync::{Arc, Once};

use super::Queue;
use super::cuda::{self, Unavailable};
use super::gpu::{CompileCheck, Gpu, GpuQueue};
use super::host::{HostQueue, default_threads};
use crate::error::{Error, ErrorKind, Result};

const MAX_THREADS: usize = 4096;

impl Queue {
    pub fn open(name: &str) -> Result<Self> {
        let invalid = |remedy: &str| {
            Error::new(ErrorKind::InvalidSetting, format!("there is no device named {name:?}; {remedy}"))
        };
        let lower = name.trim().to_ascii_lowercase();
        let (backend, number) =
            lower.split_once(':').map_or((&*lower, None), |(backend, number)| (backend, Some(number.parse::<usize>())));
        match (backend, number.transpose()) {
            ("serial", Ok(None)) => Self::host(HostQueue::serial()),
            ("threads", Ok(threads @ (None | Some(1..=MAX_THREADS)))) => {
                Self::threads(threads.unwrap_or_else(default_threads))
            }
            ("threads", _) => Err(invalid("write `threads`, or `threads:N` with N from 1 to 4096")),
            ("cuda", Ok(ordinal)) => {
                Self::cuda(ordinal.unwrap_or(0))?.map_err(|(Unavailable::Absent(why) | Unavailable::Unusable(why))| {
                    Error::new(ErrorKind::DeviceUnavailable, format!("cannot open `{lower}`: {why}"))
                })
            }
            _ => Err(invalid("the names are `serial`, `threads`, `threads:N`, `cuda` and `cuda:N`")),
        }
    }

    pub fn best() -> Result<Self> {
        static WARNED: Once = Once::new();
        match Self::cuda(0)? {
            Ok(queue) => return Ok(queue),
            Err(Unavailable::Absent(_)) => {}
            Err(Unavailable::Unusable(why)) => WARNED.call_once(|| {
                eprintln!("parloom: warning: running on `threads`, because the GPU cannot be used: {why}");
            }),
        }
        Self::threads(default_threads())
    }

    fn threads(threads: usize) -> Result<Self> {
        Self::host(HostQueue::threaded(threads).map_err(|error| {
            Error::new(
                ErrorKind::DeviceUnavailable,
                format!("cannot start {threads} threads: {error}; ask for fewer with `threads:N`"),
            )
        })?)
    }

    fn host(queue: HostQueue) -> Result<Self> {
        Ok(Self::Host(Arc::new(queue), CompileCheck::from_env(cuda::compiler)?))
    }

    /// The inner error is about the GPU, and the outer one about everything else.
    fn cuda(ordinal: usize) -> Result<Result<Self, Unavailable>> {
        match Gpu::shared(&format!("cuda:{ordinal}"), || cuda::open(ordinal)) {
            Ok(gpu) => GpuQueue::new(gpu).map(|queue| Ok(Self::Gpu(Arc::new(queue)))),
            Err(unavailable) => Ok(Err(unavailable)),
        }
    }
}
