//! Reductions and scans in the order that [`crate::reproducible`] fixes.
//!
//! `block_fold` is pairwise over the threads at any warp width, so a block whose size is a power of two is a subtree.

use super::expression::c_type;
use super::{Emitter, Memory, Number, Parameter, put};
use crate::ir::{Block, Pattern};
use crate::reproducible::LANES;
use crate::scalar::Scalar;
use crate::schedule::EARLIER_CELLS;

impl Emitter<'_> {
    /// A thread folds one lane of a tile, and a block's threads make a *group*, whose total has a slot.
    pub(super) fn ordered_reduce(&mut self, body: &Block, unroll: u32) {
        let id = self.accumulator(self.launch.kernel.folds());
        self.instantiate(include_str!("c/ordered_reduce.h"), id);
        let (position, count) = self.position_type_and_count();
        let (groups, tile_len) = (self.number(Number::Groups, Scalar::U32), self.number(Number::TileLen, position));
        let (slots, mailbox, epoch) = self.ordered_channels();
        let (ty, one_launch) = (c_type(position), self.options.schedule.one_launch);
        let post = format!("post_pairwise{id}({slots}, {groups}, cells{id}, {mailbox}, {epoch});");
        if !one_launch {
            self.middle_phase(&post);
        }
        put!(self, "for (u32 group = pl_block(); group < {groups}; group += pl_blocks()) {{");
        put!(self, "const u32 lane = group * PL_BLOCK + pl_thread();");
        put!(self, "const {ty} start = ({ty})(lane / {LANES}) * {tile_len};");
        put!(self, "const {ty} end = start + {tile_len} < {count} ? start + {tile_len} : {count};");
        put!(self, "acc{id} total = empty{id}();");
        put!(self, "#pragma unroll {unroll}");
        put!(self, "for ({ty} position = start + lane % {LANES}; position < end; position += {LANES}) {{");
        self.fold_iteration(body, id);
        put!(self, "}}");
        put!(self, "total = block_fold{id}(total, cells{id});");
        put!(self, "if (pl_thread() == 0) publish{id}({slots} + group * WORDS{id}, total, {epoch});");
        put!(self, "}}");
        self.end_gathering();
        if one_launch {
            self.declare("PL_DECLARE_SHARED u32 ticket;".into());
            put!(self, "if (pl_finishes_last(&ticket, {})) {post}", self.memory(Memory::Control));
        }
    }

    /// Threads evaluate a tile side by side, so that their accesses are contiguous, and scan it in shared memory.
    pub(super) fn ordered_scan(&mut self, body: &Block, pattern: &Pattern, items: u32) {
        let (schedule, id) = (self.options.schedule, self.accumulator_type(self.launch.kernel.folds()));
        self.need_helper(format!("\n#define PL_ITEMS {items}\n#define PL_RUN {}\n", schedule.run_cells()));
        self.instantiate(include_str!("c/ordered_scan.h"), id);
        self.declare(format!("PL_DECLARE_SHARED acc{id} tree[PL_BLOCK * PL_RUN], earlier[{EARLIER_CELLS}];"));
        let ((ty, count), (slots, mailbox, epoch)) = (self.position_type_and_count(), self.ordered_channels());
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
            self.middle_phase(&format!("sweep_slots{id}({slots}, {tiles}, {epoch});"));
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
        self.consume(pattern, "own[item]");
        put!(self, "}}");
        put!(self, "}}");
        put!(self, "}}");
    }

    /// Folds a team's one tile into `total`. `fold_lane` emits the loop over the steps of the lane that it is given.
    pub(super) fn ordered_team_reduce(&mut self, id: usize, total: &str, fold_lane: impl FnOnce(&mut Self, &str)) {
        // A team with fewer threads than there are lanes takes them in parts, each of which is a subtree.
        let width = LANES.min(1 << self.options.schedule.block.ilog2());
        let (parts, name) = (LANES / width, self.fresh_name("parts"));
        put!(self, "acc{id} {name}[{parts}];");
        put!(self, "for (u32 part = 0; part < {parts}; ++part) {{");
        put!(self, "{total} = empty{id}();");
        put!(self, "if (pl_thread() < {width}) {{");
        fold_lane(self, &format!("part * {width} + pl_thread()"));
        put!(self, "}}");
        put!(self, "{name}[part] = block_fold{id}({total}, cells{id});");
        put!(self, "}}");
        for half in (0..parts.ilog2()).map(|level| 1 << level) {
            for left in (0..parts as usize).step_by(2 * half) {
                put!(self, "{name}[{left}] = combine{id}({name}[{left}], {name}[{}]);", left + half);
            }
        }
        put!(self, "{total} = {name}[0];");
    }

    fn ordered_channels(&mut self) -> (String, String, String) {
        (self.memory(Memory::Slots), self.memory(Memory::Mailbox), self.parameter(Parameter::Epoch, "u32"))
    }
}
