//! Copies and fills. Contiguous elements move as bytes, and others through a kernel.

use std::mem::MaybeUninit;

use super::{Array, Layout, View, ViewMut};
use crate::error::{Error, ErrorKind, Result};
use crate::parallel_for;
use crate::value::Portable;

impl<T: Portable, const N: usize> View<'_, T, N> {
    /// Reads one element, after waiting for the kernels that may write it.
    ///
    /// # Errors
    /// The index is outside the shape, or a kernel in the array's queue has failed.
    pub fn get(&self, index: [usize; N]) -> Result<T> {
        let element = self.first.wrapping_add(self.layout.offset_of(self.usable()?.label(), index)?);
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: the element is borrowed, and the download fills `value` with it.
        unsafe {
            self.allocation().download(value.as_mut_ptr().cast(), element.cast(), size_of::<T>())?;
            Ok(value.assume_init())
        }
    }

    /// Reads all the elements in row-major order, after waiting for the kernels that may write them.
    ///
    /// # Errors
    /// Memory is short, or a kernel in the array's queue has failed.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let (allocation, len) = (self.usable()?, self.len());
        if !self.layout.is_contiguous() {
            return self.to_array()?.to_vec();
        }
        let mut values = Vec::<T>::new();
        values.try_reserve_exact(len).map_err(|_| {
            let message =
                format!("array `{}`: the host has no room for {len} elements; read it in slices", allocation.label());
            Error::new(ErrorKind::OutOfMemory, message)
        })?;
        // SAFETY: the elements are borrowed and contiguous, and the download fills the reserved room with them.
        unsafe {
            allocation.download(values.as_mut_ptr().cast(), self.first.cast(), len * size_of::<T>())?;
            values.set_len(len);
        }
        Ok(values)
    }

    /// A contiguous copy on the same device, with the same label.
    pub(crate) fn to_array(self) -> Result<Array<T, N>> {
        let mut copy = Array::uninitialised(&self.device(), self.usable()?.label(), self.shape())?;
        copy.copy_from(self)?;
        Ok(copy)
    }
}

impl<T: Portable, const N: usize> ViewMut<'_, T, N> {
    pub(super) fn write_element(self, index: [usize; N], value: T) -> Result<()> {
        let View { first, layout, .. } = self.view;
        let element = first.wrapping_add(layout.offset_of(self.view.usable()?.label(), index)?);
        // SAFETY: the element is borrowed exclusively.
        unsafe { self.view.allocation().upload(element.cast(), (&raw const value).cast(), size_of::<T>()) }
    }

    pub(super) fn write_value(self, value: T) -> Result<()> {
        self.view.usable()?;
        let (device, mut elements) = (self.view.device(), self);
        if let Some(mut flat) = elements.flattened().filter(|_| N != 1) {
            return flat.fill(value);
        }
        parallel_for!(device, "parloom::fill", elements.shape().map(|extent| 0..extent), |index| elements[index] =
            value)
    }

    pub(super) fn write_slice(mut self, values: &[T]) -> Result<()> {
        let allocation = self.view.usable()?;
        self.view.layout.expect_len(allocation.label(), values.len())?;
        if !self.view.layout.is_contiguous() {
            return self
                .copy_from(Array::from_slice(&self.view.device(), allocation.label(), self.shape(), values)?.view());
        }
        // SAFETY: the elements are borrowed exclusively and contiguous, and there are as many values.
        unsafe { allocation.upload(self.view.first.cast(), values.as_ptr().cast(), size_of_val(values)) }
    }

    pub(super) fn write_view(self, source: View<'_, T, N>) -> Result<()> {
        let (to, from) = (self.view.usable()?, source.usable()?);
        if self.shape() != source.shape() {
            let (to, from, wanted, given) = (to.label(), from.label(), self.shape(), source.shape());
            let message = format!(
                "cannot copy shape {given:?} of `{from}` to shape {wanted:?} of `{to}`; slice them to one shape"
            );
            return Err(Error::new(ErrorKind::ShapeMismatch, message));
        }
        if !to.queue().is_same_device(from.queue()) {
            return self.write_slice(&source.to_vec()?);
        }
        if self.view.layout.is_contiguous() && source.layout.is_contiguous() {
            // SAFETY: both are contiguous, of one length and on one device, and an exclusive borrow overlaps nothing.
            return unsafe {
                to.copy(self.view.first.cast(), from, source.first.cast(), source.len() * size_of::<T>())
            };
        }
        let (device, mut target) = (self.view.device(), self);
        parallel_for!(device, "parloom::copy", source.shape().map(|extent| 0..extent), |index| target[index] =
            source[index])
    }

    /// The same elements along one axis, where they are contiguous.
    fn flattened(&mut self) -> Option<ViewMut<'_, T, 1>> {
        let View { first, layout, allocation, bad_slice } = self.view;
        layout
            .is_contiguous()
            .then(|| ViewMut::exclusive(View { first, layout: Layout::packed([layout.len()]), allocation, bad_slice }))
    }
}
