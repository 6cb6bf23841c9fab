//! Teams: a block is a team, and its threads are the lanes.

use super::expression::c_type;
use super::memory::stored_type;
use super::{Emitter, Memory, Number, put, size_of_block};
use crate::analysis::SCRATCH_ALIGN;
use crate::ir::{Operand, Region, RegionKind, Stmt, ViewId};
use crate::passes::ends_with_barrier;
use crate::reproducible::LANES;
use crate::scalar::Scalar;

/// A thread's first step in a loop that the whole team shares, and the distance to its next.
const EVERY_THREAD: [&str; 2] = ["pl_thread()", "PL_BLOCK"];

impl Emitter<'_> {
    pub(super) fn teams(&mut self, spill: bool) {
        let body = self.kernel.body.clone();
        let has_scratch = body.contains(|statement| matches!(statement, Stmt::Scratch(_)));
        let (ty, count) = self.position_type_and_count();
        put!(self, "for ({} position = pl_block(); position < {count}; position += pl_blocks()) {{", c_type(ty));
        if has_scratch && spill {
            let (memory, bytes) = (self.memory(Memory::Spill), self.number(Number::ScratchBytes, Scalar::U64));
            put!(self, "PL_GLOBAL u8* free_scratch = {memory} + pl_block() * {bytes};");
        } else if has_scratch {
            let (memory, taken) = (self.dynamic_shared(), self.number(Number::CopyBytes, Scalar::U32));
            put!(self, "PL_SHARED u8* free_scratch = {memory} + {taken};");
        }
        self.define_indices();
        self.abandonable(&body, None, |_, _| {});
        // The block's next team takes the same scratch.
        if has_scratch {
            put!(self, "pl_barrier();");
        }
        put!(self, "}}");
    }

    pub(super) fn scratch(&mut self, view: ViewId) {
        let declared = self.kernel.tables.views[view.0].clone();
        let ty = if self.facts.views[view.0].narrow_offsets { Scalar::U32 } else { Scalar::U64 };
        let factors = declared.extents.iter().map(|extent| format!(" * {}", self.operand_as(*extent, ty)));
        let bytes = format!("({}){}{}", c_type(ty), declared.element.size(), factors.collect::<String>());
        let (space, element, id) = (self.address_space(view), self.element_type(view), view.0);
        put!(self, "{space} {element}* const scratch{id} = ({space} {element}*)free_scratch;");
        put!(
            self,
            "const {} words{id} = ({bytes} + {}) / {SCRATCH_ALIGN} * {};",
            c_type(ty),
            SCRATCH_ALIGN - 1,
            SCRATCH_ALIGN / 4
        );
        put!(
            self,
            "for ({} k = pl_thread(); k < words{id}; k += PL_BLOCK) (({space} u32*)free_scratch)[k] = 0;",
            c_type(ty)
        );
        put!(self, "free_scratch += 4 * words{id};");
    }

    pub(super) fn region(&mut self, region: &Region) {
        let failed = region.body.can_fail().then(|| self.fresh_name("failed"));
        if let Some(failed) = &failed {
            put!(self, "bool {failed} = false;");
        }
        let results = match &region.kind {
            RegionKind::Single => self.single(region, failed.clone()),
            RegionKind::ForEach => {
                self.shared_loop(region, EVERY_THREAD, failed.clone(), |_, _| {});
                Vec::new()
            }
            RegionKind::Reduce(folds) => {
                let (id, total) = (self.accumulator(folds), self.fresh_name("total"));
                put!(self, "acc{id} {total} = empty{id}();");
                let fold = |this: &mut Self, steps: [&str; 2]| {
                    this.shared_loop(region, steps, failed.clone(), |this, yields| {
                        put!(this, "{total} = combine{id}({total}, {});", this.accumulator_of(id, yields));
                    });
                };
                if self.options.schedule.mode().fixes_order_of(folds) {
                    self.ordered_team_reduce(id, &total, |this, lane| fold(this, [lane, &LANES.to_string()]));
                } else {
                    fold(self, EVERY_THREAD);
                    put!(self, "{total} = block_fold{id}({total}, cells{id});");
                }
                (0..region.results.len()).map(|field| format!("{total}.s{field}")).collect()
            }
        };
        let broadcasts = matches!(region.kind, RegionKind::Single) && !results.is_empty();
        match failed {
            // What a failed lane would have contributed is missing, and could keep the team in a loop for ever.
            Some(failed) => {
                self.declare("PL_DECLARE_VOTE;".into());
                put!(self, "if (pl_barrier_any({failed})) goto {};", self.abandon.label);
            }
            None if broadcasts => put!(self, "pl_barrier();"),
            None => debug_assert_eq!(ends_with_barrier(region), matches!(region.kind, RegionKind::Reduce(_))),
        }
        region.results.iter().zip(&results).for_each(|(result, value)| self.define(*result, value));
        // The next trip of an enclosing loop writes the same cells.
        if broadcasts {
            put!(self, "pl_barrier();");
        }
    }

    /// Gives the shared cells that the results are left in.
    fn single(&mut self, region: &Region, failed: Option<String>) -> Vec<String> {
        let cells: Vec<_> = region.results.iter().map(|result| format!("broadcast{}", result.0)).collect();
        for (cell, result) in cells.iter().zip(&region.results) {
            self.declare(format!("PL_DECLARE_SHARED {} {cell};", stored_type(self.kernel.tables.values[result.0])));
        }
        put!(self, "if (pl_thread() == 0) {{");
        self.abandonable(&region.body, failed, |this, yields| {
            cells.iter().zip(yields).for_each(|(cell, value)| put!(this, "{cell} = {};", this.operand(*value)));
        });
        put!(self, "}}");
        cells
    }

    fn shared_loop(
        &mut self,
        region: &Region,
        [first, stride]: [&str; 2],
        failed: Option<String>,
        finish: impl FnOnce(&mut Self, &[Operand]),
    ) {
        let ty = if self.is_narrow(Operand::Value(region.position)) { "u32" } else { "u64" };
        let mut lens = Vec::new();
        for axis in &region.axes {
            let common = self.common_type(axis.start, axis.end);
            let (start, end) = (self.operand_as(axis.start, common), self.operand_as(axis.end, common));
            let (len, (order, extra)) = (self.fresh_name("len"), if axis.inclusive { (">=", 1) } else { (">", 0) });
            put!(self, "const {ty} {len} = {end} {order} {start} ? ({ty}){end} - ({ty}){start} + {extra} : 0;");
            lens.push(len);
        }
        let count = if lens.is_empty() { "1".into() } else { lens.join(" * ") };
        if size_of_block(&region.body) <= 16 && !region.body.contains(|statement| !statement.blocks().is_empty()) {
            put!(self, "#pragma unroll 4");
        }
        put!(self, "for ({ty} step = {first}; step < {count}; step += {stride}) {{");
        self.define(region.position, "step");
        let mut rest = String::from("step");
        for (number, (axis, len)) in region.axes.iter().zip(&lens).enumerate().rev() {
            self.define_index(
                axis.index,
                axis.start,
                &if number > 0 { format!("{rest} % {len}") } else { rest.clone() },
            );
            rest += &format!(" / {len}");
        }
        self.abandonable(&region.body, failed, finish);
        put!(self, "}}");
    }
}
