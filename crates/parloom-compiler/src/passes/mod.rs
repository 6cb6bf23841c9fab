//! Rewrites of the IR. Each file states the rule that makes its pass legal.

mod barriers;
mod checks;
mod dead_code;
mod elect;
mod fuse;
mod jam;
mod locked_scratch;
mod simplify;
mod widen;

pub(crate) use barriers::insert_barriers;
pub(crate) use checks::remove_proven_checks;
pub(crate) use dead_code::{remove_dead_code, sweep};
pub(crate) use elect::elect_one_lane;
pub(crate) use fuse::fuse_multiply_adds;
pub(crate) use jam::jam;
pub(crate) use locked_scratch::move_locked_scratch;
pub(crate) use simplify::assume;
pub(crate) use widen::widen_divisions;
