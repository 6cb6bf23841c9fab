//! From a checked launch to the driver's call.

use std::sync::Arc;

use parloom_compiler::emit::{Memory, Parameter, accumulator_words, unpack_accumulator};
use parloom_compiler::ir::{Pattern, ViewKind};
use parloom_compiler::schedule::{Geometry, Launch};
use smallvec::SmallVec;

use super::driver::{DriverResult, Grid};
use super::log::LOG_BYTES;
use super::order::{Access, Uses};
use super::queue::State;
use super::reports::MAILBOX_WORDS;
use super::variants::Variant;
use super::{GpuQueue, lock};
use crate::backend::Words;
use crate::backend::program::Request;
use crate::error::{Error, ErrorKind, Result};

impl GpuQueue {
    /// Queues the kernel. If it has an accumulator, waits for that and appends its words.
    pub(in crate::backend) fn launch(self: &Arc<Self>, request: &Request<'_>, accumulator: &mut Words) -> Result<()> {
        let Request { label, program, views, .. } = *request;
        let (gpu, folds, named) = (self.gpu, program.kernel.folds(), |error: Error| error.in_kernel(label));
        if accumulator_words(folds) > MAILBOX_WORDS {
            return Err(named(too_large("its reducers hold more than 512 bytes; split it into several launches")));
        }
        let variant = lock(&program.variants).select(self, request).map_err(named)?;
        let launch = Launch { facts: &variant.facts, ..request.launch() };
        let geometry = launch.geometry(variant.schedule, gpu.limits());
        if geometry.blocks > i32::MAX as u64 {
            return Err(named(too_large("it needs more than 2^31 blocks; scan it in several launches")));
        }
        memories(request).try_for_each(|(uses, access)| uses.order_on(self, access))?;

        let state = &mut *lock(&self.state);
        let is_recorded = variant.can_fail || variant.prints;
        if is_recorded && !state.work.faults.has_room_for(label, views) {
            self.counters.waits.add(1);
            self.finish(state)?;
        }
        let wants_marker = self.note_uses(&mut state.work, memories(request));
        let work = &mut state.work;
        let serial = if is_recorded { work.faults.record(&program.kernel, label, views, work.issued) } else { 0 };
        let failed = |error| named(gpu.error(error));
        if variant.prints {
            self.reserve(&mut work.log.block, LOG_BYTES, true).map_err(failed)?;
            work.log.is_pending = true;
        }
        self.enqueue(state, request, variant, &launch, &geometry, serial).map_err(failed)?;
        self.mark_if(wants_marker, &mut state.work).map_err(failed)?;
        if !program.kernel.returns_total() {
            return Ok(());
        }

        {
            let (words, epoch) = (accumulator_words(folds), state.work.epoch);
            // SAFETY: the stream is live.
            let mut pieces = unsafe { state.reports.mail(&*gpu.driver, self.stream, words, epoch) }.map_err(failed)?;
            unpack_accumulator(folds, || pieces.next().unwrap_or(0)).for_each(|word| accumulator.push(word));
        }
        // A reduction's total follows every iteration, but a scan's can come before the last of its second halves.
        let may_yet_fail = variant.can_fail && matches!(program.kernel.pattern, Pattern::Scan { .. });
        if state.reports.fault().is_some() || may_yet_fail || state.work.log.is_pending {
            return self.finish(state);
        }
        state.work.faults.settle();
        Ok(())
    }

    fn enqueue(
        &self,
        state: &mut State,
        request: &Request<'_>,
        variant: &Variant,
        launch: &Launch<'_>,
        geometry: &Geometry,
        serial: u64,
    ) -> DriverResult {
        self.reserve(&mut state.work.slots, geometry.slot_bytes, true)?;
        self.reserve(&mut state.work.spill, geometry.spill_bytes, false)?;
        if geometry.slot_bytes > 0 {
            self.next_epoch(state)?;
        }
        let State { reports, work } = state;
        (0..geometry.phases).try_for_each(|phase| {
            let words = variant.parameters.iter().map(|parameter| match *parameter {
                Parameter::View(view) => request.views[view.0].first.addr() as u64,
                Parameter::Number(number, _) => number.word(launch, variant.schedule),
                Parameter::Memory(Memory::Control) => work.control.address,
                Parameter::Memory(Memory::Slots) => work.slots.address,
                Parameter::Memory(Memory::Spill) => work.spill.address,
                Parameter::Memory(Memory::Fault) => reports.fault_address(),
                Parameter::Memory(Memory::Mailbox) => reports.mailbox_address(),
                Parameter::Memory(Memory::Log) => work.log.block.address,
                Parameter::Epoch => work.epoch.into(),
                Parameter::Serial => serial,
                Parameter::Phase => phase.into(),
                Parameter::Blocks => geometry.blocks,
            });
            let (blocks, shared_bytes) = (geometry.blocks_in(phase) as u32, geometry.shared_bytes as u32);
            let grid = Grid { blocks, threads: variant.schedule.block, shared_bytes };
            self.counters.submissions.add(1);
            // SAFETY: the code was generated for facts that were proved for these views, and the geometry is its own.
            unsafe {
                self.gpu.driver.launch(self.stream, variant.function, grid, &words.collect::<SmallVec<[u64; 64]>>())
            }
        })
    }

    fn next_epoch(&self, State { reports, work }: &mut State) -> DriverResult {
        if work.epoch == u32::MAX {
            // The epochs start again, so no slot may keep an old one.
            work.epoch = 0;
            reports.empty_mailbox();
            // SAFETY: the stream is live and the block is its own.
            unsafe { self.gpu.driver.zero(self.stream, work.slots.address, work.slots.bytes) }?;
        }
        work.epoch += 1;
        Ok(())
    }
}

/// What the launch does to each captured view's allocation.
#[inline]
fn memories<'a>(request: &Request<'a>) -> impl Iterator<Item = (&'a Uses, Access)> {
    let program = request.program;
    request.views.iter().zip(&program.kernel.tables.views).zip(&program.usage.views).map(|((argument, view), usage)| {
        let writes = usage.written || matches!(view.kind, ViewKind::Atomic { .. });
        (&argument.allocation.on_gpu().uses, if writes { Access::Write } else { Access::Read })
    })
}

fn too_large(message: &str) -> Error {
    Error::new(ErrorKind::TooLarge, message)
}
