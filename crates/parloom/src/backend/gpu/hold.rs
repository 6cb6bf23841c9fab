//! Holding calls back, so that many reach the driver as one: first in a batch to be fused, then on a recording's tape.
//!
//! Whatever else uses the stream, or must see its results, [flushes](GpuQueue::flush) first.

use parloom_compiler::fusion::{self, HEADER_WORDS, OFFSET_BITS};
use smallvec::SmallVec;

use super::batch::{Batch, Group};
use super::driver::{Address, Call, DriverError, DriverResult, Grid};
use super::order::Ticket;
use super::queue::Work;
use super::replay::Tape;
use super::tables::{TABLE_WORDS, Tables};
use super::{GpuQueue, lock};
use crate::error::Result;

#[derive(Default)]
pub struct Held {
    /// How many closures are fusing their launches.
    pub fusing: u32,
    pub batch: Batch,
    pub tape: Option<Tape>,
    pub tables: Tables,
    /// Room to build a table in.
    table: Vec<u64>,
    /// The stream has been given the work up to this ticket.
    submitted: Ticket,
    pub wants_marker: bool,
    /// A failure to submit, where no caller could be told at once.
    pub lost: Option<DriverError>,
}

impl Held {
    #[inline]
    pub fn is_holding(&self) -> bool {
        self.fusing > 0 || self.tape.is_some()
    }

    fn keep_failure(&mut self, outcome: DriverResult) {
        self.lost = self.lost.take().or(outcome.err());
    }
}

impl GpuQueue {
    pub fn begin_fusing(&self) {
        let work = &mut lock(&self.state).work;
        self.flush_unless_holding(work);
        work.held.fusing += 1;
    }

    pub fn end_fusing(&self) -> Result<()> {
        let work = &mut lock(&self.state).work;
        work.held.fusing -= 1;
        if work.held.fusing == 0 {
            self.close_batch(work);
        }
        self.flush_unless_holding(work);
        self.report_lost(work)
    }

    /// Takes the tape, unless the driver has no graphs or another tape is running. The tape is this queue's alone.
    pub fn begin_recording(&self, tape: &mut Tape) -> bool {
        let work = &mut lock(&self.state).work;
        let begins = work.held.tape.is_none() && self.gpu.driver.graphs().is_some();
        if begins {
            self.flush(work);
            work.held.tape.insert(std::mem::take(tape)).rewind();
        }
        begins
    }

    /// Gives back the tape that [`begin_recording`](Self::begin_recording) took.
    pub fn end_recording(&self, tape: &mut Tape) -> Result<()> {
        let work = &mut lock(&self.state).work;
        self.flush(work);
        *tape = work.held.tape.take().expect("a recording has begun");
        self.report_lost(work)
    }

    pub(super) fn report_lost(&self, work: &mut Work) -> Result<()> {
        work.held.lost.take().map_or(Ok(()), |error| Err(self.gpu.error(error)))
    }

    /// Makes sure that the stream has been given the work up to `ticket`.
    pub(super) fn submit_up_to(&self, work: &mut Work, ticket: Ticket) {
        if ticket > work.held.submitted {
            self.flush(work);
        }
    }

    fn flush_unless_holding(&self, work: &mut Work) {
        if !work.held.is_holding() {
            self.flush(work);
        }
    }

    /// Gives the stream all the work so far.
    pub(super) fn flush(&self, work: &mut Work) {
        self.close_batch(work);
        self.play_tape(work);
        work.held.submitted = work.issued;
        let wants_marker = std::mem::take(&mut work.held.wants_marker);
        let marked = self.mark_if(wants_marker, work);
        work.held.keep_failure(marked);
    }

    pub(super) fn play_tape(&self, work: &mut Work) {
        if let Some(tape) = work.held.tape.as_mut().filter(|tape| tape.held.len() > 0) {
            // SAFETY: the calls were made for this queue, whose slots have not moved since, and are that long.
            let played = unsafe { tape.play(self, work.slots.address) };
            work.held.keep_failure(played);
        }
        work.held.tables.note_submitted();
    }

    /// # Safety
    /// The call is valid on this queue.
    pub(super) unsafe fn start(&self, call: Call<'_>) -> DriverResult {
        self.counters.submissions.add(1);
        // SAFETY: the caller's promise.
        unsafe { self.gpu.driver.launch(self.stream, call) }
    }

    /// Puts the call on the tape if one is running, or else starts it.
    ///
    /// # Safety
    /// The call is valid on this queue, and all earlier work is on the tape or in the stream.
    #[inline]
    pub(super) unsafe fn pass_on(&self, work: &mut Work, call: Call<'_>) -> DriverResult {
        // SAFETY: the caller's promise.
        let Some(tape) = &mut work.held.tape else { return unsafe { self.start(call) } };
        tape.held.push(call);
        Ok(())
    }

    #[inline]
    pub(super) fn close_batch(&self, work: &mut Work) {
        if !work.held.batch.groups().is_empty() {
            let (mut batch, mut table) = (std::mem::take(&mut work.held.batch), std::mem::take(&mut work.held.table));
            let outcome = batch.groups().iter().try_for_each(|group| self.pass_on_group(work, group, &mut table));
            batch.clear();
            (work.held.batch, work.held.table) = (batch, table);
            work.held.keep_failure(outcome);
        }
    }

    /// One call for as many of the group's launches as a table can describe, and so on for the rest.
    fn pass_on_group(&self, work: &mut Work, group: &Group, table: &mut Vec<u64>) -> DriverResult {
        let (variant, mut rows) = (group.variant, group.rows().peekable());
        let grid = |blocks| Grid { blocks, threads: variant.schedule.block, shared_bytes: group.shared_bytes };
        let most_buffers = fusion::buffers(self.gpu.driver.compiler().dialect());
        while let Some(&(blocks, parameters)) = rows.peek() {
            let (mut buffers, mut all_blocks) = (SmallVec::<[Address; 64]>::new(), 0);
            table.clear();
            while let Some(&(blocks, parameters)) = rows.peek() {
                let (start, known_buffers) = (table.len(), buffers.len());
                table.extend([all_blocks, blocks].map(u64::from));
                table.extend_from_slice(parameters);
                if most_buffers > 0 {
                    let words = table[start + HEADER_WORDS..].iter_mut().zip(&variant.parameters);
                    words
                        .filter(|(_, kind)| kind.size().is_none())
                        .for_each(|(word, _)| self.split(word, &mut buffers));
                }
                if table.len() > TABLE_WORDS || buffers.len() > most_buffers {
                    table.truncate(start);
                    buffers.truncate(known_buffers);
                    break;
                }
                all_blocks += blocks;
                rows.next();
            }
            let fused_rows = table.len() / (HEADER_WORDS + parameters.len());
            let Some(&function) = variant.fused.get().filter(|_| fused_rows > 1) else {
                if fused_rows == 0 {
                    rows.next();
                }
                assert!(fused_rows <= 1, "a variant gets its fused code before a second launch joins its group");
                // SAFETY: it is the launch as it was made.
                unsafe { self.pass_on(work, Call { function: variant.function, grid: grid(blocks), parameters }) }?;
                continue;
            };
            if work.held.tables.are_all_held() {
                self.play_tape(work);
            }
            // SAFETY: the tables are this queue's, and the call goes to the stream before they are all held again.
            let address = unsafe { work.held.tables.address_of(self, table) }?;
            buffers.resize(most_buffers, 0);
            buffers.insert_from_slice(0, &[address, fused_rows as u64]);
            // SAFETY: each row is a valid launch of the variant, and none writes what another touches.
            unsafe { self.pass_on(work, Call { function, grid: grid(all_blocks), parameters: &buffers }) }?;
        }
        Ok(())
    }

    /// Turns an address into the number of its buffer in `buffers`, above its offset there.
    fn split(&self, address: &mut u64, buffers: &mut SmallVec<[Address; 64]>) {
        let (start, offset) = self.gpu.driver.locate_buffer(*address);
        let number = buffers.iter().position(|known| *known == start).unwrap_or_else(|| {
            buffers.push(start);
            buffers.len() - 1
        });
        *address = (number as u64) << OFFSET_BITS | offset;
    }
}
