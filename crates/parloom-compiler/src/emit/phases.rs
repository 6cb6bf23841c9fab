//! Reductions and scans for devices whose blocks may not wait for each other.
//!
//! One kernel is launched two or three times. Blocks leave their totals in slots, one block folds or scans those, and
//! a scan's blocks then finish. Only the ends of launches order anything.

use super::expression::c_type;
use super::total::Channels;
use super::{Emitter, Memory, Parameter, put};
use crate::ir::{Block, Fold, ScanHalf};

impl Emitter<'_> {
    /// The names of the phase, and of the number of blocks in the first.
    fn phase_and_blocks(&mut self) -> [String; 2] {
        [Parameter::Phase, Parameter::Blocks].map(|parameter| self.parameter(parameter, "u32"))
    }

    /// Some value of the scan was never made, and an invented one could keep the second half in a loop for ever.
    pub(super) fn skip_last_phase_after_failure(&mut self, body: &Block, instead: &str) {
        if body.can_fail() {
            let (phase, control) = (self.parameter(Parameter::Phase, "u32"), self.memory(Memory::Control));
            self.declare("PL_DECLARE_VOTE;".into());
            put!(self, "if (pl_barrier_any({phase} == 2 && {control}[1] != 0)) {{ {instead}return; }}");
        }
    }

    pub(super) fn reduce_in_phases(&mut self, body: &Block, folds: &[Fold]) {
        let id = self.accumulator(folds);
        let ([phase, blocks], Channels { slots, mailbox, epoch }) = (self.phase_and_blocks(), self.channels(id));
        put!(self, "acc{id} total = empty{id}();");
        put!(self, "if ({phase} == 0) {{");
        self.bounded(body, Self::add_to_total(id));
        put!(self, "}} else {{");
        put!(self, "total = fold_slots{id}({slots}, {blocks});");
        put!(self, "}}");
        self.end_gathering();
        put!(self, "total = block_fold{id}(total, cells{id});");
        put!(
            self,
            "if (pl_thread() == 0) publish{id}(pl_blocks() == 1 ? {mailbox} : {slots} + pl_block() * WORDS{id}, total, {epoch});"
        );
        put!(self, "if (pl_blocks() == 1) {{");
        self.finish_with_total(id);
        put!(self, "}}");
    }

    /// The first half of each iteration runs once, so its value waits in memory for the second.
    pub(super) fn scan_in_phases(&mut self, body: &Block, half: &ScanHalf, items: u32) {
        let id = self.accumulator(self.launch.kernel.folds());
        let ([phase, blocks], Channels { slots, mailbox, epoch }) = (self.phase_and_blocks(), self.channels(id));
        let ((ty, count), kept) = (self.position_type_and_count(), self.memory(Memory::Spill));
        let ty = c_type(ty);
        self.instantiate(include_str!("c/kept.h"), id);
        self.instantiate(include_str!("c/phases.h"), id);
        self.only_in_phase(1, |this| put!(this, "scan_slots{id}({slots}, {blocks}, cells{id}, {mailbox}, {epoch});"));
        self.skip_last_phase_after_failure(body, "");
        put!(self, "acc{id} total = empty{id}();");
        put!(self, "if ({phase} == 2) receive{id}({slots} + (u64)pl_block() * WORDS{id}, &total, {epoch});");
        put!(self, "for (i32 item = 0; item < {items}; ++item) {{");
        put!(self, "const {ty} position = (({ty})pl_block() * {items} + item) * PL_BLOCK + pl_thread();");
        put!(self, "acc{id} own = empty{id}(), run;");
        put!(self, "if (position < {count} && {phase} == 0) {{");
        self.define_indices();
        self.abandonable(body, None, |this, yields| put!(this, "own = {};", this.accumulator_of(id, yields)));
        put!(self, "keep{id}({kept}, position, own);");
        put!(self, "}} else if (position < {count}) {{");
        put!(self, "own = kept{id}({kept}, position);");
        put!(self, "}}");
        put!(
            self,
            "const acc{id} before = combine{id}(total, block_scan{id}(combine{id}(empty{id}(), own), cells{id}, &run));"
        );
        put!(self, "total = combine{id}(total, run);");
        put!(self, "if (position < {count} && {phase} == 2) {{");
        self.define_indices();
        self.consume(half, "before", "own", None);
        put!(self, "}}");
        put!(self, "}}");
        put!(
            self,
            "if ({phase} == 0 && pl_thread() == 0) publish{id}({slots} + (u64)pl_block() * WORDS{id}, total, {epoch});"
        );
    }
}
