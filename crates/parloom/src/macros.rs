//! The three ways to launch a kernel.

/// Runs a closure once for each index of a [`Space`](crate::Space), in parallel.
///
/// `parallel_for!(device, label, space, |index| body)` gives a [`Result<()>`](crate::Result). The label names the
/// kernel in errors. On a GPU the launch is queued, and the macro returns at once.
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let mut table = Array::<usize, 2>::zeros(&dev, "table", [3, 4])?;
/// parallel_for!(dev, "times", [0..3_usize, 0..4], |[i, j]| table[[i, j]] = i * j)?;
/// assert_eq!(table.get([2, 3])?, 6);
/// # Ok(())
/// # }
/// ```
///
/// # Errors
/// Before anything is written: two iterations may touch an element that one of them writes, or an array is on another
/// device. While it runs: a bad index or a division by zero, which a GPU reports at the next call that waits for it.
#[macro_export]
macro_rules! parallel_for {
    ($($arguments:tt)*) => { $crate::__private::kernel!($crate parallel_for $($arguments)*) };
}

/// Combines one value for each index of a [`Space`](crate::Space).
///
/// `parallel_reduce!(device, label, space, reducer, |index| value)` waits, and gives the
/// [`Reducer`](crate::Reducer)'s output in a [`Result`](crate::Result). The same launch on the same device gives the same bits every time.
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let (sum, most) = parallel_reduce!(dev, "both", 1..=4_i64, (Sum, Max), |i| (i, i * i))?;
/// assert_eq!((sum, most), (10, 16));
/// # Ok(())
/// # }
/// ```
///
/// With one more closure, `|total| body`, the result stays on the device and nothing waits. That closure runs once, after
/// every iteration and also if there are none, and may read and write any element.
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let x = Array::from_slice(&dev, "x", [2], &[3.0, 4.0_f64])?;
/// let mut norm = Array::<f64, 0>::zeros(&dev, "norm", [])?;
/// parallel_reduce!(dev, "norm", 0..2, Sum, |i| x[i] * x[i], |total| norm[[]] = total.sqrt())?;
/// assert_eq!(norm.get([])?, 5.0);
/// # Ok(())
/// # }
/// ```
///
/// # Errors
/// As for [`parallel_for!`].
#[macro_export]
macro_rules! parallel_reduce {
    ($($arguments:tt)*) => { $crate::__private::kernel!($crate parallel_reduce $($arguments)*) };
}

/// Gives each index the combination of the values of all earlier ones, and waits for the total.
///
/// `parallel_scan!(device, label, space, reducer, |index| value, |index, before, value| body)` runs each closure once
/// for each index. The second receives the exclusive prefix and the index's own value. Both may use the same array.
/// A third, `|total| body`, takes the total on the device in place of the wait, as in [`parallel_reduce!`].
///
/// ```
/// # use parloom::prelude::*;
/// # fn main() -> parloom::Result<()> {
/// # let dev = Device::from_env()?;
/// let mut counts = Array::from_slice(&dev, "counts", [3], &[4_u32, 1, 2])?;
/// let total = parallel_scan!(dev, "offsets", 0..3_usize, Sum, |i| counts[i], |i, before, _| counts[i] = before)?;
/// assert_eq!((counts.to_vec()?, total), (vec![0, 4, 5], 7));
/// # Ok(())
/// # }
/// ```
///
/// # Errors
/// As for [`parallel_for!`].
#[macro_export]
macro_rules! parallel_scan {
    ($($arguments:tt)*) => { $crate::__private::kernel!($crate parallel_scan $($arguments)*) };
}
