//! Reductions and scans in the order that [`crate::reproducible`] fixes.
//!
//! `block_fold` is pairwise over the threads at any warp width, so a block whose size is a power of two is a subtree.

use super::expression::c_type;
use super::total::Channels;
use super::{Emitter, Memory, Number, Parameter, put};
use crate::ir::{Block, ScanHalf};
use crate::reproducible::LANES;
use crate::scalar::Scalar;
use crate::schedule::{EARLIER_CELLS, Mapping};

impl Emitter<'_> {
    /// A thread folds one lane of a tile, and a block's threads make a *group*, whose total has a slot. A team folds one
    /// lane too, but is a group by itself.
    pub(super) fn ordered_reduce(&mut self, body: &Block) {
        let (id, schedule) = (self.accumulator(self.launch.kernel.folds()), self.options.schedule);
        self.instantiate(include_str!("c/ordered_reduce.h"), id);
        let (groups, Channels { slots, mailbox, epoch }) =
            (self.number(Number::Groups, Scalar::U32), self.channels(id));
        let post = |this: &mut Self| {
            put!(this, "post_pairwise{id}({slots}, {groups}, cells{id}, {mailbox}, {epoch});");
            this.finish_with_total(id);
        };
        if !schedule.one_launch {
            self.only_in_phase(1, post);
        }
        if let Some(layout) = self.team_layout() {
            let [_, first, step] = self.team_numbers();
            put!(self, "for (u32 group = {first}; group < {groups}; group += {step}) {{");
            put!(self, "acc{id} total = empty{id}();");
            self.fold_lane(body, id, "group", 1);
            put!(self, "if (pl_thread() % {} == 0) {{", schedule.size_of(layout.crew));
        } else {
            let unroll = if let Mapping::OrderedReduce { unroll } = schedule.mapping { unroll } else { 1 };
            put!(self, "for (u32 group = pl_block(); group < {groups}; group += pl_blocks()) {{");
            put!(self, "acc{id} total = empty{id}();");
            self.in_turns(|this| this.fold_lane(body, id, "(group * PL_BLOCK + pl_thread())", unroll));
            put!(self, "total = block_fold{id}(total, cells{id});");
            put!(self, "if (pl_thread() == 0) {{");
        }
        put!(self, "publish{id}({slots} + group * WORDS{id}, total, {epoch});");
        put!(self, "}}");
        put!(self, "}}");
        self.end_gathering();
        if schedule.one_launch {
            self.declare("PL_DECLARE_SHARED u32 ticket;".into());
            // The first thread takes the ticket for all the block's teams.
            put!(self, "pl_barrier();");
            put!(self, "if (pl_finishes_last(&ticket, {})) {{", self.memory(Memory::Control));
            post(self);
            put!(self, "}}");
        }
    }

    fn fold_lane(&mut self, body: &Block, id: usize, lane: &str, unroll: u32) {
        let (position, count) = self.position_type_and_count();
        let (ty, tile_len) = (c_type(position), self.number(Number::TileLen, position));
        put!(self, "const {ty} start = ({ty})({lane} / {LANES}) * {tile_len};");
        put!(self, "const {ty} end = start + {tile_len} < {count} ? start + {tile_len} : {count};");
        put!(self, "#pragma unroll {unroll}");
        put!(self, "for ({ty} position = start + {lane} % {LANES}; position < end; position += {LANES}) {{");
        self.iteration(body, Self::add_to_total(id));
        put!(self, "}}");
    }

    /// Threads evaluate a tile side by side, so that their accesses are contiguous, and scan it in shared memory.
    pub(super) fn ordered_scan(&mut self, body: &Block, half: &ScanHalf, items: u32) {
        let (schedule, id) = (self.options.schedule, self.accumulator_type(self.launch.kernel.folds()));
        self.need_helper(format!("\n#define PL_ITEMS {items}\n#define PL_RUN {}\n", schedule.run_cells()));
        self.instantiate(include_str!("c/ordered_scan.h"), id);
        self.declare(format!("PL_DECLARE_SHARED acc{id} tree[PL_BLOCK * PL_RUN], earlier[{EARLIER_CELLS}];"));
        let ((ty, count), Channels { slots, mailbox, epoch }) = (self.position_type_and_count(), self.channels(id));
        let ty = c_type(ty);
        let each_item = |this: &mut Self| {
            put!(this, "#pragma unroll");
            put!(this, "for (i32 item = 0; item < {items}; ++item) {{");
            put!(this, "const u32 within = item * PL_BLOCK + pl_thread();");
            put!(this, "const {ty} position = ({ty})tile * (PL_BLOCK * {items}) + within;");
        };
        let phases =
            (!schedule.one_launch).then(|| (self.parameter(Parameter::Phase, "u32"), self.memory(Memory::Spill)));
        if phases.is_some() {
            self.instantiate(include_str!("c/kept.h"), id);
            let tiles = self.parameter(Parameter::Blocks, "u32");
            self.only_in_phase(1, |this| put!(this, "sweep_slots{id}({slots}, {tiles}, {epoch});"));
            // The host waits for a total even then.
            let post_anything =
                format!("if (pl_block() == 0 && pl_thread() == 0) publish{id}({mailbox}, empty{id}(), {epoch}); ");
            self.skip_last_phase_after_failure(body, &post_anything);
            put!(self, "const u32 tile = pl_block();");
        } else {
            self.take_tile();
        }
        put!(self, "acc{id} own[{items}];");
        put!(self, "bool produced[{items}];");

        each_item(self);
        put!(self, "own[item] = empty{id}();");
        put!(self, "produced[item] = false;");
        put!(self, "if (position < {count}) {{");
        if let Some((phase, kept)) = &phases {
            put!(self, "if ({phase} == 2) {{");
            put!(self, "own[item] = kept{id}({kept}, position);");
            put!(self, "produced[item] = true;");
            put!(self, "}} else {{");
            self.produce_item(body, id);
            put!(self, "keep{id}({kept}, position, own[item]);");
            put!(self, "}}");
        } else {
            self.produce_item(body, id);
        }
        put!(self, "}}");
        put!(self, "}}");
        // A loop of its own, so that no load waits for the one before.
        each_item(self);
        put!(self, "tree[pl_cell(within)] = combine{id}(empty{id}(), own[item]);");
        put!(self, "}}");

        put!(self, "const acc{id} total = sweep_up{id}(tree);");
        if let Some((phase, _)) = &phases {
            put!(
                self,
                "if ({phase} == 0 && pl_thread() == 0) publish{id}({slots} + (u64)tile * WORDS{id}, total, {epoch});"
            );
            put!(self, "if ({phase} == 2) fetch_earlier{id}(earlier, tile, ~0u, {slots}, {epoch}, false);");
            put!(self, "if ({phase} == 2) {{");
        } else {
            put!(self, "look_back{id}(total, earlier, tile, {slots}, {epoch});");
            put!(self, "{{");
        }
        put!(self, "sweep_down{id}(tree, earlier, tile);");
        each_item(self);
        put!(self, "const acc{id} before = tree[pl_cell(within)];");
        put!(self, "if (position == {count} - 1) publish{id}({mailbox}, combine{id}(before, own[item]), {epoch});");
        put!(self, "if (produced[item]) {{");
        self.define_indices();
        self.consume(half, "before", "own[item]", None);
        put!(self, "}}");
        put!(self, "}}");
        put!(self, "}}");
    }
}
