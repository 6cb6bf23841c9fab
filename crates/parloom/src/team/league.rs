//! The space whose iterations are teams.

use std::ops::Range;

use parloom_compiler::schedule::MAX_BLOCK;
use parloom_compiler::syntax;

use super::Team;
use crate::backend::{Arguments, Context};
use crate::space::{Rows, Space, Unhinted, too_many_threads};
use crate::value::Portable;

/// A space whose every iteration is a [`Team`], for [`parallel_for!`](crate::parallel_for) and
/// [`parallel_reduce!`](crate::parallel_reduce).
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let matrix = Array::from_slice(&dev, "matrix", [2, 3], &[1, 2, 3, 4, 5, 6_i32])?;
/// let norm = parallel_reduce!(dev, "largest_row_sum", Teams::new(2), Max, |team| {
///     team.reduce(0..3_usize, Sum, |column| matrix[[team.index(), column]].abs())
/// })?;
/// assert_eq!(norm, 15);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Teams {
    count: usize,
    size: usize,
    vector_length: usize,
}

impl Teams {
    /// `count` teams, of a size that suits their loops, their scratch, their registers and the device.
    pub fn new(count: usize) -> Self {
        Self { count, size: 0, vector_length: 0 }
    }

    /// Suggests how many threads a team should have. Zero leaves the choice to parloom.
    ///
    /// A GPU rounds it up, and gives several small teams one block. On the CPU a team is always one thread. A launch
    /// that asks for more than 1,024 threads, or lanes in all, fails on every device.
    #[must_use]
    pub fn size(self, size: usize) -> Self {
        Self { size, ..self }
    }

    /// Suggests how many lanes each thread should have, to share out the loops that are nested in the team's own.
    /// A GPU rounds it up to a power of two, and caps it at a warp. Zero leaves the choice to parloom.
    #[must_use]
    pub fn vector_length(self, vector_length: usize) -> Self {
        Self { vector_length, ..self }
    }
}

impl Rows for Teams {
    const KIND: syntax::Space = syntax::Space::Teams;

    #[inline(always)]
    fn count(&self) -> u64 {
        self.count as u64
    }

    #[inline]
    fn pass(&self, arguments: &mut Arguments<'_>) {
        let lanes = self.size.max(1).saturating_mul(self.vector_length.max(1));
        if lanes > MAX_BLOCK {
            arguments.unusable = Some(too_many_threads("team", lanes));
        }
        [0, self.count, self.size, self.vector_length].write_words(&mut arguments.inputs);
    }
}

impl Unhinted for Teams {}

impl Space for Teams {
    type Index = Team;
    type Location = usize;
    type Row = usize;

    #[inline(always)]
    fn location_at(&self, position: u64) -> usize {
        position as usize
    }

    #[inline(always)]
    fn along(first: usize, steps: u64) -> usize {
        first + steps as usize
    }

    #[inline(always)]
    fn visit_rows(&self, positions: Range<u64>, _: Option<usize>, mut visit: impl FnMut(usize, u64, u64)) {
        visit(positions.start as usize, positions.start, positions.end - positions.start);
    }

    #[inline(always)]
    fn enter(&self, context: Context, index: usize) -> Team {
        context.release_scratch();
        Team { index, count: self.count }
    }
}
