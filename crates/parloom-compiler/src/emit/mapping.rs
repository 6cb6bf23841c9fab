//! The loops that lay a kernel's iterations over the grid, one for each [`Mapping`].

use super::expression::{c_type, wrapping_type};
use super::total::Channels;
use super::{Emitter, InteriorPath, Memory, Number, put};
use crate::analysis::interior;
use crate::ir::{Binary, Block, Fold, Op, Operand, Pattern, ScanHalf, Stmt, ValueId};
use crate::passes;
use crate::scalar::Scalar;
use crate::schedule::Mapping;

/// The statements that unrolling may grow the interior of a hot kernel to.
const HOT_UNROLL_BUDGET: usize = 16_384;

impl Emitter<'_> {
    pub(super) fn kernel_body(&mut self) {
        if let Pattern::Scan(..) = self.kernel.pattern {
            self.finishing_phase();
        }
        self.begin_gathering();
        let (body, pattern, schedule) = (self.kernel.body.clone(), self.kernel.pattern.clone(), self.options.schedule);
        match (&pattern, schedule.mapping) {
            (Pattern::Reduce(folds), _) if schedule.mode().fixes_order_of(folds) => return self.ordered_reduce(&body),
            (Pattern::Reduce(folds), _) if schedule.one_launch => return self.reduce(&body, folds),
            (Pattern::Reduce(folds), _) => return self.reduce_in_phases(&body, folds),
            (Pattern::Scan(_, half), Mapping::OrderedScan { items }) => self.ordered_scan(&body, half, items),
            (Pattern::Scan(_, half), Mapping::Scan { items }) if schedule.one_launch => self.scan(&body, half, items),
            (Pattern::Scan(_, half), Mapping::Scan { items }) => self.scan_in_phases(&body, half, items),
            (_, Mapping::Direct) => self.direct(&body),
            (_, Mapping::Tiled { width, rows }) => self.tiled(&body, width, rows),
            _ => self.bounded(&body, |_, _| {}),
        }
        self.end_gathering();
    }

    pub(super) fn position_type_and_count(&mut self) -> (Scalar, String) {
        let ty = if self.is_narrow(Operand::Value(self.kernel.position)) { Scalar::I32 } else { Scalar::U64 };
        (ty, self.number(Number::Count, ty))
    }

    /// Defines `index` as `start` plus a number of steps.
    pub(super) fn define_index(&mut self, index: ValueId, start: Operand, steps: &str) {
        let wide = wrapping_type(self.held_as(Operand::Value(index)));
        let value = format!("{} + ({})({steps})", self.operand_as(start, wide), c_type(wide));
        self.define(index, &value);
    }

    /// Splits a row-major `number` into one coordinate for each axis, counting tiles where the launch has them.
    fn coordinates(&mut self, number: &str, narrow: bool) -> Vec<String> {
        let ty = if narrow { Scalar::U32 } else { Scalar::U64 };
        let mut coordinates = vec![format!("({}){number}", c_type(ty)); self.kernel.axes.len()];
        for axis in (1..coordinates.len()).rev() {
            let (rest, tiles) = (coordinates[axis].clone(), self.number(Number::Tiles { axis }, ty));
            let quotient = if narrow && !self.options.specialise {
                format!("pl_divide({rest}, {})", self.number(Number::Reciprocal { axis }, Scalar::U64))
            } else {
                format!("{rest} / {tiles}")
            };
            put!(self, "const {} outer{axis} = {quotient};", c_type(ty));
            (coordinates[axis - 1], coordinates[axis]) =
                (format!("outer{axis}"), format!("{rest} - outer{axis} * {tiles}"));
        }
        coordinates
    }

    /// Defines the iteration's indices from the variable `position`.
    pub(super) fn define_indices(&mut self) {
        self.define(self.kernel.position, "position");
        let steps = self.coordinates("position", self.is_narrow(Operand::Value(self.kernel.position)));
        for (axis, steps) in self.kernel.axes.clone().into_iter().zip(steps) {
            self.define_index(axis.index, Operand::Input(axis.start), &steps);
        }
    }

    fn direct(&mut self, body: &Block) {
        let (ty, count) = self.position_type_and_count();
        put!(self, "const {} position = pl_block() * PL_BLOCK + pl_thread();", c_type(ty));
        put!(self, "if (position < {count}) {{");
        self.iteration(body, |_, _| {});
        put!(self, "}}");
    }

    /// Runs the iteration at `position`, on a thread or a team. One thread then runs `finish`.
    pub(super) fn iteration(&mut self, body: &Block, finish: impl FnOnce(&mut Self, &[Operand])) {
        if self.team_layout().is_some() {
            return self.team(body, finish);
        }
        self.define_indices();
        self.abandonable(body, None, finish);
    }

    /// Folds what an iteration yields into the variable `total`.
    pub(super) fn add_to_total(id: usize) -> impl FnOnce(&mut Self, &[Operand]) {
        move |this, yields| put!(this, "total = combine{id}(total, {});", this.accumulator_of(id, yields))
    }

    /// A grid of bounded size steps through the iterations.
    pub(super) fn bounded(&mut self, body: &Block, finish: impl FnOnce(&mut Self, &[Operand])) {
        let Mapping::Strided { unroll } = self.options.schedule.mapping else { return self.teams(body, finish) };
        let (ty, count) = self.position_type_and_count();
        let ty = c_type(ty);
        put!(self, "const {ty} grid = pl_blocks() * PL_BLOCK;");
        self.in_turns(|this| {
            put!(this, "#pragma unroll {unroll}");
            put!(
                this,
                "for ({ty} position = pl_block() * PL_BLOCK + pl_thread(); position < {count}; position += grid) {{"
            );
            this.iteration(body, finish);
            put!(this, "}}");
        });
    }

    fn reduce(&mut self, body: &Block, folds: &[Fold]) {
        let id = self.accumulator(folds);
        self.instantiate(include_str!("c/reduce.h"), id);
        put!(self, "acc{id} total = empty{id}();");
        self.bounded(body, Self::add_to_total(id));
        self.end_gathering();
        let (Channels { slots, mailbox, epoch }, control) = (self.channels(id), self.memory(Memory::Control));
        self.declare("PL_DECLARE_SHARED u32 ticket;".into());
        put!(self, "if (finish_reduction{id}(total, cells{id}, &ticket, {control}, {slots}, {mailbox}, {epoch})) {{");
        self.finish_with_total(id);
        put!(self, "}}");
    }

    /// Each warp takes `items` runs of consecutive iterations, so that its loads and stores are contiguous.
    fn scan(&mut self, body: &Block, half: &ScanHalf, items: u32) {
        let id = self.accumulator(self.launch.kernel.folds());
        let (Channels { slots, mailbox, epoch }, (ty, count)) = (self.channels(id), self.position_type_and_count());
        self.instantiate(include_str!("c/scan.h"), id);
        let ty = c_type(ty);
        let each_item = |this: &mut Self| {
            put!(this, "#pragma unroll");
            put!(this, "for (i32 item = 0; item < {items}; ++item) {{");
            put!(this, "const {ty} position = first + item * PL_WARP;");
        };
        self.take_tile();
        put!(self, "const {ty} first = (({ty})tile * PL_WARPS + pl_warp()) * (PL_WARP * {items}) + pl_lane();");
        put!(self, "acc{id} own[{items}], earlier[{items}], total = empty{id}();");
        put!(self, "bool produced[{items}];");

        each_item(self);
        put!(self, "own[item] = empty{id}();");
        put!(self, "produced[item] = false;");
        put!(self, "if (position < {count}) {{");
        self.produce_item(body, id);
        put!(self, "}}");
        put!(self, "}}");

        each_item(self);
        put!(self, "acc{id} run;");
        // Folding into the empty accumulator first drops a NaN that `MinLoc` would otherwise keep.
        put!(self, "earlier[item] = combine{id}(total, warp_scan{id}(combine{id}(empty{id}(), own[item]), &run));");
        put!(self, "total = combine{id}(total, run);");
        put!(self, "}}");
        put!(self, "const acc{id} offset = warp_offset{id}(total, tile, cells{id}, {slots}, {mailbox}, {epoch});");

        each_item(self);
        put!(self, "if (produced[item]) {{");
        self.define_indices();
        put!(self, "const acc{id} before = combine{id}(offset, earlier[item]);");
        self.consume(half, "before", "own[item]", None);
        put!(self, "}}");
        put!(self, "}}");
    }

    /// Defines `tile` as the block's number in order of arrival, so that a block waits only for those that are running.
    pub(super) fn take_tile(&mut self) {
        self.declare("PL_DECLARE_SHARED u32 ticket;".into());
        put!(self, "if (pl_thread() == 0) ticket = pl_take_ticket({});", self.memory(Memory::Control));
        put!(self, "pl_barrier();");
        put!(self, "const u32 tile = ticket;");
    }

    /// A scan's first half, which sets `own[item]` and `produced[item]` unless it fails.
    pub(super) fn produce_item(&mut self, body: &Block, id: usize) {
        self.define_indices();
        self.abandonable(body, None, |this, yields| {
            put!(this, "own[item] = {};", this.accumulator_of(id, yields));
            put!(this, "produced[item] = true;");
        });
    }

    /// A scan's second half, given the names of two accumulators.
    pub(super) fn consume(&mut self, half: &ScanHalf, before: &str, own: &str, failed: Option<String>) {
        for (field, values) in half.before.iter().zip(&half.own).enumerate() {
            self.define(*values.0, &format!("{before}.s{field}"));
            self.define(*values.1, &format!("{own}.s{field}"));
        }
        self.abandonable(&half.consume, failed, |_, _| {});
    }

    /// Defines `step0`, `step1` and so on. A step before the start of its axis wraps, and so lies past the end.
    fn tiled(&mut self, body: &Block, width: u32, rows: u32) {
        let (axes, schedule) = (self.kernel.axes.clone(), self.options.schedule);
        let mut inside = Vec::new();
        for (axis, tile) in self.coordinates("pl_block()", true).into_iter().enumerate() {
            let within = match axes.len() - axis {
                1 => format!("pl_thread() % {width} - {}", self.number(Number::Lead { axis }, Scalar::U32)),
                2 => format!("pl_thread() / {width}"),
                _ => "0".into(),
            };
            let each = if axis == 0 { rows } else { 1 };
            put!(
                self,
                "const u32 step{axis} = ({tile}) * {} + ({within}) * {each};",
                schedule.tile_extent(axis, axes.len())
            );
            inside.push(format!("step{axis} < {}", self.operand_as(Operand::Input(axes[axis].len), Scalar::U32)));
        }
        put!(self, "if ({}) {{", inside.join(" && "));
        for (number, axis) in axes.iter().enumerate().skip(1) {
            self.define_index(axis.index, Operand::Input(axis.start), &format!("step{number}"));
        }
        let has_interior = self.options.specialise && self.interior_path(body, rows);
        let len = self.operand_as(Operand::Input(axes[0].len), Scalar::U32);
        put!(self, "#pragma unroll 1");
        put!(self, "for (u32 row = 0; row < {rows} && step0 + row < {len}; ++row) {{");
        self.define_index(axes[0].index, Operand::Input(axes[0].start), "step0 + row");
        self.abandonable(body, None, |_, _| {});
        put!(self, "}}");
        if has_interior {
            put!(self, "}}");
        }
        put!(self, "}}");
    }

    /// Emits the branch for threads whose rows all lie in the interior, and opens the one for the rest.
    fn interior_path(&mut self, body: &Block, rows: u32) -> bool {
        let Some(interior) = interior(self.launch.kernel, self.launch.usage, self.launch.inputs) else { return false };
        let mut fast = body.clone();
        passes::remove_proven_checks(&mut fast, &interior.proven);
        passes::assume(&mut fast, &interior.decided);
        passes::sweep(&mut fast, &self.kernel.tables);
        if fast.can_fail() {
            return false;
        }
        let first = self.kernel.axes[0];
        let (fast, indices) =
            passes::jam(&fast, first.index, rows as usize, self.launch.usage, &mut self.kernel.tables, &mut self.facts);
        let tests = (0..interior.steps.len()).map(|axis| {
            let steps = &interior.steps[self.options.schedule.order.axis(axis)];
            let reach = if axis == 0 { rows } else { 1 };
            format!("(i64)step{axis} >= {} && step{axis} + {reach} <= {}", steps.start, steps.end)
        });
        put!(self, "if ({}) {{", tests.collect::<Vec<_>>().join(" && "));
        self.define_index(indices[0], Operand::Input(first.start), "step0");
        for (row, index) in indices.iter().enumerate().skip(1) {
            let steps = Operand::integer(self.kernel.tables.values[index.0], row as i128);
            self.statement(&Stmt::Let(*index, Op::Binary(Binary::Add, Operand::Value(indices[0]), steps)));
        }
        self.unroll_budget = HOT_UNROLL_BUDGET;
        self.block(&fast, |_, _| {});
        self.unroll_budget = 0;
        put!(self, "}} else {{");
        self.rewrites.interior =
            Some(InteriorPath { steps: interior.steps, decided_tests: interior.decided.len(), rows });
        true
    }
}
