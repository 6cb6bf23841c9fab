//! One stream, with its working memory and its error state.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::{Arc, Mutex};

use parloom_compiler::emit::{FAULT_WORDS, Memory, Parameter, accumulator_words, unpack_accumulator};
use parloom_compiler::ir::{Fold, Pattern};
use parloom_compiler::schedule::Geometry;
use smallvec::SmallVec;

use super::driver::{DriverError, DriverResult, Grid, Mapped, Stream};
use super::faults::Faults;
use super::pool::Block;
use super::{Gpu, lock};
use crate::backend::program::{Plan, Program};
use crate::backend::{Arguments, Words};
use crate::error::{Error, ErrorKind, Result};

/// Mapped memory holds the fault record, and on a later cache line the mailbox.
const MAILBOX: usize = 16;
const MAILBOX_WORDS: usize = 128;
const MAPPED_WORDS: usize = MAILBOX + MAILBOX_WORDS;

/// The spins on the mailbox between questions to the driver, which are slow but reveal a kernel that died.
const SPINS_PER_QUERY: u32 = 1 << 14;

pub struct GpuQueue {
    pub gpu: &'static Gpu,
    pub(super) stream: Stream,
    mapped: Mapped,
    state: Mutex<State>,
}

// SAFETY: the mapped memory is read and written only through atomics.
unsafe impl Send for GpuQueue {}
// SAFETY: as for `Send`.
unsafe impl Sync for GpuQueue {}

#[derive(Default)]
struct State {
    control: Block,
    slots: Block,
    spill: Block,
    epoch: u32,
    faults: Faults,
}

impl GpuQueue {
    pub fn new(gpu: &'static Gpu) -> Result<Self> {
        let mapped = gpu.driver.allocate_mapped(8 * MAPPED_WORDS).map_err(|error| gpu.error(error))?;
        let stream = gpu.driver.create_stream().map_err(|error| {
            // SAFETY: nothing has used it.
            unsafe { gpu.driver.free_mapped(mapped) };
            gpu.error(error)
        })?;
        let queue = Self { gpu, stream, mapped, state: Mutex::default() };
        queue.reserve(&mut lock(&queue.state).control, 8, true).map_err(|error| gpu.error(error))?;
        Ok(queue)
    }

    fn mapped(&self) -> &[AtomicU64; MAPPED_WORDS] {
        // SAFETY: the memory is that long, aligned, zeroed at first, and lives as long as the queue.
        unsafe { &*self.mapped.host.cast() }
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
        // SAFETY: the stream is live.
        unsafe { self.gpu.driver.synchronise(self.stream) }.map_err(|error| self.gpu.error(error))?;
        state.faults.clear();
        if !self.has_failed() {
            return Ok(());
        }
        let record: [u64; FAULT_WORDS] = std::array::from_fn(|word| self.mapped()[word].swap(0, Relaxed));
        // SAFETY: the stream is live and the block is its own. This opens the gate for the next failure.
        unsafe { self.gpu.driver.zero(self.stream, state.control.address, 8) }
            .map_err(|error| self.gpu.error(error))?;
        Err(state.faults.explain(record))
    }

    fn has_failed(&self) -> bool {
        self.mapped()[0].load(Acquire) != 0
    }

    /// Queues the kernel. If it has an accumulator, waits for that and appends its words.
    pub(in crate::backend) fn launch(
        self: &Arc<Self>,
        label: &str,
        program: &'static Program,
        plan: &Plan,
        arguments: &Arguments<'_>,
        accumulator: &mut Words,
    ) -> Result<()> {
        let (gpu, folds) = (self.gpu, program.kernel.folds());
        let failed = |error: DriverError| gpu.error(error).in_kernel(label);
        let variant = lock(&program.variants)
            .select(gpu, label, program, plan, &arguments.inputs)
            .map_err(|error| error.in_kernel(label))?;
        let launch = program.launch(&variant.facts, plan.quantities, &arguments.inputs);
        let geometry = launch.geometry(variant.schedule, gpu.limits());
        let grid = grid(&geometry, variant.schedule.block, folds).map_err(|error| error.in_kernel(label))?;
        arguments.views.iter().try_for_each(|view| view.allocation.on_gpu().order_on(self))?;

        let state = &mut *lock(&self.state);
        self.reserve(&mut state.slots, geometry.slot_bytes, true).map_err(failed)?;
        self.reserve(&mut state.spill, geometry.spill_bytes, false).map_err(failed)?;
        if state.faults.is_full() {
            self.finish(state)?;
        }
        let serial = if variant.can_fail { state.faults.record(&program.kernel, label, arguments) } else { 0 };
        if !folds.is_empty() {
            self.next_epoch(state).map_err(failed)?;
        }
        let words = variant.parameters.iter().map(|parameter| match *parameter {
            Parameter::View(view) => arguments.views[view.0].first.addr() as u64,
            Parameter::Number(number, _) => number.word(&launch, variant.schedule),
            Parameter::Memory(Memory::Control) => state.control.address,
            Parameter::Memory(Memory::Slots) => state.slots.address,
            Parameter::Memory(Memory::Spill) => state.spill.address,
            Parameter::Memory(Memory::Fault) => self.mapped.device,
            Parameter::Memory(Memory::Mailbox) => self.mapped.device + 8 * MAILBOX as u64,
            Parameter::Epoch => state.epoch.into(),
            Parameter::Serial => serial,
        });
        // SAFETY: the code was generated for these facts, which were proved for these views, and the geometry is its own.
        unsafe { gpu.driver.launch(self.stream, variant.function, grid, &words.collect::<SmallVec<[u64; 64]>>()) }
            .map_err(failed)?;
        if folds.is_empty() {
            return Ok(());
        }

        let mailbox = &self.mapped()[MAILBOX..][..accumulator_words(folds)];
        self.await_mail(mailbox, state.epoch).map_err(failed)?;
        let mut pieces = mailbox.iter().map(|word| word.load(Relaxed) as u32);
        unpack_accumulator(folds, || pieces.next().unwrap_or(0)).for_each(|word| accumulator.push(word));
        // A reduction's total follows every iteration, but a scan's can come before the last of its second halves.
        if self.has_failed() || variant.can_fail && matches!(program.kernel.pattern, Pattern::Scan { .. }) {
            return self.finish(state);
        }
        state.faults.clear();
        Ok(())
    }

    fn next_epoch(&self, state: &mut State) -> DriverResult {
        if state.epoch == u32::MAX {
            // The epochs start again, so no word may keep an old one.
            state.epoch = 0;
            self.mapped()[MAILBOX..].iter().for_each(|word| word.store(0, Relaxed));
            // SAFETY: the stream is live and the block is its own.
            unsafe { self.gpu.driver.zero(self.stream, state.slots.address, state.slots.bytes) }?;
        }
        state.epoch += 1;
        Ok(())
    }

    fn await_mail(&self, mailbox: &[AtomicU64], epoch: u32) -> DriverResult {
        let arrived = || mailbox.iter().all(|word| (word.load(Acquire) >> 32) as u32 == epoch);
        loop {
            for _ in 0..SPINS_PER_QUERY {
                if arrived() {
                    return Ok(());
                }
                std::hint::spin_loop();
            }
            // SAFETY: the stream is live.
            if unsafe { self.gpu.driver.is_idle(self.stream) }? && !arrived() {
                return Err(DriverError::Failed("the kernel ended without a result".into()));
            }
            std::thread::yield_now();
        }
    }
}

fn grid(geometry: &Geometry, threads: u32, folds: &[Fold]) -> Result<Grid> {
    if accumulator_words(folds) > MAILBOX_WORDS {
        return Err(Error::new(
            ErrorKind::TooLarge,
            "its reducers hold more than 512 bytes; split it into several launches",
        ));
    }
    match i32::try_from(geometry.blocks) {
        Ok(blocks) => Ok(Grid { blocks: blocks as u32, threads, shared_bytes: geometry.shared_bytes as u32 }),
        Err(_) => Err(Error::new(ErrorKind::TooLarge, "it needs more than 2^31 blocks; scan it in several launches")),
    }
}

impl Drop for GpuQueue {
    fn drop(&mut self) {
        let state = &mut *lock(&self.state);
        if let Err(error) = self.finish(state) {
            eprintln!("parloom: warning: a device was dropped before it reported this: {error}");
        }
        // SAFETY: the stream is live until the last of these lines, and idle from the line before that.
        unsafe {
            [state.control, state.slots, state.spill]
                .into_iter()
                .for_each(|block| self.gpu.give_back(self.stream, block));
            let _ = self.gpu.driver.synchronise(self.stream);
            self.gpu.forget_stream(self.stream);
            self.gpu.driver.free_mapped(self.mapped);
            self.gpu.driver.destroy_stream(self.stream);
        }
    }
}
