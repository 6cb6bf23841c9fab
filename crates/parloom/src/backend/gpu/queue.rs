//! One stream, with its working memory and its error state.

use std::sync::{Arc, Mutex};

use parloom_compiler::emit::{Memory, Parameter, accumulator_words, unpack_accumulator};
use parloom_compiler::ir::Pattern;
use parloom_compiler::schedule::{Geometry, Launch};
use smallvec::SmallVec;

use super::driver::{DriverResult, Grid, Stream};
use super::faults::Faults;
use super::log::{LOG_BYTES, Log};
use super::pool::Block;
use super::reports::{MAILBOX_WORDS, Reports};
use super::variants::Variant;
use super::{Gpu, lock};
use crate::backend::program::Request;
use crate::backend::{Arguments, Words};
use crate::error::{Error, ErrorKind, Result};

/// The ticket counter and the fault gate.
const CONTROL_BYTES: usize = 8;

pub struct GpuQueue {
    pub gpu: &'static Gpu,
    pub(super) stream: Stream,
    state: Mutex<State>,
}

struct State {
    reports: Reports,
    control: Block,
    slots: Block,
    spill: Block,
    epoch: u32,
    faults: Faults,
    log: Log,
}

impl GpuQueue {
    pub fn new(gpu: &'static Gpu) -> Result<Self> {
        Self::create(gpu).map_err(|error| gpu.error(error))
    }

    fn create(gpu: &'static Gpu) -> DriverResult<Self> {
        let reports = Reports::new(&*gpu.driver)?;
        // SAFETY: nothing has used the reports.
        let stream = gpu.driver.create_stream().inspect_err(|_| unsafe { reports.free(&*gpu.driver) })?;
        let (control, slots, spill, faults, log) = Default::default();
        let queue =
            Self { gpu, stream, state: Mutex::new(State { reports, control, slots, spill, epoch: 0, faults, log }) };
        let mut state = lock(&queue.state);
        queue.reserve(&mut state.control, CONTROL_BYTES as u64, true)?;
        // SAFETY: the stream is live, and has run no kernel.
        unsafe { state.reports.clear(&*gpu.driver, stream) }?;
        drop(state);
        Ok(queue)
    }

    /// Makes `block` at least `bytes` long. Its contents are lost if it has to grow.
    fn reserve(&self, block: &mut Block, bytes: u64, zeroed: bool) -> DriverResult {
        if bytes > block.bytes as u64 {
            // SAFETY: the stream is live, and only its launches use the queue's blocks.
            unsafe {
                self.gpu.give_back(self.stream, std::mem::take(block));
                let grown = self.gpu.take_block(self.stream, bytes as usize)?;
                if zeroed {
                    self.gpu.driver.zero(self.stream, grown.address, grown.bytes)?;
                }
                *block = grown;
            }
        }
        Ok(())
    }

    pub fn fence(&self) -> Result<()> {
        self.finish(&mut lock(&self.state))
    }

    /// Waits for the stream, and reports and clears its first failure.
    fn finish(&self, state: &mut State) -> Result<()> {
        let (driver, failed) = (&*self.gpu.driver, |error| self.gpu.error(error));
        // SAFETY: the stream is live.
        unsafe { state.reports.synchronise(driver, self.stream, !state.faults.is_empty()) }.map_err(failed)?;
        // SAFETY: the stream is idle, and its launches are forgotten only below.
        unsafe { state.log.drain(driver, self.stream, &state.faults) }.map_err(failed)?;
        let failure = state.reports.fault().map(|record| state.faults.explain(record));
        state.faults.clear();
        let Some(failure) = failure else { return Ok(()) };
        // SAFETY: the stream is live and idle, and the block is its own. This opens the gate for the next failure.
        unsafe {
            state.reports.clear(driver, self.stream).map_err(failed)?;
            driver.zero(self.stream, state.control.address, CONTROL_BYTES).map_err(failed)?;
        }
        Err(failure)
    }

    /// Queues the kernel. If it has an accumulator, waits for that and appends its words.
    pub(in crate::backend) fn launch(
        self: &Arc<Self>,
        request: &Request<'_>,
        arguments: &Arguments<'_>,
        accumulator: &mut Words,
    ) -> Result<()> {
        let Request { label, program, .. } = *request;
        let (gpu, folds, named) = (self.gpu, program.kernel.folds(), |error: Error| error.in_kernel(label));
        if accumulator_words(folds) > MAILBOX_WORDS {
            return Err(named(too_large("its reducers hold more than 512 bytes; split it into several launches")));
        }
        let variant = lock(&program.variants).select(gpu, request).map_err(named)?;
        let launch = Launch { facts: &variant.facts, ..request.launch() };
        let geometry = launch.geometry(variant.schedule, gpu.limits());
        if geometry.blocks > i32::MAX as u64 {
            return Err(named(too_large("it needs more than 2^31 blocks; scan it in several launches")));
        }
        arguments.views.iter().try_for_each(|view| view.allocation.on_gpu().order_on(self))?;

        let state = &mut *lock(&self.state);
        let prints = variant.parameters.contains(&Parameter::Memory(Memory::Log));
        let is_recorded = variant.can_fail || prints;
        if is_recorded && !state.faults.has_room_for(label, arguments) {
            self.finish(state)?;
        }
        let serial = if is_recorded { state.faults.record(&program.kernel, label, arguments) } else { 0 };
        let failed = |error| named(gpu.error(error));
        if prints {
            self.reserve(&mut state.log.block, LOG_BYTES, true).map_err(failed)?;
            state.log.is_pending = true;
        }
        self.enqueue(state, variant, &launch, &geometry, arguments, serial).map_err(failed)?;
        if !program.kernel.returns_total() {
            return Ok(());
        }

        {
            // SAFETY: the stream is live.
            let mail = unsafe { state.reports.mail(&*gpu.driver, self.stream, accumulator_words(folds), state.epoch) };
            let mut pieces = mail.map_err(failed)?;
            unpack_accumulator(folds, || pieces.next().unwrap_or(0)).for_each(|word| accumulator.push(word));
        }
        // A reduction's total follows every iteration, but a scan's can come before the last of its second halves.
        let may_yet_fail = variant.can_fail && matches!(program.kernel.pattern, Pattern::Scan { .. });
        if state.reports.fault().is_some() || may_yet_fail || state.log.is_pending {
            return self.finish(state);
        }
        state.faults.clear();
        Ok(())
    }

    fn enqueue(
        &self,
        state: &mut State,
        variant: &Variant,
        launch: &Launch<'_>,
        geometry: &Geometry,
        arguments: &Arguments<'_>,
        serial: u64,
    ) -> DriverResult {
        self.reserve(&mut state.slots, geometry.slot_bytes, true)?;
        self.reserve(&mut state.spill, geometry.spill_bytes, false)?;
        if geometry.slot_bytes > 0 {
            self.next_epoch(state)?;
        }
        (0..geometry.phases).try_for_each(|phase| {
            let words = variant.parameters.iter().map(|parameter| match *parameter {
                Parameter::View(view) => arguments.views[view.0].first.addr() as u64,
                Parameter::Number(number, _) => number.word(launch, variant.schedule),
                Parameter::Memory(Memory::Control) => state.control.address,
                Parameter::Memory(Memory::Slots) => state.slots.address,
                Parameter::Memory(Memory::Spill) => state.spill.address,
                Parameter::Memory(Memory::Fault) => state.reports.fault_address(),
                Parameter::Memory(Memory::Mailbox) => state.reports.mailbox_address(),
                Parameter::Memory(Memory::Log) => state.log.block.address,
                Parameter::Epoch => state.epoch.into(),
                Parameter::Serial => serial,
                Parameter::Phase => phase.into(),
                Parameter::Blocks => geometry.blocks,
            });
            let (blocks, shared_bytes) = (geometry.blocks_in(phase) as u32, geometry.shared_bytes as u32);
            let grid = Grid { blocks, threads: variant.schedule.block, shared_bytes };
            // SAFETY: the code was generated for facts that were proved for these views, and the geometry is its own.
            unsafe {
                self.gpu.driver.launch(self.stream, variant.function, grid, &words.collect::<SmallVec<[u64; 64]>>())
            }
        })
    }

    fn next_epoch(&self, state: &mut State) -> DriverResult {
        if state.epoch == u32::MAX {
            // The epochs start again, so no slot may keep an old one.
            state.epoch = 0;
            state.reports.empty_mailbox();
            // SAFETY: the stream is live and the block is its own.
            unsafe { self.gpu.driver.zero(self.stream, state.slots.address, state.slots.bytes) }?;
        }
        state.epoch += 1;
        Ok(())
    }
}

fn too_large(message: &str) -> Error {
    Error::new(ErrorKind::TooLarge, message)
}

impl Drop for GpuQueue {
    fn drop(&mut self) {
        let (state, driver) = (&mut *lock(&self.state), &*self.gpu.driver);
        if let Err(error) = self.finish(state) {
            eprintln!("parloom: warning: a device was dropped before it reported this: {error}");
        }
        // SAFETY: the stream is live until the last of these lines, and idle once it has been synchronised.
        unsafe {
            [state.control, state.slots, state.spill, state.log.block]
                .into_iter()
                .for_each(|block| self.gpu.give_back(self.stream, block));
            let _ = driver.synchronise(self.stream);
            self.gpu.forget_stream(self.stream);
            state.reports.free(driver);
            driver.destroy_stream(self.stream);
        }
    }
}
