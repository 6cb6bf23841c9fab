//! The words that kernels leave for the host: a fault record, and the total of a reduction or scan.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use parloom_compiler::emit::FAULT_WORDS;
use parloom_compiler::ir::MAX_ACCUMULATOR_WORDS;

use super::driver::{Address, Driver, DriverError, DriverResult, Mapped, Stream};

/// The mailbox starts on a later cache line than the fault record.
const MAILBOX: usize = FAULT_WORDS.next_multiple_of(16);
const WORDS: usize = MAILBOX + MAX_ACCUMULATOR_WORDS;

/// The spins on the mailbox between questions to the driver, which are slow but reveal a kernel that died.
const SPINS_PER_QUERY: u32 = 1 << 14;

/// One stream's reports. The `unsafe` methods take that stream and its driver.
pub enum Reports {
    /// The host sees the words as they are written.
    Mapped(Mapped),
    /// The host sees them once it has copied them back.
    Mirrored(Address, Box<[AtomicU64; WORDS]>),
}

// SAFETY: the mapped memory is read and written only through atomics.
unsafe impl Send for Reports {}

impl Reports {
    pub fn new(driver: &dyn Driver) -> DriverResult<Self> {
        match driver.allocate_mapped(8 * WORDS)? {
            Some(mapped) => Ok(Self::Mapped(mapped)),
            None => Ok(Self::Mirrored(driver.allocate(8 * WORDS)?, Box::new([const { AtomicU64::new(0) }; WORDS]))),
        }
    }

    fn words(&self) -> &[AtomicU64; WORDS] {
        match self {
            // SAFETY: the memory is that long, aligned, zeroed at first, and lives until `free`.
            Self::Mapped(mapped) => unsafe { &*mapped.host.cast() },
            Self::Mirrored(_, mirror) => mirror,
        }
    }

    pub fn fault_address(&self) -> Address {
        let (Self::Mapped(Mapped { device: address, .. }) | Self::Mirrored(address, _)) = self;
        *address
    }

    pub fn mailbox_address(&self) -> Address {
        self.fault_address() + 8 * MAILBOX as u64
    }

    /// Between one total and the next, when no kernel writes it. A mirror is read only after a fresh copy anyway.
    pub fn empty_mailbox(&self) {
        self.words()[MAILBOX..].iter().for_each(|word| word.store(0, Relaxed));
    }

    /// No kernel may be running.
    pub unsafe fn clear(&self, driver: &dyn Driver, stream: Stream) -> DriverResult {
        self.words().iter().for_each(|word| word.store(0, Relaxed));
        let Self::Mirrored(address, _) = *self else { return Ok(()) };
        // SAFETY: the caller's promise.
        unsafe { driver.zero(stream, address, 8 * WORDS) }
    }

    /// Waits for the stream. `wanted` says that its kernels may have written something.
    pub unsafe fn synchronise(&self, driver: &dyn Driver, stream: Stream, wanted: bool) -> DriverResult {
        // SAFETY: the caller's promise. The mirror is made of atomics, so it may be written through a shared borrow.
        unsafe {
            if let (Self::Mirrored(address, mirror), true) = (self, wanted) {
                driver.download(stream, mirror.as_ptr().cast_mut().cast(), *address, 8 * WORDS)?;
            }
            driver.synchronise(stream)
        }
    }

    pub fn fault(&self) -> Option<[u64; FAULT_WORDS]> {
        (self.words()[0].load(Acquire) != 0).then(|| std::array::from_fn(|word| self.words()[word].load(Relaxed)))
    }

    /// Waits for `len` words published under `epoch`, and gives the piece of the accumulator in each.
    pub unsafe fn mail(
        &self,
        driver: &dyn Driver,
        stream: Stream,
        len: usize,
        epoch: u32,
    ) -> DriverResult<impl Iterator<Item = u32>> {
        let mailbox = &self.words()[MAILBOX..][..len];
        let arrived = || mailbox.iter().all(|word| (word.load(Acquire) >> 32) as u32 == epoch);
        let mut spins = 0_u32;
        while !arrived() {
            spins = spins.wrapping_add(1);
            // SAFETY: the caller's promise.
            let finished = unsafe {
                match self {
                    Self::Mirrored(..) => self.synchronise(driver, stream, true).map(|()| true)?,
                    Self::Mapped(_) => spins.is_multiple_of(SPINS_PER_QUERY) && driver.is_idle(stream)?,
                }
            };
            if finished && !arrived() {
                return Err(DriverError::Failed("the kernel ended without a result".into()));
            }
            std::hint::spin_loop();
        }
        Ok(mailbox.iter().map(|word| word.load(Relaxed) as u32))
    }

    /// The stream is idle, and the reports are not used again.
    pub unsafe fn free(&self, driver: &dyn Driver) {
        // SAFETY: the caller's promise.
        unsafe {
            match *self {
                Self::Mapped(mapped) => driver.free_mapped(mapped),
                Self::Mirrored(address, _) => driver.free(address),
            }
        }
    }
}
