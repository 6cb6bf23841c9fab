//! Offsets that cut an array into rows.

use std::ops::Range;

use parloom_compiler::syntax::{Builtin, Irregular};

use super::validated::{Validated, ValidatedView, invalid, validated_array};
use crate::array::{Array, Coordinate, View};
use crate::backend::Context;
use crate::error::Result;
use crate::kernel::{Called, Describe, builtin};
use crate::value::Integer;
use crate::{Min, Sum, parallel_reduce, parallel_scan};

/// Integers that never fall, such as the row offsets of a CSR matrix. Row `i` is `offsets[i]..offsets[i + 1]`.
///
/// Rows cannot overlap, so the iteration that takes a row may write that row's entries in any array. There is one offset
/// more than there are rows, none is negative, and none can change once validated. In a kernel:
///
/// | expression | value |
/// |---|---|
/// | `offsets.row(i)` | The range of row `i`, for a loop or a team's `for_each` |
/// | `offsets[i]` | One offset |
/// | `offsets.rows()` | How many rows there are |
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let offsets = Offsets::from_slice(&dev, "offsets", &[0_u32, 2, 2, 5])?;
/// let mut owner = Array::<usize, 1>::zeros(&dev, "owner", [offsets.end()])?;
/// parallel_for!(dev, "label", 0..offsets.rows(), |i| {
///     for k in offsets.row(i) {
///         owner[k] = i;
///     }
/// })?;
/// assert_eq!(owner.to_vec()?, [0, 0, 2, 2, 2]);
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Offsets<I>(Validated<I>);

/// A borrow of [`Offsets`], which a `#[portable]` function can take.
#[derive(Clone, Copy, Debug)]
pub struct OffsetsView<'a, I>(ValidatedView<'a, I>);

validated_array!(Offsets, OffsetsView, Offsets);

/// The first position whose value is below the one before it.
fn first_fall<I: Integer>(array: &Array<I, 1>) -> Result<Option<usize>> {
    let len = array.len();
    let fall = parallel_reduce!(array.device(), "parloom::offsets", 1..len, Min, |at| {
        if array[at] < array[at - 1] { at } else { len }
    })?;
    Ok((fall < len).then_some(fall))
}

impl<I: Integer> Offsets<I> {
    /// The offsets from zero of rows that have these lengths, on their device and with their label. It waits.
    ///
    /// # Errors
    /// [`InvalidIndices`](crate::ErrorKind::InvalidIndices): a count is negative, or their total does not fit `I`.
    pub fn from_counts(counts: View<'_, I, 1>) -> Result<Self> {
        let (device, rows) = (counts.device(), counts.len());
        let mut array = Array::unfilled(&device, counts.label(), [rows + 1])?;
        let most = parallel_scan!(
            device,
            "parloom::from_counts",
            0..rows + 1,
            Sum,
            |row| if row < rows { counts[row] } else { I::ZERO },
            |row, before, _| array[row] = before
        )?;
        // A sum that wraps comes out below the one before it.
        if let Some(row) = first_fall(&array)?.map(|fall| fall - 1) {
            let count = counts.get([row])?;
            let reason = if count < I::ZERO {
                "give counts that are not negative".to_owned()
            } else {
                format!("that takes the total beyond {}, so count in a wider type", I::MAX)
            };
            return Err(invalid(counts.label(), format!("the count at position {row} is {count}; {reason}")));
        }
        Ok(Self(Validated { least: I::ZERO, most, array }))
    }

    fn validate(array: Array<I, 1>) -> Result<Self> {
        let (label, len) = (array.label(), array.len());
        if len == 0 {
            return Err(invalid(label, "there are no offsets; give one more than there are rows, such as `[0]`"));
        }
        let fall = first_fall(&array)?;
        let least = array.get([0])?;
        if least < I::ZERO {
            return Err(invalid(
                label,
                format!("the offset at position 0 is {least}; start the offsets at 0 or above"),
            ));
        }
        if let Some(fall) = fall {
            let (before, value) = (array.get([fall - 1])?, array.get([fall])?);
            let reason = format!(
                "the offsets fall from {before} at position {} to {value} at position {fall}; \
                 give the running total of the rows' lengths, in a type that holds it",
                fall - 1
            );
            return Err(invalid(label, reason));
        }
        Ok(Self(Validated { least, most: array.get([len - 1])?, array }))
    }

    /// How many rows there are: one fewer than offsets. Kernels can call this too.
    pub fn rows(&self) -> usize {
        self.view().rows()
    }

    /// The last offset: the length that an array of the rows' entries needs.
    pub fn end(&self) -> usize {
        self.view().end()
    }
}

impl<I: Integer> OffsetsView<'_, I> {
    /// As [`Offsets::rows`].
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.0.values.len() - 1
    }

    /// As [`Offsets::end`].
    pub fn end(&self) -> usize {
        self.0.most.to_word() as usize
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn __portable_rows(&self, _: Context) -> Called<usize, impl Describe + use<I>> {
        builtin(self.rows(), || Builtin::Irregular(Irregular::Rows))
    }

    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn __portable_row<C: Coordinate>(
        &self,
        context: Context,
        row: C,
    ) -> Called<Range<I>, impl Describe + use<I, C>> {
        let [start, end] = self.0.values.neighbours(context, row);
        builtin(start..end, || Builtin::Irregular(Irregular::Row))
    }
}
