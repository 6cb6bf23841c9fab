//! A team's scan on the host, which runs both halves of each iteration in turn.
//!
//! Rust would not let two closures borrow one array if either writes it. So the macros join them into one,
//! `|step| step.first(value).second(body)`, in which each lives only for its own call.

use std::marker::PhantomData;

use parloom_compiler::syntax::{Builtin, Callee, TeamMethod};

use super::Team;
use crate::backend::Context;
use crate::kernel::{Called, Describe};
use crate::reducer::{Folds, Reducer};
use crate::space::{IndexSpace, for_each_location};
use crate::value::Portable;

pub struct Step<'a, S: IndexSpace, V, R: Folds<V>> {
    space: &'a S,
    index: S::Index,
    earlier: R::Accumulator,
}

pub struct Valued<I, Before, V>(I, Before, V);

impl<S: IndexSpace, V, R: Reducer<V, S::Index>> Step<'_, S, V, R> {
    #[inline(always)]
    pub fn first(self, value: impl FnOnce(S::Index) -> V) -> Valued<S::Index, R::Output, V> {
        let value = value(self.index);
        let before = R::finish(R::prefix(self.earlier, &value), &|position| self.space.location_at(position));
        Valued(self.index, before, value)
    }
}

impl<I, Before, V: Copy> Valued<I, Before, V> {
    #[inline(always)]
    pub fn second(self, body: impl FnOnce(I, Before, V)) -> V {
        body(self.0, self.1, self.2);
        self.2
    }
}

#[doc(hidden)]
impl Team {
    #[inline(always)]
    pub fn __portable_scan<S: IndexSpace, V: Portable, R: Reducer<V, S::Index>>(
        self,
        _: Context,
        space: S,
        _: R,
        mut halves: impl FnMut(Step<'_, S, V, R>) -> V,
    ) -> Called<R::Output, Scan<R, V>> {
        let mut total = R::empty();
        for_each_location(
            &space,
            0..space.count(),
            None,
            #[inline(always)]
            |index, position| total = R::extend(total, halves(Step { space: &space, index, earlier: total }), position),
        );
        Called::new(R::finish(total, &|position| space.location_at(position)))
    }
}

pub struct Scan<R, V>(PhantomData<(R, V)>);

impl<V, R: Folds<V>> Describe for Scan<R, V> {
    fn callee() -> Callee {
        Callee::Builtin(Builtin::Team(TeamMethod::Scan(R::KIND)))
    }
}
