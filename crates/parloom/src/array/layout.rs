//! Shapes and strides. Every check for overflow is here.

use crate::error::{Error, ErrorKind, Result};

/// Maps different indices to different offsets, all within one allocation. It starts as row-major, and slicing only
/// narrows it.
#[derive(Clone, Copy, Debug)]
pub struct Layout<const N: usize> {
    pub shape: [usize; N],
    /// In elements.
    pub strides: [usize; N],
}

impl<const N: usize> Layout<N> {
    pub fn row_major<T>(label: &str, shape: [usize; N]) -> Result<Self> {
        // Zero extents are left out, so that no stride or partial product of an empty array overflows either.
        let bytes = shape.iter().try_fold(size_of::<T>(), |bytes, extent| bytes.checked_mul((*extent).max(1)));
        if bytes.is_none_or(|bytes| bytes > isize::MAX as usize) {
            let message = format!("array `{label}`: the shape {shape:?} takes more than 2^63 bytes; check its extents");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        Ok(Self::packed(shape))
    }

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

    /// The elements from the first to the last, with any between them that the layout skips.
    pub fn span(&self) -> usize {
        let reach = self.shape.iter().zip(&self.strides).map(|(extent, stride)| Some(extent.checked_sub(1)? * stride));
        reach.sum::<Option<usize>>().map_or(0, |reach| reach + 1)
    }

    /// Whether the elements lie in row-major order with nothing between them.
    pub fn is_contiguous(&self) -> bool {
        let packed = Self::packed(self.shape);
        self.len() == 0 || (0..N).all(|axis| self.shape[axis] == 1 || self.strides[axis] == packed.strides[axis])
    }

    pub fn offset_of(&self, label: &str, index: [usize; N]) -> Result<usize> {
        if (0..N).any(|axis| index[axis] >= self.shape[axis]) {
            let message =
                format!("array `{label}`: index {index:?} is outside its shape {:?}; indices start at 0", self.shape);
            return Err(Error::new(ErrorKind::OutOfBounds, message));
        }
        Ok((0..N).map(|axis| index[axis] * self.strides[axis]).sum())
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
