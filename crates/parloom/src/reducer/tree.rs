//! Pairwise folds and scans on the host. They depend on the reducer alone, so kernels share their code.

use smallvec::SmallVec;

use super::Folds;

/// The leaves whose subtree a sweep finishes in registers.
const RUN: usize = 16;

/// The fold of `leaves` leaves, a power of two, from a multiple of that.
#[derive(Clone, Copy)]
struct Node<A> {
    first: u64,
    leaves: u64,
    total: A,
}

/// The largest whole subtrees over some consecutive leaves of a pairwise fold.
///
/// A scan has under 2^50 leaves from the first, and a reduction under 2^20 from any, so it never allocates.
pub(crate) struct Tree<V, R: Folds<V>>(SmallVec<[Node<R::Accumulator>; 50]>);

impl<V, R: Folds<V>> Tree<V, R> {
    #[inline]
    pub fn new() -> Self {
        Self(SmallVec::new())
    }

    /// `leaf` is the number after the last that was pushed.
    #[inline]
    pub fn push(&mut self, leaf: u64, total: R::Accumulator) {
        self.push_node(Node { first: leaf, leaves: 1, total });
    }

    pub fn append(&mut self, later: &Self) {
        later.0.iter().for_each(|node| self.push_node(*node));
    }

    #[inline(never)]
    fn push_node(&mut self, mut node: Node<R::Accumulator>) {
        while let Some(&left) = self.0.last().filter(|left| left.leaves == node.leaves && left.first & left.leaves == 0)
        {
            node = Node { leaves: 2 * left.leaves, total: R::combine(left.total, node.total), ..left };
            self.0.pop();
        }
        self.0.push(node);
    }

    /// The root, as if empty leaves filled the tree.
    pub fn total(&self) -> R::Accumulator {
        self.0.iter().rfold(R::empty(), |later, node| R::combine(node.total, later))
    }

    /// What a scan gives the next leaf.
    pub fn prefix(&self) -> R::Accumulator {
        self.0.iter().fold(R::empty(), |earlier, node| R::combine(earlier, node.total))
    }
}

/// Visits the last cells of the two halves of each subtree whose halves have `half` leaves.
#[inline(always)]
fn for_each_pair<A>(cells: &mut [A], half: usize, visit: impl Fn(&mut A, &mut A)) {
    for subtree in cells.chunks_exact_mut(2 * half) {
        let (left, right) = subtree.split_at_mut(half);
        visit(&mut left[half - 1], &mut right[half - 1]);
    }
}

/// How many cells the sweeps need for `leaves` leaves.
pub(crate) fn cells_for(leaves: usize) -> usize {
    leaves.next_power_of_two().max(RUN)
}

/// Leaves each cell with the largest subtree that ends there, and gives the root.
pub(crate) fn sweep_up<V, R: Folds<V>>(cells: &mut [R::Accumulator]) -> R::Accumulator {
    let join = |left: &mut _, right: &mut _| *right = R::combine(*left, *right);
    for run in cells.as_chunks_mut::<RUN>().0 {
        (0..RUN.ilog2()).for_each(|level| for_each_pair(run, 1 << level, join));
    }
    (RUN.ilog2()..cells.len().ilog2()).for_each(|level| for_each_pair(cells, 1 << level, join));
    cells[cells.len() - 1]
}

/// Turns what [`sweep_up`] left into each leaf's prefix, given the first's.
pub(crate) fn sweep_down<V, R: Folds<V>>(cells: &mut [R::Accumulator], before: R::Accumulator) {
    let split = |left: &mut _, right: &mut _| (*left, *right) = (*right, R::combine(*right, *left));
    cells[cells.len() - 1] = before;
    (RUN.ilog2()..cells.len().ilog2()).rev().for_each(|level| for_each_pair(cells, 1 << level, split));
    for run in cells.as_chunks_mut::<RUN>().0 {
        (0..RUN.ilog2()).rev().for_each(|level| for_each_pair(run, 1 << level, split));
    }
}
