//! What a host kernel knows while it runs.

use std::cell::Cell;
use std::ptr::NonNull;

use parloom_compiler::analysis::SCRATCH_ALIGN;

use crate::error::Error;

/// Passed to every access and call in a kernel. Only a launch can make one, so only kernels touch elements.
///
/// Its flags are constants in each variant, and fold away once the kernel is inlined there. It is two words, so that
/// rustc passes it in registers: LLVM takes quadratic time over a long chain of copies in memory.
#[derive(Clone, Copy)]
pub struct Context {
    /// The share's number, above the flags.
    word: usize,
    /// It outlives the kernel's closure, which cannot keep the context.
    scratch: NonNull<Scratch>,
}

const PROVEN: usize = 1;
const UNIT_STRIDES: usize = 2;
const FLAG_BITS: u32 = 2;

/// One thread's memory for team scratch.
pub(super) struct Scratch {
    pub first: *mut u8,
    pub bytes: usize,
    pub taken: Cell<usize>,
}

thread_local! {
    /// Whether a launch is waiting further up this thread's stack to catch a failure.
    pub(super) static IN_KERNEL: Cell<bool> = const { Cell::new(false) };
}

impl Context {
    /// For the variant that assumes nothing.
    #[inline(always)]
    pub(super) fn general(share: usize, scratch: NonNull<Scratch>) -> Self {
        Self { word: share << FLAG_BITS, scratch }
    }

    /// For a variant that trusts the launch's proof.
    #[inline(always)]
    pub(super) fn proven(share: usize, scratch: NonNull<Scratch>) -> Self {
        Self { word: share << FLAG_BITS | PROVEN | UNIT_STRIDES, scratch }
    }

    /// For a portable operator, which has no parameter to receive a context through.
    ///
    /// # Safety
    /// It is never used with a view, a team or a pool of tokens.
    #[inline(always)]
    pub unsafe fn detached() -> Self {
        Self::general(0, NonNull::dangling())
    }

    /// For an access that is checked whatever the launch proved.
    #[inline(always)]
    #[must_use]
    pub fn checked(self) -> Self {
        Self { word: self.word & !PROVEN, ..self }
    }

    #[inline(always)]
    pub(crate) fn is_proven(self) -> bool {
        self.word & PROVEN != 0
    }

    #[inline(always)]
    pub(crate) fn has_unit_strides(self) -> bool {
        self.word & UNIT_STRIDES != 0
    }

    /// A number below the device's thread count, which no other running share of the launch has.
    #[inline(always)]
    pub(crate) fn share(self) -> usize {
        self.word >> FLAG_BITS
    }

    #[inline(always)]
    fn scratch(&self) -> &Scratch {
        // SAFETY: see the field.
        unsafe { self.scratch.as_ref() }
    }

    /// Zeroed bytes that are the running team's own.
    #[inline(always)]
    pub(crate) fn take_scratch(self, bytes: usize) -> *mut u8 {
        let Scratch { first, bytes: room, taken } = self.scratch();
        assert!(bytes <= room - taken.get(), "the launch set aside room for all of a team's scratch");
        let start = taken.replace(taken.get() + bytes.next_multiple_of(SCRATCH_ALIGN));
        // SAFETY: the bytes lie within the room, which is a multiple of the alignment.
        unsafe {
            first.add(start).write_bytes(0, bytes);
            first.add(start)
        }
    }

    /// Before each team.
    #[inline(always)]
    pub(crate) fn release_scratch(self) {
        self.scratch().taken.set(0);
    }

    /// Ends this thread's share of the launch with an error. It unwinds, but runs no panic hook.
    /// An operator that fails outside any kernel panics as Rust's own would.
    pub(crate) fn abandon(error: Error) -> ! {
        if cfg!(panic = "abort") || !IN_KERNEL.get() {
            panic!("{error}");
        }
        std::panic::resume_unwind(Box::new(error))
    }
}
