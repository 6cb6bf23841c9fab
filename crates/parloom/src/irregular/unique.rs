//! Indices of which no two are equal.

use parloom_compiler::syntax::Builtin;

use super::validated::{Validated, ValidatedView, invalid, validated_array};
use crate::array::{Array, View};
use crate::backend::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::kernel::{Called, Describe, builtin};
use crate::value::Integer;
use crate::{Max, Min, Sum, parallel_reduce};

/// A device validates a list by marking each index in a table, where that takes at most this many words an index.
/// A sparser list is sorted on the host.
const MARKS_PER_INDEX: u64 = 8;

/// Indices of which no two are equal, such as a permutation or a list of halo cells.
///
/// Different iterations load different indices from it, so a kernel may write `a[to[i]]`. None is negative, and none can
/// change once validated. They need not cover the array that they index. A kernel has `to[i]` and `to.len()`.
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let to = UniqueIndices::from_slice(&dev, "to", &[3_u32, 0, 1])?;
/// let mut a = Array::<usize, 1>::zeros(&dev, "a", [4])?;
/// parallel_for!(dev, "scatter", 0..to.len(), |i| a[to[i]] = 10 + i)?;
/// assert_eq!(a.to_vec()?, [11, 12, 0, 10]);
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct UniqueIndices<I>(Validated<I>);

/// A borrow of [`UniqueIndices`], which a `#[portable]` function can take.
#[derive(Clone, Copy, Debug)]
pub struct UniqueIndicesView<'a, I>(ValidatedView<'a, I>);

validated_array!(UniqueIndices, UniqueIndicesView, Unique);

impl<I: Integer> UniqueIndices<I> {
    fn validate(array: Array<I, 1>) -> Result<Self> {
        let (device, len) = (array.device(), array.len());
        let (least, most) = parallel_reduce!(device, "parloom::extremes", 0..len, (Min, Max), |at| {
            let index = array[at];
            (index, index)
        })?;
        let (least, most) = if len == 0 { (I::ZERO, I::ZERO) } else { (least, most) };
        let dense = least >= I::ZERO && most.to_word() / MARKS_PER_INDEX < len as u64;
        if !(dense && marks_each_once(&array, most.to_word() as usize + 1)?) {
            search_on_host(&array)?;
        }
        Ok(Self(Validated { array, least, most }))
    }

    /// # Safety
    /// The launches so far leave `array` with each number below its length once.
    pub(crate) unsafe fn of_permutation(array: Array<I, 1>) -> Result<Self> {
        array.device().queue.submit_held()?;
        Ok(Self(Validated { least: I::ZERO, most: I::from_word(array.len().saturating_sub(1) as u64), array }))
    }

    /// How many indices there are. Kernels can call this too.
    pub fn len(&self) -> usize {
        self.0.array.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

fn marks_each_once<I: Integer>(indices: &Array<I, 1>, extent: usize) -> Result<bool> {
    let device = indices.device();
    let mut marks = Array::<u32, 1>::zeros(&device, indices.label(), [extent])?;
    let marks = marks.atomic();
    let repeats =
        parallel_reduce!(device, "parloom::unique", 0..indices.len(), Sum, |at| { marks[indices[at]].swap(1) as u64 })?;
    Ok(repeats == 0)
}

/// Fails at the first position that is negative or repeats an earlier one, whatever the device.
fn search_on_host<I: Integer>(indices: &Array<I, 1>) -> Result<()> {
    let (label, values) = (indices.label(), indices.to_vec()?);
    let mut sorted = Vec::new();
    sorted.try_reserve_exact(values.len()).map_err(|_| {
        let message = format!("array `{label}`: the host has no room to sort its indices; validate them in parts");
        Error::new(ErrorKind::OutOfMemory, message)
    })?;
    sorted.extend(values.iter().map(|index| index.to_word()).zip(0..values.len()));
    sorted.sort_unstable();
    let repeat = sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| (pair[1].1, pair[0].1)).min();
    let negative = values[..repeat.map_or(values.len(), |(at, _)| at)].iter().position(|index| *index < I::ZERO);
    let reason = match (negative, repeat) {
        (Some(at), _) => format!("the index at position {at} is {}; leave out the negative ones", values[at]),
        (None, Some((at, earlier))) => format!(
            "positions {earlier} and {at} both hold the index {}; remove the repeats, \
             or keep them in an `Array` and write through an `atomic()` view",
            values[at]
        ),
        (None, None) => return Ok(()),
    };
    Err(invalid(label, reason))
}

impl<I: Integer> UniqueIndicesView<'_, I> {
    /// As [`UniqueIndices::len`].
    pub fn len(&self) -> usize {
        self.0.values.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn __portable_len(&self, context: Context) -> Called<usize, impl Describe + use<I>> {
        self.0.values.__portable_len(context)
    }
}
