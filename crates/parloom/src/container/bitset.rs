//! Sets of small integers, with a bit for each.

use parloom_macros::portable;

use crate::array::{Array, AtomicView, View};
use crate::device::Device;
use crate::error::Result;
use crate::kernel::{Capture, Part};
use crate::{Sum, parallel_reduce};

/// A set of the integers below a bound, in one bit each.
///
/// A kernel that captures it sees a [`BitsetView`], and one that changes it captures [`atomic()`](Self::atomic).
#[derive(Debug)]
pub struct Bitset {
    words: Array<u32, 1>,
    bound: usize,
}

/// A borrow of a [`Bitset`], through which kernels read it.
#[portable]
#[derive(Clone, Copy, Debug)]
pub struct BitsetView<'a> {
    words: View<'a, u32, 1>,
    bound: usize,
}

/// A borrow of a [`Bitset`], through which any iteration may change any bit.
#[portable]
#[derive(Clone, Copy, Debug)]
pub struct AtomicBitset<'a> {
    words: AtomicView<'a, u32, 1>,
    bound: usize,
}

impl Bitset {
    /// An empty set that can hold the integers below `bound`. `label` names it in errors.
    ///
    /// # Errors
    /// The device has too little memory.
    pub fn new(device: &Device, label: &str, bound: usize) -> Result<Self> {
        Ok(Self { words: Array::zeros(device, label, [bound.div_ceil(32)])?, bound })
    }

    /// What every member is below.
    pub fn bound(&self) -> usize {
        self.bound
    }

    /// Counts the members, and waits for the answer.
    ///
    /// # Errors
    /// A kernel in its queue has failed.
    #[inline]
    pub fn count(&self) -> Result<usize> {
        let (device, words) = (self.words.device(), &self.words);
        parallel_reduce!(device, "parloom::count", 0..words.len(), Sum, |at| words[at].count_ones() as usize)
    }

    /// Removes every member.
    ///
    /// # Errors
    /// The device fails.
    pub fn clear(&mut self) -> Result<()> {
        self.words.set_zero()
    }

    /// Reads the members, in rising order.
    ///
    /// # Errors
    /// As for [`View::to_vec`].
    pub fn to_vec(&self) -> Result<Vec<usize>> {
        let words = self.words.to_vec()?;
        Ok((0..self.bound).filter(|index| words[index / 32] >> (index % 32) & 1 != 0).collect())
    }

    /// What a `#[portable]` function takes.
    pub fn view(&self) -> BitsetView<'_> {
        BitsetView { words: self.words.view(), bound: self.bound }
    }

    /// What a kernel inserts and removes through.
    pub fn atomic(&mut self) -> AtomicBitset<'_> {
        AtomicBitset { words: self.words.atomic(), bound: self.bound }
    }

    #[doc(hidden)]
    #[inline]
    pub fn __capture(&self) -> impl Capture<Open = BitsetView<'_>> {
        self.view().__part()
    }
}

/// The number of an integer's word, and its bit there.
#[portable]
#[inline]
#[track_caller]
fn locate(index: usize, bound: usize) -> (usize, u32) {
    assert!(index < bound, "index {index} is outside a bitset whose bound is {bound}");
    (index / 32, 1 << (index % 32))
}

#[portable]
impl BitsetView<'_> {
    /// The same borrow, so that a kernel can write `bits.view()` as the host does.
    pub fn view(self) -> Self {
        self
    }

    /// What every member is below.
    pub fn bound(self) -> usize {
        self.bound
    }

    /// Whether `index` is a member. The kernel fails if it is not below the bound.
    #[track_caller]
    pub fn contains(self, index: usize) -> bool {
        let (word, bit) = locate(index, self.bound);
        self.words[word] & bit != 0
    }
}

#[portable]
impl AtomicBitset<'_> {
    /// As [`BitsetView::contains`].
    #[track_caller]
    pub fn contains(self, index: usize) -> bool {
        let (word, bit) = locate(index, self.bound);
        self.words[word].load() & bit != 0
    }

    /// Makes `index` a member, and tells whether it was not one.
    #[track_caller]
    pub fn insert(self, index: usize) -> bool {
        let (word, bit) = locate(index, self.bound);
        self.words[word].fetch_or(bit) & bit == 0
    }

    /// Takes `index` out, and tells whether it was a member.
    #[track_caller]
    pub fn remove(self, index: usize) -> bool {
        let (word, bit) = locate(index, self.bound);
        self.words[word].fetch_and(!bit) & bit != 0
    }
}
