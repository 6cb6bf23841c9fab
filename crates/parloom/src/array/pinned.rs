//! Host memory for copies that do not wait.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};

use super::slice::Pick;
use super::{Array, Layout, View, ViewMut};
use crate::backend::{ALIGN, Access, PinnedMemory};
use crate::device::Device;
use crate::error::{Error, ErrorKind, Result};
use crate::value::{Portable, Zeroable};

/// Elements in host memory that a GPU copies to and from at full speed, while the host and other queues go on.
///
/// A copy is only queued. Whatever next needs the elements waits for it, so none can be seen half done. On the CPU this
/// is ordinary memory, and a copy has finished when it returns.
///
/// ```
/// # use parloom::{Pinned, prelude::*};
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let copies = dev.new_queue()?;
/// let mut staging = Pinned::from_slice(&dev, "staging", &[1, 2, 3])?;
/// let mut a = Array::<i32, 1>::zeros(&dev, "a", [3])?;
/// staging.copy_to(&copies, .., a.view_mut())?;
/// parallel_for!(dev, "double", 0..3, |i| a[i] *= 2)?;
/// staging.copy_from(&copies, .., a.view())?;
/// assert_eq!(staging.as_slice()?, [2, 4, 6]);
/// # Ok(())
/// # }
/// ```
pub struct Pinned<T> {
    memory: PinnedMemory,
    label: Box<str>,
    len: usize,
    elements: PhantomData<T>,
}

impl<T: Portable> Pinned<T> {
    /// `len` elements whose bytes are all zero, for copies to and from `device`. `label` names them in errors.
    ///
    /// Pinning takes far longer than allocating, so keep the result and use it again.
    ///
    /// # Errors
    /// The host has too little memory, or cannot pin that much.
    pub fn zeros(device: &Device, label: &str, len: usize) -> Result<Self>
    where
        T: Zeroable,
    {
        let pinned = Self::uninitialised(device, label, len)?;
        // SAFETY: the memory is new, and has room for that many.
        unsafe { pinned.first().write_bytes(0, len) };
        Ok(pinned)
    }

    /// A copy of `values`. Otherwise it is as [`zeros`](Self::zeros).
    pub fn from_slice(device: &Device, label: &str, values: &[T]) -> Result<Self> {
        let pinned = Self::uninitialised(device, label, values.len())?;
        // SAFETY: the memory is new, and has room for that many.
        unsafe { pinned.first().copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        Ok(pinned)
    }

    fn uninitialised(device: &Device, label: &str, len: usize) -> Result<Self> {
        const { assert!(size_of::<T>() > 0, "pinned elements must hold something") };
        const { assert!(align_of::<T>() <= ALIGN, "pinned elements can be aligned to at most 128 bytes") };
        let bytes = Layout::row_major([len]).geometry(device, label, size_of::<T>())?.len() * size_of::<T>();
        Ok(Self {
            memory: PinnedMemory::new(&device.queue, label, bytes)?,
            label: label.into(),
            len,
            elements: PhantomData,
        })
    }

    fn first(&self) -> *mut T {
        self.memory.first().cast()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The elements, after waiting for the copies to them.
    ///
    /// # Errors
    /// A kernel failed before such a copy, in that copy's queue.
    pub fn as_slice(&self) -> Result<&[T]> {
        self.memory.wait(Access::Read)?;
        // SAFETY: the elements are valid, and another copy to them takes an exclusive borrow.
        Ok(unsafe { std::slice::from_raw_parts(self.first(), self.len) })
    }

    /// As [`as_slice`](Self::as_slice), after waiting for the copies from them too.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.memory.wait(Access::Write)?;
        // SAFETY: the elements are valid, and no copy is using them or can start to.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.first(), self.len) })
    }

    /// Queues a copy of the elements in `range` to `target`, in its row-major order.
    ///
    /// `queue` is any queue of the target's device. The copy follows the earlier uses of the target's array, and later ones
    /// follow it. Unless the target is row-major with no gaps, it passes through a temporary array and a kernel.
    ///
    /// # Errors
    /// The range is out of bounds or has another length than the target, or the queue is of another device.
    /// Nothing is written then.
    pub fn copy_to<const N: usize>(
        &self,
        queue: &Device,
        range: impl RangeBounds<usize>,
        target: ViewMut<'_, T, N>,
    ) -> Result<()> {
        let view = target.view;
        let from = self.paired_with(queue, range, &view)?;
        if !view.layout.is_contiguous() {
            let mut packed = Array::uninitialised(queue, view.label(), view.shape().into())?;
            self.upload(queue, from, packed.view_mut())?;
            return target.write_through(queue, packed.view());
        }
        self.upload(queue, from, target)
    }

    /// `target` is usable and contiguous, and there are as many elements from `from` on.
    fn upload<const N: usize>(&self, queue: &Device, from: *mut T, target: ViewMut<'_, T, N>) -> Result<()> {
        let (view, bytes) = (target.view, target.len() * size_of::<T>());
        // SAFETY: the target is borrowed exclusively, and the host writes these elements only after waiting.
        unsafe { self.memory.upload(&queue.queue, view.allocation(), view.first.cast(), from.cast(), bytes) }
    }

    /// Queues a copy of `source` to the elements in `range`. Otherwise it is as [`copy_to`](Self::copy_to).
    pub fn copy_from<const N: usize>(
        &mut self,
        queue: &Device,
        range: impl RangeBounds<usize>,
        source: View<'_, T, N>,
    ) -> Result<()> {
        let to = self.paired_with(queue, range, &source)?;
        let packed = (!source.layout.is_contiguous()).then(|| source.packed_through(queue)).transpose()?;
        let (source, bytes) = (packed.as_ref().map_or(source, Array::view), source.len() * size_of::<T>());
        // SAFETY: the source is contiguous and as long as the range, and the host has no reference into that.
        unsafe { self.memory.download(&queue.queue, to.cast(), source.allocation(), source.first.cast(), bytes) }
    }

    /// Checks a copy between a range and a view, and gives the range's first element.
    fn paired_with<const N: usize>(
        &self,
        queue: &Device,
        range: impl RangeBounds<usize>,
        view: &View<'_, T, N>,
    ) -> Result<*mut T> {
        let (label, len, home) = (&self.label, self.len, view.usable()?.queue());
        let (Range { start, end }, array) =
            (Pick::range(&range, |index| *index as i128).ends(&(0..len as i128)), view.label());
        if start > end || end > len as i128 {
            let message = format!("pinned `{label}`: the range {start}..{end} is out of bounds; stay within 0..{len}");
            return Err(Error::new(ErrorKind::OutOfBounds, message));
        }
        view.layout.expect_len(array, (end - start) as usize)?;
        if !queue.queue.is_same_device(home) {
            let (there, here) = (home.name(), queue.name());
            let message = format!("array `{array}` is on `{there}`, not `{here}`; copy through a queue of `{there}`");
            return Err(Error::new(ErrorKind::WrongDevice, message));
        }
        Ok(self.first().wrapping_add(start as usize))
    }
}

impl<T> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = self.memory.queue().name();
        f.debug_struct("Pinned").field("label", &self.label).field("len", &self.len).field("device", &device).finish()
    }
}
