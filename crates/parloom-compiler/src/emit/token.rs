//! Tokens. The grid is no larger than the pool, so a holder's number is its token and nothing ever waits for one.

use super::{Emitter, put};
use crate::ir::Holder;

impl Emitter<'_> {
    pub(super) fn token(&self, holder: Holder) -> String {
        match (holder, self.options.schedule.tokens_in_turns, self.crew_size()) {
            (Holder::Team, ..) => "pl_block()".into(),
            (_, Some(count), _) => format!("pl_thread() % {count}"),
            (_, None, 1) => "pl_block() * PL_BLOCK + pl_thread()".into(),
            (_, None, width) => format!("pl_block() * PL_BLOCK + pl_thread() / {width} * {width}"),
        }
    }

    /// Where there are fewer tokens than the one block has threads, as many threads at a time run the outermost loop.
    pub(super) fn in_turns(&mut self, emit: impl FnOnce(&mut Self)) {
        let Some(count) = self.options.schedule.tokens_in_turns.filter(|_| self.region_depth <= 1) else {
            return emit(self);
        };
        put!(self, "for (u32 turn = 0; turn * {count} < PL_BLOCK; ++turn) {{");
        put!(self, "if (pl_thread() / {count} == turn) {{");
        emit(self);
        put!(self, "}}");
        put!(self, "pl_barrier();");
        put!(self, "}}");
    }
}
