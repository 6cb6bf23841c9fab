//! From a name or the environment to a queue.

use std::sync::{Arc, Once};

use parloom_compiler::reproducible::Mode;
use parloom_compiler::schedule::Limits;

use super::gpu::driver::{Compiler, Driver, Unavailable};
use super::gpu::{CompileCheck, Gpu, GpuQueue};
use super::host::{HostQueue, default_threads};
use super::queue::Target;
use super::{Queue, cuda, hip, opencl};
use crate::error::{Error, ErrorKind, Result};

const MAX_THREADS: usize = 4096;

type Open = fn(usize) -> Result<Box<dyn Driver>, Unavailable>;

/// The GPU backends, best first.
const BACKENDS: [(&str, Open); 3] = [("cuda", cuda::open), ("hip", hip::open), ("opencl", opencl::open)];

impl Queue {
    pub fn open(name: &str) -> Result<Self> {
        let invalid = |remedy: &str| {
            Error::new(ErrorKind::InvalidSetting, format!("there is no device named {name:?}; {remedy}"))
        };
        let lower = name.trim().to_ascii_lowercase();
        let (backend, number) =
            lower.split_once(':').map_or((&*lower, None), |(backend, number)| (backend, Some(number.parse::<usize>())));
        match (backend, number.transpose(), BACKENDS.into_iter().find(|(known, _)| *known == backend)) {
            ("serial", Ok(None), _) => Self::host(HostQueue::serial()),
            ("threads", Ok(threads @ (None | Some(1..=MAX_THREADS))), _) => {
                Self::threads(threads.unwrap_or_else(default_threads))
            }
            ("threads", ..) => Err(invalid("write `threads`, or `threads:N` with N from 1 to 4096")),
            (_, Ok(ordinal), Some(backend)) => match gpu(backend, ordinal.unwrap_or(0)) {
                Ok(gpu) => Self::gpu(gpu),
                Err(Unavailable::Absent(why) | Unavailable::Unusable(why)) => {
                    Err(Error::new(ErrorKind::DeviceUnavailable, format!("cannot open `{lower}`: {why}")))
                }
            },
            _ => Err(invalid("the names are `serial`, `threads[:N]`, `cuda[:N]`, `hip[:N]` and `opencl[:N]`")),
        }
    }

    /// A GPU that its own backend cannot use is reported, not quietly driven through a slower one.
    pub fn best() -> Result<Self> {
        static WARNED: Once = Once::new();
        for backend in BACKENDS {
            match gpu(backend, 0) {
                Ok(gpu) if !gpu.driver.properties().is_cpu => return Self::gpu(gpu),
                Ok(_) | Err(Unavailable::Absent(_)) => {}
                Err(Unavailable::Unusable(why)) => {
                    WARNED.call_once(|| {
                        eprintln!("parloom: warning: running on `threads`, because the GPU cannot be used: {why}")
                    });
                    break;
                }
            }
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
        Self::new(Target::Host(Arc::new(queue), CompileCheck::from_env(offline_target)?))
    }

    fn gpu(gpu: &'static Gpu) -> Result<Self> {
        Self::new(Target::Gpu(Arc::new(GpuQueue::new(gpu)?)))
    }

    pub(super) fn new(target: Target) -> Result<Self> {
        let mode = match &*std::env::var_os("PARLOOM_REPRODUCIBLE").unwrap_or_default().to_string_lossy() {
            "" | "0" => Mode::Ordinary,
            "1" => Mode::Reproducible,
            other => {
                let message = format!("`PARLOOM_REPRODUCIBLE` is {other:?}; use `1` or `0`");
                return Err(Error::new(ErrorKind::InvalidSetting, message));
            }
        };
        Ok(Self { target, mode })
    }
}

fn gpu((backend, open): (&str, Open), ordinal: usize) -> Result<&'static Gpu, Unavailable> {
    Gpu::shared(&format!("{backend}:{ordinal}"), || open(ordinal))
}

/// A compiler for an architecture, with limits like those of its largest GPUs. They decide which variants are generated.
fn offline_target(architecture: &str) -> Result<(Box<dyn Compiler>, Limits), String> {
    let (compiler, warp, shared_bytes) = match architecture.strip_prefix("gfx") {
        Some(generation) => (hip::compiler(architecture)?, if generation.starts_with('9') { 64 } else { 32 }, 64 << 10),
        None => (cuda::compiler(architecture)?, 32, 96 << 10),
    };
    let limits = Limits {
        warp,
        resident_threads: 1 << 18,
        block_threads: 1024,
        shared_bytes,
        shuffles: true,
        forward_progress: true,
        exact_division: true,
    };
    Ok((compiler, limits))
}
