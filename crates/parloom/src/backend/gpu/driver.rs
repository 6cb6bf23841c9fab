//! The little that the GPU runtime needs from a vendor's libraries.

use parloom_compiler::emit::{Dialect, Features, Parameter};
use parloom_compiler::schedule::Limits;

/// An address in device memory, or the device's address of mapped host memory.
pub type Address = u64;

/// A driver's handle for an ordered queue of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream(pub usize);

/// A driver's handle for a loaded kernel. It stays loaded while the driver lives.
#[derive(Clone, Copy, Debug)]
pub struct Function(pub usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DriverError {
    OutOfMemory,
    /// Names the call that failed and the driver's reason.
    Failed(String),
}

pub type DriverResult<T = ()> = Result<T, DriverError>;

/// Why a GPU could not be opened. Each text is a clause that names the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unavailable {
    /// There is no driver, or no GPU at all.
    Absent(String),
    /// There is a GPU, but the one asked for does not exist or cannot be used.
    Unusable(String),
}

#[derive(Clone, Debug)]
pub struct Properties {
    /// The vendor's name for the model.
    pub model: String,
    pub memory_bytes: u64,
    pub limits: Limits,
    pub features: Features,
    /// The device is the host's own processor, which `threads` serves better.
    pub is_cpu: bool,
}

/// Host memory that the device can write while the host reads it. It starts zeroed.
#[derive(Clone, Copy, Debug)]
pub struct Mapped {
    pub host: *mut u8,
    pub device: Address,
}

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub blocks: u32,
    pub threads: u32,
    pub shared_bytes: u32,
}

/// Turns generated source into code for one architecture. It needs no device.
pub trait Compiler: Send + Sync {
    fn dialect(&self) -> Dialect;

    /// Everything besides the source that the code depends on: compiler, version, options and architecture.
    fn identity(&self) -> &str;

    /// Gives the code, or the compiler's log.
    fn compile(&self, source: &str) -> Result<Vec<u8>, String>;
}

/// One GPU. Any thread may call it.
///
/// The `unsafe` methods need their handles and address ranges to be live ones of this driver.
pub trait Driver: Send + Sync {
    fn properties(&self) -> &Properties;

    fn compiler(&self) -> &dyn Compiler;

    /// Loads what [`Compiler::compile`] gave, and lets it take up to `shared_bytes` of dynamic shared memory.
    fn load(&self, code: &[u8], entry: &str, parameters: &[Parameter], shared_bytes: u32) -> DriverResult<Function>;

    fn allocate(&self, bytes: usize) -> DriverResult<Address>;

    /// No queued work may still use the memory.
    unsafe fn free(&self, address: Address);

    /// Gives `None` where the host cannot watch memory while a kernel writes it.
    fn allocate_mapped(&self, bytes: usize) -> DriverResult<Option<Mapped>>;

    /// No queued work may still use the memory.
    unsafe fn free_mapped(&self, memory: Mapped);

    fn create_stream(&self) -> DriverResult<Stream>;

    unsafe fn destroy_stream(&self, stream: Stream);

    /// Waits until the stream is idle.
    unsafe fn synchronise(&self, stream: Stream) -> DriverResult;

    unsafe fn is_idle(&self, stream: Stream) -> DriverResult<bool>;

    /// Holds later work on `stream` until all that is now queued on `other` is done. The host does not wait.
    unsafe fn wait_for(&self, stream: Stream, other: Stream) -> DriverResult;

    unsafe fn zero(&self, stream: Stream, address: Address, bytes: usize) -> DriverResult;

    unsafe fn copy(&self, stream: Stream, to: Address, from: Address, bytes: usize) -> DriverResult;

    /// `from` may be reused as soon as this returns.
    unsafe fn upload(&self, stream: Stream, to: Address, from: *const u8, bytes: usize) -> DriverResult;

    /// `to` holds the bytes once the stream has been synchronised.
    unsafe fn download(&self, stream: Stream, to: *mut u8, from: Address, bytes: usize) -> DriverResult;

    /// Each parameter is the low bytes of its word. With up to 64 of them, this allocates nothing.
    unsafe fn launch(&self, stream: Stream, function: Function, grid: Grid, parameters: &[u64]) -> DriverResult;
}
