//! What the threads of a crew do together: meet, vote, pass values, fold and scan.

use super::expression::c_type;
use super::{Emitter, put};
use crate::ir::{Fold, FoldOp, Operand};
use crate::scalar::Scalar;
use crate::schedule::Crew;

impl Emitter<'_> {
    /// The running thread's number within its crew.
    pub(super) fn rank(&self) -> String {
        if let Crew::Group(width) = self.crew { format!("(pl_thread() % {width})") } else { "pl_thread()".into() }
    }

    pub(super) fn crew_size(&self) -> u32 {
        self.options.schedule.size_of(self.crew)
    }

    pub(super) fn with_crew<T>(&mut self, crew: Crew, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.crew, crew);
        let result = emit(self);
        self.crew = outer;
        result
    }

    pub(super) fn barrier(&mut self) {
        match self.crew {
            Crew::Block => put!(self, "pl_barrier();"),
            Crew::Group(1) => {}
            Crew::Group(width) => put!(self, "pl_group_barrier({width});"),
        }
    }

    /// A barrier, and an expression for whether any thread came to it with `flag` set.
    pub(super) fn barrier_any(&mut self, flag: &str) -> String {
        match self.crew {
            Crew::Block => {
                self.declare("PL_DECLARE_VOTE;".into());
                format!("pl_barrier_any({flag})")
            }
            Crew::Group(1) => flag.into(),
            Crew::Group(width) => {
                self.barrier();
                format!("pl_group_ballot({flag}, {width}) != 0")
            }
        }
    }

    /// The number of the accumulator type for `folds`, with the functions that the crew needs for it.
    pub(super) fn crew_accumulator(&mut self, folds: &[Fold]) -> usize {
        if self.crew == Crew::Block {
            return self.accumulator(folds);
        }
        let id = self.accumulator_type(folds);
        if self.crew_size() > 1 {
            self.instantiate(include_str!("c/group.h"), id);
        }
        id
    }

    /// Leaves each thread's `total` with the fold of those of every `each`-th thread, and ends with a barrier.
    pub(super) fn crew_fold(&mut self, id: usize, total: &str, each: u32) {
        match self.crew {
            Crew::Block => {
                if each > 1 {
                    put!(self, "if (pl_thread() % {each} != 0) {total} = empty{id}();");
                }
                put!(self, "{total} = block_fold{id}({total}, cells{id});");
            }
            Crew::Group(1) => {}
            Crew::Group(width) => {
                put!(self, "{total} = group_fold{id}({total}, {each}, {width});");
                self.barrier();
            }
        }
    }

    /// Gives `before` the fold of `total` and the earlier threads' `own`, and then takes them all into `total`.
    pub(super) fn crew_scan(&mut self, id: usize, own: &str, before: &str, total: &str) {
        // Folding into the empty accumulator first drops a NaN that `MinLoc` would otherwise keep.
        let item = format!("combine{id}(empty{id}(), {own})");
        put!(self, "acc{id} {before} = {total};");
        let in_order = self.options.schedule.mode().fixes_order_of(&self.accumulators[id]);
        let scan = match self.crew {
            Crew::Group(1) => return put!(self, "{total} = combine{id}({total}, {own});"),
            _ if in_order => {
                put!(self, "for (u32 turn = 0; turn < {}; ++turn) {{", self.crew_size());
                put!(self, "if ({} == turn) {before} = {total};", self.rank());
                let next = self.broadcast(id, own, "turn");
                put!(self, "{total} = combine{id}({total}, {next});");
                return put!(self, "}}");
            }
            Crew::Block => format!("block_scan{id}({item}, cells{id}, &run)"),
            Crew::Group(width) => format!("group_scan{id}({item}, {width}, &run)"),
        };
        put!(self, "{{");
        put!(self, "acc{id} run;");
        put!(self, "{before} = combine{id}({total}, {scan});");
        put!(self, "{total} = combine{id}({total}, run);");
        put!(self, "}}");
    }

    /// The accumulator `own` of the thread numbered `from`, which is the same number in every thread.
    fn broadcast(&mut self, id: usize, own: &str, from: &str) -> String {
        if let Crew::Group(width) = self.crew {
            return format!("group_shuffle{id}({own}, {from}, {width})");
        }
        let name = self.fresh_name("passed");
        put!(self, "if (pl_thread() == {from}) cells{id}[0] = {own};");
        put!(self, "pl_barrier();");
        put!(self, "const acc{id} {name} = cells{id}[0];");
        put!(self, "pl_barrier();");
        name
    }

    /// An expression for the `value` that the thread numbered `lane` has. In a block that is one of the first 64.
    pub(super) fn shuffle(&mut self, value: &str, ty: Scalar, lane: &str) -> String {
        let bits = if ty.is_float() { format!("pl_bits_{}({value})", c_type(ty)) } else { value.into() };
        let word = match self.crew {
            Crew::Group(1) => return value.into(),
            Crew::Group(width) => {
                let half = |bits: &str| format!("pl_group_shuffle((u32)({bits}), {lane}, {width})");
                let (name, low) = (self.fresh_name("word"), half(&bits));
                put!(self, "u64 {name} = {low};");
                if ty.size() == 8 {
                    put!(self, "{name} |= (u64){} << 32;", half(&format!("(u64){bits} >> 32")));
                }
                name
            }
            Crew::Block => {
                let name = self.fresh_name("word");
                self.declare("PL_DECLARE_SHARED u64 by_lane[64];".into());
                put!(self, "if (pl_thread() < 64) by_lane[pl_thread()] = (u64){bits};");
                put!(self, "pl_barrier();");
                put!(self, "const u64 {name} = by_lane[{lane}];");
                put!(self, "pl_barrier();");
                name
            }
        };
        match ty {
            Scalar::F32 => format!("pl_from_bits_f32((u32){word})"),
            Scalar::F64 => format!("pl_from_bits_f64({word})"),
            _ => format!("({}){word}", c_type(ty)),
        }
    }

    pub(super) fn ballot(&mut self, vote: Operand) -> String {
        let vote = self.operand(vote);
        match self.crew {
            Crew::Group(1) => format!("(u64){vote}"),
            Crew::Group(width) => format!("pl_group_ballot({vote}, {width})"),
            Crew::Block => {
                let (id, name) =
                    (self.accumulator(&[Fold { op: FoldOp::Or, ty: Scalar::U64 }]), self.fresh_name("votes"));
                put!(self, "acc{id} {name} = {{(u64){vote} << (pl_thread() % 64)}};");
                self.crew_fold(id, &name, 1);
                format!("{name}.s0")
            }
        }
    }
}
