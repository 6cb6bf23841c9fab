//! What it takes for every device to give the same bits.
//!
//! Float sums follow one order, which depends only on how many positions the space has. *Pairwise* means that
//! neighbours are added, then neighbouring pairs, and so on, and that an odd one out waits for the next level.
//!
//! - A reduction cuts the positions into tiles of [`tile_len`], and deals each tile out to [`LANES`] lanes. A lane adds
//!   its values in order, and all the lanes of all the tiles are then added pairwise.
//! - A team's reduction is one tile, and its scan adds from left to right.
//! - A scan cuts the positions before each into runs whose lengths are falling powers of two. It adds each run pairwise,
//!   and the runs in order. The total is the last prefix plus the last value.
//!
//! A CPU holds a tile's lanes in vectors, and a GPU gives each a thread, so both read memory in order. Any aligned power
//! of two is a subtree of a pairwise sum, so neither's shares, warps or blocks show in the result.

use crate::ir::{AtomicOp, Fold, Kernel, Operand, Region, RegionKind, Stmt, ViewId};
use crate::refusal::Location;
use crate::scalar::Scalar;

pub const LANES: u64 = 64;

/// The most lanes in all of a reduction's tiles: about the threads that a large GPU holds at once.
const MAX_LANES: u64 = 1 << 18;

/// The positions in each tile of a reduction over `count`.
///
/// A CPU pays for each tile, and a GPU needs many lanes. So lanes grow to 16 values once there are a quarter of the most.
pub fn tile_len(count: u64) -> u64 {
    LANES * count.div_ceil(MAX_LANES / 4).min(16).max(count.div_ceil(MAX_LANES))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Each device rounds and orders its arithmetic as suits it.
    Ordinary,
    Reproducible,
}

impl Mode {
    /// Other folds give the same bits in any order, and so keep their ordinary schedules.
    pub fn fixes_order_of(self, folds: &[Fold]) -> bool {
        self == Self::Reproducible && folds.iter().any(|fold| fold.rounds())
    }
}

/// What a kernel does with floats that the mode bears on.
#[derive(Clone, Copy, Debug, Default)]
pub struct FloatUsage {
    /// It computes with `f32`.
    pub singles: bool,
    /// An atomic sum or product, whose order no schedule can fix.
    pub atomic_sum: Option<(ViewId, Location)>,
    /// A team's reduction depends on its order.
    pub team_sums: bool,
}

impl FloatUsage {
    pub fn of(kernel: &Kernel) -> Self {
        let (mut usage, tables) = (Self::default(), &kernel.tables);
        let mut note = |operand: Operand| usage.singles |= tables.type_of(operand) == Scalar::F32;
        kernel.blocks().for_each(|block| block.for_each_use(&mut note));
        kernel.walk(|statement| {
            if let Stmt::Atomic { op: AtomicOp::Add | AtomicOp::Sub | AtomicOp::Mul, access, operand, .. } = statement
                && tables.type_of(*operand).is_float()
            {
                usage.atomic_sum.get_or_insert((access.view, access.location));
            }
            if let Stmt::Region(Region { kind: RegionKind::Reduce(folds), .. }) = statement {
                usage.team_sums |= Mode::Reproducible.fixes_order_of(folds);
            }
        });
        usage
    }
}
