//! How a launch is laid over a GPU's threads.

mod geometry;
mod team;

use std::ops::RangeInclusive;

pub use geometry::Geometry;
pub use team::{Crew, TeamLayout};

use crate::analysis::{Facts, Gathering, Quantities, SCRATCH_ALIGN, Usage};
use crate::ir::{Axis, FoldOp, Holder, InputId, Kernel, Operand, Order, Pattern, ViewId, accumulator_words};
use crate::reproducible::Mode;

/// The work of an iteration that is too light to hide a load's latency on its own.
const LIGHT_WORK: u64 = 64;

/// Shared memory set aside for tickets, flags and alignment.
const SPARE_SHARED_BYTES: u64 = 256;

/// No GPU has larger blocks, so a launch that asks for one is refused on every device.
pub const MAX_BLOCK: usize = 1024;

/// HIP counts a grid's threads in 32 bits.
const MAX_GRID_THREADS: u64 = u32::MAX as u64;

/// CUDA's limit on the shared memory that code declares, however much more a launch may add.
const DECLARED_SHARED_BYTES: u64 = 48 << 10;

/// An ordered scan's subtrees from earlier tiles: one for each bit of a tile's number.
pub(crate) const EARLIER_CELLS: u32 = 31;

/// What the compiler needs to know of a GPU.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub warp: u32,
    /// The threads that can be resident at once on the whole device.
    pub resident_threads: u32,
    pub block_threads: u32,
    /// The shared memory that one block may have.
    pub shared_bytes: u64,
    /// A warp's lanes can read each other's registers. A block is then at most a warp of warps.
    pub shuffles: bool,
    /// Parts of a warp can also shuffle and meet while the rest is elsewhere.
    pub groups: bool,
    /// A block that has started keeps running while another spins, and each can see what the other writes.
    pub forward_progress: bool,
    /// Quotients and square roots of `f32` are correctly rounded.
    pub exact_division: bool,
}

/// The part of a launch's layout that generated code depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    pub mapping: Mapping,
    /// Threads in a block: a whole number of warps.
    pub block: u32,
    pub warp: u32,
    pub shuffles: bool,
    /// A reduction or scan is one launch, whose blocks pass results to each other. Otherwise it has phases.
    pub one_launch: bool,
    pub rounding: Rounding,
    /// The emitter and the methods here count axes in this order.
    pub order: Order,
    /// How many tokens there are, where that is too few for one block.
    pub tokens_in_turns: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// A product is fused with the one sum that uses it.
    Fused,
    /// Every operation is rounded, as on the host.
    Exact,
    /// The same, by way of `f64` for the quotients and square roots of `f32`.
    Widened,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping {
    /// One thread for each iteration, in row-major order.
    Direct,
    /// A bounded grid steps through the iterations.
    Strided {
        unroll: u32,
    },
    /// A block covers `width` of the last axis and the rest of its threads go along the one before.
    /// Each thread takes `rows` neighbours along the first axis.
    Tiled {
        width: u32,
        rows: u32,
    },
    /// Each block scans one tile, of `items` iterations a thread.
    Scan {
        items: u32,
    },
    /// A reduction in reproducible mode's order: a thread for each lane of each tile.
    OrderedReduce {
        unroll: u32,
    },
    /// As `Scan`, in reproducible mode's order.
    OrderedScan {
        items: u32,
    },
    Teams(TeamLayout),
}

/// One launch, with what was proved about it. Its space is not empty.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub kernel: &'a Kernel,
    pub usage: &'a Usage,
    pub facts: &'a Facts,
    pub inputs: &'a [u64],
    pub quantities: Quantities,
}

impl Schedule {
    pub fn mode(self) -> Mode {
        if self.rounding == Rounding::Fused { Mode::Ordinary } else { Mode::Reproducible }
    }

    /// The cells of shared memory for each thread of an ordered scan. An odd number keeps threads in different banks.
    pub(crate) fn run_cells(self) -> u32 {
        if let Mapping::OrderedScan { items } = self.mapping { items | 1 } else { 0 }
    }

    /// The accumulators in shared memory that a fold across the block takes.
    pub(crate) fn fold_cells(self) -> u32 {
        if self.shuffles { self.block / self.warp } else { self.block }
    }

    /// How many steps along `axis` one block of a tiled launch covers.
    pub(crate) fn tile_extent(self, axis: usize, rank: usize) -> u32 {
        let Mapping::Tiled { width, rows } = self.mapping else { return 1 };
        let threads = match rank - axis {
            1 => width,
            2 => self.block / width,
            _ => 1,
        };
        threads * if axis == 0 { rows } else { 1 }
    }
}

/// The views whose atomic updates each block gathers in shared memory. Two at their largest fit on every GPU.
pub fn copied_views(facts: &Facts) -> impl Iterator<Item = (ViewId, FoldOp)> {
    let copied = facts.views.iter().enumerate().filter_map(|(view, facts)| match facts.gathering {
        Gathering::Copies(op) => Some((ViewId(view), op)),
        _ => None,
    });
    copied.take(2)
}

impl Launch<'_> {
    pub fn count(&self) -> u64 {
        self.kernel.axes.iter().map(|axis| self.inputs[axis.len.0]).product()
    }

    pub fn hint(&self, input: Option<InputId>) -> Option<u64> {
        input.map(|input| self.inputs[input.0]).filter(|hint| *hint > 0)
    }

    /// The order in which the axes are nested: the one asked for, or else the one that follows memory.
    ///
    /// It stays row-major where positions matter to the result.
    pub fn order(&self, mode: Mode) -> Order {
        let folds = self.kernel.folds();
        let is_scan = matches!(self.kernel.pattern, Pattern::Scan(..));
        if is_scan || mode.fixes_order_of(folds) || folds.iter().any(|fold| fold.op.locates()) {
            return Order::ROW_MAJOR;
        }
        self.hint(self.kernel.hints.order).map_or(self.quantities.order, |word| Order(word - 1))
    }

    /// The size of the smallest pool whose tokens such a holder takes.
    pub fn tokens(&self, held_by: impl Fn(Holder) -> bool) -> Option<u64> {
        self.usage.token_pools.iter().filter(|(_, holder)| held_by(*holder)).map(|(pool, _)| self.inputs[pool.0]).min()
    }

    fn axis(&self, level: usize, order: Order) -> Axis {
        self.kernel.axes[order.axis(level)]
    }

    /// The steps by which tiles start before `axis` does, so that a warp's accesses begin on a cache line.
    pub(crate) fn lead(&self, axis: usize, schedule: Schedule) -> u64 {
        match schedule.mapping {
            Mapping::Tiled { width, .. } if axis + 1 == self.kernel.axes.len() => {
                self.inputs[self.axis(axis, schedule.order).start.0] % u64::from(schedule.warp.min(width))
            }
            _ => 0,
        }
    }

    /// The tiles along `axis`, which are single iterations unless the launch is tiled.
    pub(crate) fn tiles(&self, axis: usize, schedule: Schedule) -> u64 {
        let len = self.inputs[self.axis(axis, schedule.order).len.0];
        (len + self.lead(axis, schedule)).div_ceil(schedule.tile_extent(axis, self.kernel.axes.len()).into())
    }

    /// The scalars from a captured view's first to its last.
    pub(crate) fn span(&self, view: ViewId) -> u64 {
        let word = |operand: &Operand| if let Operand::Input(input) = operand { self.inputs[input.0] } else { 0 };
        let view = &self.kernel.tables.views[view.0];
        let reach = view
            .extents
            .iter()
            .zip(&view.strides)
            .map(|(extent, stride)| Some(word(extent).checked_sub(1)? * word(stride)));
        reach.sum::<Option<u64>>().map_or(0, |reach| (reach + 1) * view.element.scalars() as u64)
    }

    /// The shared memory that private copies take, ahead of scratch.
    pub(crate) fn copy_bytes(&self) -> u64 {
        let bytes = |view: ViewId| {
            let element = self.kernel.tables.views[view.0].element;
            self.span(view) * (element.size() / element.scalars()) as u64
        };
        copied_views(self.facts).map(|(view, _)| bytes(view).next_multiple_of(SCRATCH_ALIGN as u64)).sum()
    }

    /// Whether constant extents would save anything: a multiplication, a division or a loop's bounds.
    pub fn gains_from_specialising(&self) -> bool {
        self.kernel.axes.len() > 1
            || self.usage.has_loops
            || self.kernel.tables.views.iter().any(|view| view.extents.len() > 1)
    }

    fn gathers(&self) -> bool {
        self.facts.views.iter().any(|view| matches!(view.gathering, Gathering::Registers { .. } | Gathering::Copies(_)))
    }

    /// `hot` says that the code will be specialised to this launch's structural inputs.
    ///
    /// A reduction or scan gets the same schedule hot or cold, and so the same order of additions.
    pub fn schedule(&self, limits: &Limits, mode: Mode, hot: bool) -> Schedule {
        let (kernel, rank) = (self.kernel, self.kernel.axes.len());
        if let Some(hint) = kernel.team_size {
            return self.team_schedule(self.inputs[hint.0], limits, mode);
        }
        let light = !self.usage.has_loops && self.quantities.work <= LIGHT_WORK;
        let (unroll, ordered) = (if light { 4 } else { 1 }, mode.fixes_order_of(kernel.folds()));
        let (strided, order) = (Mapping::Strided { unroll }, self.order(mode));
        let len = |level| self.inputs[self.axis(level, order).len.0];
        let tile = |level| self.hint(kernel.hints.tile.get(order.axis(level)).copied());
        let fitting = |threads: u64| threads.min(MAX_BLOCK as u64).next_power_of_two() as u32;
        let (mapping, block) = match &kernel.pattern {
            Pattern::Scan(..) if ordered => {
                let items = if light { (64 / self.usage.accumulator_bytes.next_power_of_two()).max(1) } else { 1 };
                (Mapping::OrderedScan { items: items as u32 }, 256)
            }
            Pattern::Reduce(_) if ordered => (Mapping::OrderedReduce { unroll }, if light { 512 } else { 256 }),
            Pattern::Scan(folds, _) if light && accumulator_words(folds) <= 4 => (Mapping::Scan { items: 16 }, 256),
            Pattern::Scan(..) => (Mapping::Scan { items: 1 }, 256),
            Pattern::Reduce(_) => (strided, if light { 512 } else { 256 }),
            Pattern::For if self.gathers() => (strided, 512),
            Pattern::For if !self.usage.token_pools.is_empty() || self.count() >= 1 << 30 => (strided, 256),
            Pattern::For if rank >= 2 && tile(rank - 1).is_some() => {
                let [height, width] =
                    [rank - 2, rank - 1].map(|level| fitting(tile(level).unwrap_or(1).min(len(level))));
                (Mapping::Tiled { width, rows: 1 }, fitting((width * height).into()))
            }
            Pattern::For if rank >= 2 && self.usage.shares_loads && len(rank - 1) >= 48 && len(rank - 2) >= 4 => {
                let large = len(0) >= 64 && self.count() >= 8 * u64::from(limits.resident_threads);
                let rows = if hot && large && self.usage.owns_stores { 4 } else { 1 };
                (Mapping::Tiled { width: 64, rows }, 256)
            }
            Pattern::For => (Mapping::Direct, 256),
        };
        let is_free = matches!(mapping, Mapping::Direct | Mapping::Strided { .. } | Mapping::Tiled { .. });
        let block = self.hint(kernel.hints.block).filter(|_| is_free).map_or(block, fitting);
        let schedule = self.fitted(mapping, 1..=block, limits, mode);
        // Tiles that are mostly outside the box can have far more threads than it has points.
        let threads =
            || (0..rank).fold(u64::from(schedule.block), |threads, axis| threads * self.tiles(axis, schedule));
        if matches!(mapping, Mapping::Tiled { .. }) && threads() > MAX_GRID_THREADS {
            return self.fitted(Mapping::Direct, 1..=block, limits, mode);
        }
        schedule
    }

    /// Shrinks the block to what the device allows, and to what its shared memory can fold.
    fn fitted(&self, mapping: Mapping, threads: RangeInclusive<u32>, limits: &Limits, mode: Mode) -> Schedule {
        let Limits { warp, shuffles, forward_progress, .. } = *limits;
        let block = limits.block_threads.min(*threads.end()).max(*threads.start()).next_multiple_of(warp);
        let rounding = match mode {
            Mode::Ordinary => Rounding::Fused,
            Mode::Reproducible if limits.exact_division => Rounding::Exact,
            Mode::Reproducible => Rounding::Widened,
        };
        let (one_launch, order) = (shuffles && forward_progress, self.order(mode));
        let mut schedule =
            Schedule { mapping, block, warp, shuffles, one_launch, rounding, order, tokens_in_turns: None };
        let too_large = |schedule| {
            self.fixed_shared_bytes(schedule) > limits.shared_bytes
                || self.declared_shared_bytes(schedule) > DECLARED_SHARED_BYTES
        };
        while schedule.block > warp && schedule.block / 2 >= *threads.start() && too_large(schedule) {
            schedule.block = (schedule.block / 2).next_multiple_of(warp);
        }
        if let Mapping::Tiled { width, .. } = &mut schedule.mapping {
            *width = schedule.block.min(*width);
        }
        let tokens = self.tokens(|holder| holder != Holder::Team).filter(|count| *count < schedule.block.into());
        Schedule { tokens_in_turns: tokens.map(|count| count as u32), ..schedule }
    }

    /// An upper bound on the shared memory that the code declares, beside what the launch adds.
    fn declared_shared_bytes(&self, schedule: Schedule) -> u64 {
        let Usage { accumulator_bytes, broadcast_bytes, .. } = *self.usage;
        let scan_cells = match schedule.run_cells() {
            0 => 0,
            run => schedule.block * run + EARLIER_CELLS,
        };
        SPARE_SHARED_BYTES + broadcast_bytes + accumulator_bytes * u64::from(schedule.fold_cells() + scan_cells)
    }

    /// The shared memory that the launch cannot do without. Scratch can spill.
    pub fn fixed_shared_bytes(&self, schedule: Schedule) -> u64 {
        self.declared_shared_bytes(schedule) + self.copy_bytes()
    }

    /// The most shared memory that a launch may add to what the code declares.
    pub fn added_shared_limit(&self, schedule: Schedule, limits: &Limits) -> u64 {
        let on_chip = matches!(schedule.mapping, Mapping::Teams(TeamLayout { spill: false, .. }));
        let adds = on_chip || copied_views(self.facts).next().is_some();
        if adds { limits.shared_bytes.saturating_sub(self.declared_shared_bytes(schedule)) } else { 0 }
    }
}
