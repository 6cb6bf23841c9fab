//! Arrays in a device's memory, and views of them.

mod atomic;
#[doc(hidden)]
mod element;
mod layout;
mod slice;
mod transfer;
mod unsafe_view;
mod view;

use std::fmt;
use std::marker::PhantomData;

pub use atomic::{AtomicElement, AtomicView};
pub use element::{AnyCoordinate, Coordinate, Coordinates, HostSlice, Written, coordinate};
use layout::Layout;
pub use slice::Slice;
pub use unsafe_view::UnsafeView;
pub use view::{View, ViewMut};

use crate::backend::{ALIGN, Allocation};
use crate::device::Device;
use crate::error::Result;
use crate::value::{Portable, Zeroable};

pub(crate) mod api {
    pub use super::atomic::api::*;
    pub use super::{Array, Slice, UnsafeView, View, ViewMut};
}

/// An array of rank `N`, from 0 to 8, in a device's memory. It is row-major on every device.
///
/// Kernels index it as `a[i]` or `a[[i, j]]`, with integers of any type. The host cannot, because the memory may be a
/// GPU's: it uses [`get`](Self::get) and [`to_vec`](Self::to_vec).
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let mut grid = Array::<i32, 2>::zeros(&dev, "grid", [2, 3])?;
/// grid.slice_mut((.., 1)).fill(7)?;
/// assert_eq!(grid.to_vec()?, [0, 7, 0, 0, 7, 0]);
/// # Ok(())
/// # }
/// ```
pub struct Array<T, const N: usize> {
    allocation: Allocation,
    layout: Layout<N>,
    elements: PhantomData<T>,
}

impl<T: Portable, const N: usize> Array<T, N> {
    /// An array whose bytes are all zero. `label` names it in errors.
    ///
    /// # Errors
    /// The shape takes more than `isize::MAX` bytes, or the device has too little memory.
    pub fn zeros(device: &Device, label: &str, shape: [usize; N]) -> Result<Self>
    where
        T: Zeroable,
    {
        let array = Self::uninitialised(device, label, shape)?;
        // SAFETY: nothing else refers to the allocation yet.
        unsafe { array.allocation.zero() }?;
        Ok(array)
    }

    /// An array that holds `values`, which are in row-major order.
    ///
    /// # Errors
    /// As for [`zeros`](Self::zeros), or the number of values does not fit the shape.
    pub fn from_slice(device: &Device, label: &str, shape: [usize; N], values: &[T]) -> Result<Self> {
        Layout::row_major::<T>(label, shape)?.expect_len(label, values.len())?;
        let mut array = Self::uninitialised(device, label, shape)?;
        array.copy_from_slice(values)?;
        Ok(array)
    }

    /// The caller writes every element before any is read.
    fn uninitialised(device: &Device, label: &str, shape: [usize; N]) -> Result<Self> {
        const { assert!(size_of::<T>() > 0, "an array's elements must hold something") };
        const { assert!(T::TYPE.is_storable(), "an array cannot hold an `Option` or an enum with fields; use a struct") };
        const { assert!(align_of::<T>() <= ALIGN, "an array's elements can be aligned to at most 128 bytes") };
        let layout = Layout::row_major::<T>(label, shape)?;
        let allocation = Allocation::new(&device.queue, label, layout.len() * size_of::<T>())?;
        Ok(Self { allocation, layout, elements: PhantomData })
    }

    /// The name given when the array was made.
    pub fn label(&self) -> &str {
        self.allocation.label()
    }

    /// The device and queue on which the array was made. Its copies and fills go through that queue.
    pub fn device(&self) -> Device {
        self.view().device()
    }
}

impl<T, const N: usize> fmt::Debug for Array<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (label, device) = (self.allocation.label(), self.allocation.queue().name());
        f.debug_struct("Array")
            .field("label", &label)
            .field("shape", &self.layout.shape)
            .field("device", &device)
            .finish()
    }
}
