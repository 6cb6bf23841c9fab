//! The memory that a launch may touch through one view, and whether two such pieces can meet.

use std::ops::Range;

use super::reach::{Along, Reach};
use crate::ir::{Kernel, Operand, ViewId};

/// Views of a higher rank are told apart by their addresses alone.
const MAX_RANK: usize = 5;

/// Where a captured view lies.
#[derive(Clone, Copy)]
pub struct Placement {
    /// The address of its allocation.
    pub base: u64,
    /// The address of its first element.
    pub first: u64,
}

#[derive(Clone, Debug)]
pub struct Footprint {
    pub base: u64,
    /// From `base`.
    bytes: Range<u64>,
    cells: Option<Cells>,
}

/// A box in a grid that is laid over the allocation. Each byte lies in one cell of it, so boxes that do not meet in one
/// grid share no byte, however their addresses interleave.
#[derive(Clone, Debug, Default)]
struct Cells {
    /// In bytes, and zero beyond the rank.
    strides: [u64; MAX_RANK],
    /// Along this axis the box counts positions in the unique list at this address, whose entries count from this cell.
    list: Option<(usize, u64, u64)>,
    ranges: [Range<u64>; MAX_RANK],
}

impl Footprint {
    /// `None` if the launch touches nothing through the view.
    pub fn of(
        kernel: &Kernel,
        reach: &Reach,
        inputs: &[u64],
        view: ViewId,
        place: impl Fn(ViewId) -> Placement,
    ) -> Option<Self> {
        let word = |operand: &Operand| match *operand {
            Operand::Input(input) => inputs[input.0],
            other => other.as_integer().expect("a captured view's shape is known at launch") as u64,
        };
        let (declared, axes, Placement { base, first }) =
            (&kernel.tables.views[view.0], reach.0[view.0].as_ref()?, place(view));
        let (size, offset) = (declared.element.size() as u64, first.wrapping_sub(base));
        let (mut bytes, mut cells) = (Some(offset..offset.saturating_add(size)), Cells::default());
        let mut positions = 0..0;
        for (axis, along) in axes.iter().enumerate() {
            let (extent, stride) = (word(&declared.extents[axis]), word(&declared.strides[axis]).saturating_mul(size));
            let range = if let Along::Known(indices) = along { indices.within(inputs, extent) } else { 0..extent };
            if range.is_empty() {
                return None;
            }
            let step = |from: u64, steps: u64| from.checked_add(steps.checked_mul(stride)?);
            bytes = bytes.and_then(|bytes| Some(step(bytes.start, range.start)?..step(bytes.end, range.end - 1)?));
            if axis < MAX_RANK {
                if let Along::Listed(list, at) = along {
                    (cells.list, positions) = (Some((axis, place(*list).first, 0)), at.within(inputs, u64::MAX));
                }
                (cells.strides[axis], cells.ranges[axis]) = (stride, range);
            }
        }
        let Some(bytes) = bytes else { return Some(Self { base, bytes: 0..u64::MAX, cells: None }) };
        let has_gaps = axes.len() > 1 || cells.list.is_some();
        let mut cells = (has_gaps && axes.len() <= MAX_RANK && cells.shift(axes.len(), offset, size)).then_some(cells);
        if let Some(Cells { list: Some((axis, ..)), ranges, .. }) = &mut cells {
            ranges[*axis] = positions;
        }
        Some(Self { base, bytes, cells })
    }

    #[inline]
    pub fn may_meet(&self, other: &Self) -> bool {
        self.base == other.base
            && overlap(&self.bytes, &other.bytes)
            && !self.cells.as_ref().zip(other.cells.as_ref()).is_some_and(|(own, other)| own.avoid(other))
    }
}

#[inline]
fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Cells {
    /// Moves the box to where a view at `offset` has it. Gives false unless each axis's steps clear all the finer ones.
    fn shift(&mut self, rank: usize, mut offset: u64, size: u64) -> bool {
        let mut order: [usize; MAX_RANK] = std::array::from_fn(|axis| axis);
        order[..rank].sort_by_key(|axis| std::cmp::Reverse(self.strides[*axis]));
        for &axis in &order[..rank] {
            let Some(origin) = offset.checked_div(self.strides[axis]) else { return false };
            offset -= origin * self.strides[axis];
            self.ranges[axis] = self.ranges[axis].start + origin..self.ranges[axis].end + origin;
            self.list.iter_mut().filter(|list| list.0 == axis).for_each(|list| list.2 = origin);
        }
        let covered = order[..rank].iter().rev().try_fold(offset + size, |finer, &axis| {
            (finer <= self.strides[axis]).then(|| finer + (self.ranges[axis].end - 1) * self.strides[axis])
        });
        covered.is_some()
    }

    #[inline]
    fn avoid(&self, other: &Self) -> bool {
        let mut axes = self.ranges.iter().zip(&other.ranges).zip(self.strides).take_while(|(_, stride)| *stride > 0);
        axes.any(|((own, other), _)| !overlap(own, other)) && (self.strides, self.list) == (other.strides, other.list)
    }
}
