//! Teams: groups of threads that share out inner loops and scratch memory.

use parloom_compiler::analysis::SCRATCH_ALIGN;
use parloom_compiler::syntax::{self, Builtin};

use crate::array::ViewMut;
use crate::backend::{Context, Words};
use crate::kernel::{Called, Describe, builtin};
use crate::reducer::{Folds, Reducer, fold_on_host};
use crate::space::{IndexSpace, Rows, Space, for_each_row};
use crate::value::{Portable, Zeroable};

/// A space whose every iteration is a [`Team`].
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let matrix = Array::from_slice(&dev, "matrix", [2, 3], &[1, 2, 3, 4, 5, 6_i32])?;
/// let mut sums = Array::<i32, 1>::zeros(&dev, "sums", [2])?;
/// parallel_for!(dev, "row_sums", Teams::new(2), |team| {
///     let row = team.index();
///     let sum = team.reduce(0..3_usize, Sum, |column| matrix[[row, column]]);
///     team.single(|| sums[row] = sum);
/// })?;
/// assert_eq!(sums.to_vec()?, [6, 15]);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Teams {
    count: usize,
    size: usize,
}

impl Teams {
    /// `count` teams, of a size that suits the kernel and the device.
    pub fn new(count: usize) -> Self {
        Self { count, size: 0 }
    }

    /// Suggests how many threads a team should have. A GPU rounds it up to whole warps and caps it at its limit, and
    /// on the CPU a team is always one thread. Zero leaves the choice to parloom.
    #[must_use]
    pub fn size(self, size: usize) -> Self {
        Self { size, ..self }
    }
}

impl Rows for Teams {
    const KIND: syntax::Space = syntax::Space::Teams;

    #[inline(always)]
    fn count(&self) -> u64 {
        self.count as u64
    }

    #[inline(always)]
    fn row_len(&self) -> u64 {
        self.count as u64
    }

    fn write_words(&self, words: &mut Words) {
        [0, self.count, self.size].write_words(words);
    }
}

impl Space for Teams {
    type Index = Team;
    type Row = Team;

    #[inline(always)]
    fn index_at(&self, position: u64) -> Team {
        Team { index: position as usize, count: self.count }
    }

    #[inline(always)]
    fn along(team: Team, steps: u64) -> Team {
        Team { index: team.index + steps as usize, ..team }
    }

    #[inline(always)]
    fn visit_rows(&self, positions: std::ops::Range<u64>, mut visit: impl FnMut(Team, u64, u64)) {
        visit(self.index_at(positions.start), positions.start, positions.end - positions.start);
    }
}

/// One team of a kernel launched over [`Teams`]. It has these methods inside the kernel:
///
/// | method | what it does |
/// |---|---|
/// | `index()`, `count()` | The team's number, and how many teams there are. |
/// | `for_each(space, \|index\| ..)` | Shares out a loop over an [`IndexSpace`]. |
/// | `reduce(space, reducer, \|index\| value)` | Shares out a reduction, and gives the whole team its result. |
/// | `single(\|\| ..)` | Runs once for the team, and gives the whole team its value. |
/// | `scratch::<T, N>(shape)` | A zeroed [`ViewMut`] that only this team sees. Every team's must have one shape. |
///
/// Each of these sees what the ones before it wrote. Code outside their closures is run by every thread of the team,
/// so it may read but not write, use atomics or take tokens. The closures cannot be nested, and cannot assign variables
/// from outside.
#[derive(Clone, Copy, Debug)]
pub struct Team {
    index: usize,
    count: usize,
}

#[doc(hidden)]
impl Team {
    #[inline(always)]
    pub fn __portable_index(self, _: Context) -> Called<usize, impl Describe + use<>> {
        builtin(self.index, || Builtin::TeamIndex)
    }

    #[inline(always)]
    pub fn __portable_count(self, _: Context) -> Called<usize, impl Describe + use<>> {
        builtin(self.count, || Builtin::TeamCount)
    }

    #[inline(always)]
    pub fn __portable_for_each<S: IndexSpace>(
        self,
        _: Context,
        space: S,
        mut body: impl FnMut(S::Index),
    ) -> Called<(), ForEach> {
        for_each_row(
            &space,
            0..space.count(),
            #[inline(always)]
            |first, _, len| {
                for step in 0..len {
                    body(S::along(first, step));
                }
            },
        );
        Called::new(())
    }

    #[inline(always)]
    pub fn __portable_reduce<S: IndexSpace, V, R: Reducer<V, S::Index>>(
        self,
        _: Context,
        space: S,
        _: R,
        mut value: impl FnMut(S::Index) -> V,
    ) -> Called<R::Output, Reduce<R, V>> {
        let total = fold_on_host::<S, V, R>(
            &space,
            0..space.count(),
            #[inline(always)]
            |index, _| value(index),
        );
        Called::new(R::finish(total, &|position| space.index_at(position)))
    }

    #[inline(always)]
    pub fn __portable_single<T: Portable>(self, _: Context, body: impl FnOnce() -> T) -> Called<T, Single> {
        Called::new(body())
    }

    /// The view cannot outlive the team: a kernel returns only numbers, and cannot assign what it captures.
    #[inline(always)]
    pub fn __portable_scratch<T: Zeroable, const N: usize>(
        self,
        context: Context,
        shape: [usize; N],
    ) -> Called<ViewMut<'static, T, N>, impl Describe + use<T, N>> {
        const { assert!(align_of::<T>() <= SCRATCH_ALIGN, "scratch elements can be aligned to at most 16 bytes") };
        let first =
            context.take_scratch(shape.iter().fold(size_of::<T>(), |bytes, extent| bytes.saturating_mul(*extent)));
        // SAFETY: the bytes are zeroed, aligned, and this team's alone until it ends.
        builtin(unsafe { ViewMut::scratch(first.cast(), shape) }, || Builtin::TeamScratch(T::TYPE))
    }
}

// These callees have names, because an opaque type would carry the type of the closure and its borrows.

pub struct ForEach;

pub struct Single;

pub struct Reduce<R, V>(R, V);

impl Describe for ForEach {
    fn callee() -> syntax::Callee {
        syntax::Callee::Builtin(Builtin::TeamForEach)
    }
}

impl Describe for Single {
    fn callee() -> syntax::Callee {
        syntax::Callee::Builtin(Builtin::TeamSingle)
    }
}

impl<V, R: Folds<V>> Describe for Reduce<R, V> {
    fn callee() -> syntax::Callee {
        syntax::Callee::Builtin(Builtin::TeamReduce(R::KIND))
    }
}
