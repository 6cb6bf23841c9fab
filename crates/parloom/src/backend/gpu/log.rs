//! What a queue's kernels print. It waits in device memory until the host next waits for the queue.

use parloom_compiler::emit::LOG_WORDS;

use super::driver::{Driver, DriverResult, Stream};
use super::faults::Faults;
use super::pool::Block;
use crate::backend::print;

pub const LOG_BYTES: u64 = 8 * (1 + LOG_WORDS as u64);

#[derive(Default)]
pub struct Log {
    /// Empty until a kernel may print.
    pub block: Block,
    /// Whether a launch that may print has been queued since the log was last read.
    pub is_pending: bool,
}

impl Log {
    /// Prints the entries, and empties the log.
    ///
    /// # Safety
    /// The stream is the queue's own and is idle. `launches` has every launch since the log was last read.
    pub unsafe fn drain(&mut self, driver: &dyn Driver, stream: Stream, launches: &Faults) -> DriverResult {
        if !std::mem::take(&mut self.is_pending) {
            return Ok(());
        }
        let download = |len: usize| {
            let mut words = vec![0_u64; len];
            // SAFETY: the block has that many words, and the vector outlives the copy.
            unsafe { driver.download(stream, words.as_mut_ptr().cast(), self.block.address, 8 * len) }?;
            // SAFETY: the caller's promise.
            unsafe { driver.synchronise(stream) }.map(|()| words)
        };
        let asked = download(1)?[0] as usize;
        let words = download(1 + asked.min(LOG_WORDS))?;
        // SAFETY: the caller's promise.
        unsafe { driver.zero(stream, self.block.address, 8) }?;

        let mut rest = &words[1..];
        while let [header @ (1..), later @ ..] = rest {
            let (to, format) = launches.kernel(header >> 32).tables.prints[*header as u32 as usize];
            let (arguments, later) = later.split_at(format.arguments.scalars());
            print(to, &format.with(arguments));
            rest = later;
        }
        if asked > LOG_WORDS {
            eprintln!(
                "parloom: warning: kernels printed more than a device can hold, and the rest was dropped; \
                 print less, or call `fence()` between launches"
            );
        }
        Ok(())
    }
}
