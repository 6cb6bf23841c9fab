//! The tables from which fused launches read their parameters. A program that repeats itself uploads each one once.

use super::GpuQueue;
use super::driver::{Address, DriverResult, Locked, Marker, Timing};
use super::pool::Block;

pub const TABLE_WORDS: usize = 4096;
const TABLE_BYTES: usize = 8 * TABLE_WORDS;
const TABLES: usize = 32;

#[derive(Clone, Copy, Default)]
struct Table {
    len: usize,
    last_use: u64,
    /// Behind the copy that may still be reading the host's words.
    upload: Option<Marker>,
}

/// The `unsafe` methods take the queue that the tables belong to.
#[derive(Default)]
pub struct Tables {
    /// The words of every table, on the host and on the device. They are allocated at the first use.
    memory: Option<(Locked, Block)>,
    tables: [Table; TABLES],
    uses: u64,
    /// The uses up to this one are by calls that the stream has been given.
    submitted: u64,
}

impl Tables {
    pub fn note_submitted(&mut self) {
        self.submitted = self.uses;
    }

    /// Whether the next table could replace one that a held call needs.
    pub fn are_all_held(&self) -> bool {
        self.tables.iter().all(|table| table.last_use > self.submitted)
    }

    /// The address of a table with these words, for a call that the stream is given before another takes its place.
    pub unsafe fn address_of(&mut self, queue: &GpuQueue, words: &[u64]) -> DriverResult<Address> {
        assert!(words.len() <= TABLE_WORDS);
        let (driver, (host, device)) = (&*queue.gpu.driver, self.memory(queue)?);
        let words_of = |at: usize| host.host.cast::<u64>().wrapping_add(at * TABLE_WORDS);
        // SAFETY: a table's first `len` words have been written, and only this method writes them.
        let known =
            (0..TABLES).find(|&at| unsafe { std::slice::from_raw_parts(words_of(at), self.tables[at].len) } == words);
        let at = known.or_else(|| (0..TABLES).min_by_key(|&at| self.tables[at].last_use)).expect("there are tables");
        let (table, address) = (&mut self.tables[at], device.address + (at * TABLE_BYTES) as u64);
        if known.is_none() {
            table.len = 0;
            // SAFETY: the handles are live, the words fit, and they are written only once the last copy has ended.
            // The stream runs the new copy after the calls that read the old table.
            unsafe {
                if let Some(upload) = table.upload {
                    if !driver.has_passed(upload)? {
                        queue.counters.waits.add(1);
                        driver.wait_until(upload)?;
                    }
                    table.upload = None;
                    driver.release(upload);
                }
                words_of(at).copy_from_nonoverlapping(words.as_ptr(), words.len());
                driver.start_upload(queue.stream, address, words_of(at).cast(), size_of_val(words))?;
                table.upload = Some(driver.mark(queue.stream, Timing::Untimed).inspect_err(|_| queue.settle())?);
            }
            queue.counters.count_copy(size_of_val(words));
        }
        self.uses += 1;
        (table.len, table.last_use) = (words.len(), self.uses);
        Ok(address)
    }

    fn memory(&mut self, queue: &GpuQueue) -> DriverResult<(Locked, Block)> {
        if let Some(memory) = self.memory {
            return Ok(memory);
        }
        let device = queue.take_block(TABLES * TABLE_BYTES)?;
        // SAFETY: nothing has used the block.
        let host = queue
            .gpu
            .driver
            .allocate_pinned(TABLES * TABLE_BYTES)
            .inspect_err(|_| unsafe { queue.give_back(device) })?;
        queue.counters.count_system_allocation();
        Ok(*self.memory.insert((host, device)))
    }

    /// The stream is idle, and the tables are not used again.
    pub unsafe fn free(&mut self, queue: &GpuQueue) {
        let Some((host, device)) = self.memory.take() else { return };
        // SAFETY: the caller's promise.
        unsafe {
            self.tables.iter().filter_map(|table| table.upload).for_each(|upload| queue.gpu.driver.release(upload));
            queue.gpu.driver.free_pinned(host);
            queue.give_back(device);
        }
    }
}
