//! Shapes and strides.

use std::cmp::Reverse;

use crate::error::{Error, ErrorKind, Result};

/// Maps different indices to different offsets, all within one allocation. A [`Layout`](super::Layout) makes it so, and
/// whatever derives one from another only drops elements or renumbers them.
#[derive(Clone, Copy, Debug)]
pub struct Geometry<const N: usize> {
    pub shape: [usize; N],
    /// In elements.
    pub strides: [usize; N],
}

pub fn is_permutation<const N: usize>(axes: [usize; N]) -> bool {
    (0..N).all(|axis| axes.contains(&axis))
}

impl<const N: usize> Geometry<N> {
    /// Row-major, for a shape whose size is known to fit.
    #[inline(always)]
    pub fn packed(shape: [usize; N]) -> Self {
        const { assert!(N <= 8, "an array's rank is at most 8") };
        let mut strides = [1_usize; N];
        for axis in (1..N).rev() {
            strides[axis - 1] = strides[axis].wrapping_mul(shape[axis]);
        }
        Self { shape, strides }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The elements from the first to the last, with any between them that belong to no view or to another.
    pub fn span(&self) -> usize {
        let reach = self.shape.iter().zip(&self.strides).map(|(extent, stride)| Some(extent.checked_sub(1)? * stride));
        reach.sum::<Option<usize>>().map_or(0, |reach| reach + 1)
    }

    pub fn has_gaps(&self) -> bool {
        self.span() != self.len()
    }

    /// Whether the elements lie in row-major order with nothing between them.
    pub fn is_contiguous(&self) -> bool {
        let packed = Self::packed(self.shape);
        self.len() == 0 || (0..N).all(|axis| self.shape[axis] == 1 || self.strides[axis] == packed.strides[axis])
    }

    /// The axes, from the slowest to the fastest.
    pub fn order(&self) -> [usize; N] {
        let mut axes = std::array::from_fn(|axis| axis);
        // Two axes share a stride only where one has a single index, and that one is the faster.
        axes.sort_unstable_by_key(|axis: &usize| (Reverse((self.strides[*axis], self.shape[*axis])), *axis));
        axes
    }

    /// `axes` is a permutation.
    pub fn permuted(&self, axes: [usize; N]) -> Self {
        Self { shape: axes.map(|axis| self.shape[axis]), strides: axes.map(|axis| self.strides[axis]) }
    }

    /// The same elements in the same row-major order, where strides can say so. `shape` has as many, and at least one.
    pub fn reshaped<const M: usize>(&self, shape: [usize; M]) -> Option<Geometry<M>> {
        let mut old = self.shape.into_iter().zip(self.strides).rev().filter(|(extent, _)| *extent > 1);
        // What the new axes have not yet taken of a run of equally spaced elements.
        let (mut left, mut stride, mut strides) = (1_usize, 1_usize, [0; M]);
        for axis in (0..M).rev() {
            while !left.is_multiple_of(shape[axis]) {
                let (extent, next) = old.next()?;
                if left == 1 {
                    stride = next;
                }
                (next == stride * left).then_some(())?;
                left *= extent;
            }
            strides[axis] = stride;
            (left, stride) = (left / shape[axis], stride * shape[axis]);
        }
        Some(Geometry { shape, strides })
    }

    #[inline]
    pub fn offset(&self, index: [usize; N]) -> Option<usize> {
        let is_inside = (0..N).all(|axis| index[axis] < self.shape[axis]);
        is_inside.then(|| (0..N).map(|axis| index[axis] * self.strides[axis]).sum())
    }

    #[inline]
    pub fn offset_of(&self, label: &str, index: [usize; N]) -> Result<usize> {
        self.offset(index).ok_or_else(|| {
            let message =
                format!("array `{label}`: index {index:?} is outside its shape {:?}; indices start at 0", self.shape);
            Error::new(ErrorKind::OutOfBounds, message)
        })
    }

    pub fn expect_len(&self, label: &str, len: usize) -> Result<()> {
        if len != self.len() {
            let (shape, wanted) = (self.shape, self.len());
            let message = format!(
                "array `{label}`: the shape {shape:?} has {wanted} elements, but {len} values were given; give one for each"
            );
            return Err(Error::new(ErrorKind::ShapeMismatch, message));
        }
        Ok(())
    }
}
