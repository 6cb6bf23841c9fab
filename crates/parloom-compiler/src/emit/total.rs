//! Where the total of a reduction or scan goes: to the host, or to code that runs once after every iteration.

use super::{Emitter, Memory, Parameter, put};
use crate::ir::Finish;

/// The names of what blocks pass results through.
pub(super) struct Channels {
    pub slots: String,
    pub mailbox: String,
    pub epoch: String,
}

impl Emitter<'_> {
    /// `id` is the number of the launch's accumulator type.
    pub(super) fn channels(&mut self, id: usize) -> Channels {
        let (slots, epoch) = (self.memory(Memory::Slots), self.parameter(Parameter::Epoch, "u32"));
        if self.kernel.finish.is_some() {
            return Channels { slots: format!("({slots} + WORDS{id})"), mailbox: slots, epoch };
        }
        Channels { slots, mailbox: self.memory(Memory::Mailbox), epoch }
    }

    /// Runs the kernel's last closure, if it has one, in the first thread of a block that has the total in the mailbox.
    pub(super) fn finish_with_total(&mut self, id: usize) {
        let Some(Finish { total, body }) = self.kernel.finish.clone() else { return };
        let Channels { mailbox, epoch, .. } = self.channels(id);
        // After a failure the total lacks some values, and could keep this code in a loop for ever.
        let may_have_failed = self.kernel.iteration_blocks().any(|block| block.can_fail());
        let sound =
            may_have_failed.then(|| format!(" && ((volatile PL_GLOBAL u32*){})[1] == 0", self.memory(Memory::Control)));
        put!(self, "if (pl_thread() == 0{}) {{", sound.unwrap_or_default());
        put!(self, "acc{id} grand;");
        put!(self, "receive{id}({mailbox}, &grand, {epoch});");
        total.iter().enumerate().for_each(|(field, value)| self.define(*value, &format!("grand.s{field}")));
        self.abandonable(&body, None, |_, _| {});
        put!(self, "}}");
    }

    /// For a scan, whose last closure has the last phase to itself.
    pub(super) fn finishing_phase(&mut self) {
        if self.kernel.finish.is_some() {
            let id = self.accumulator_type(self.launch.kernel.folds());
            self.only_in_phase(if self.options.schedule.one_launch { 1 } else { 3 }, |this| this.finish_with_total(id));
        }
    }

    /// A phase in which one block runs this and nothing else.
    pub(super) fn only_in_phase(&mut self, phase: u32, emit: impl FnOnce(&mut Self)) {
        put!(self, "if ({} == {phase}) {{", self.parameter(Parameter::Phase, "u32"));
        emit(self);
        put!(self, "return;");
        put!(self, "}}");
    }
}
