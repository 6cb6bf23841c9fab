//! Copies and fills between layouts, between devices and within one array.

use std::fmt::Debug;

use parloom::prelude::*;
use parloom::{ErrorKind, Layout, Result, Zeroable};

use super::{cost, counting, layouts};
use crate::{assert_error, assert_same, vector};

#[test]
fn equal_spans_with_other_strides_are_not_copied_as_bytes() -> Result<()> {
    let dev = Device::from_env()?;
    let from = Array::from_slice(&dev, "from", [2, 3], &[1, 2, 3, 4, 5, 6])?;
    let mut to = Array::<i32, 2>::zeros(&dev, "to", Layout::strided([2, 3], [1, 2]))?;
    to.copy_from(from.view())?;
    assert_eq!(to.host()?.memory(), Some(&[1, 4, 2, 5, 3, 6][..]));
    Ok(())
}

/// Reads through `host`, which shares no code with strided copies.
fn copy_between_layouts<T: Zeroable + PartialEq + Debug>(devices: [&Device; 2], value: fn(usize) -> T) -> Result<()> {
    // These have whole and partial tiles, short rows, and rows that end between two wide words.
    for shape @ [n, m, l] in [[35, 2, 261], [70, 37, 3], [1, 1, 1], [2, 0, 3]] {
        let values: Vec<_> = (0..n * m * l).map(value).collect();
        for from in layouts(shape) {
            let from = Array::from_slice(devices[0], "from", from, &values)?;
            for to in layouts(shape) {
                let mut to = Array::<T, 3>::zeros(devices[1], "to", to)?;
                to.copy_from(from.view())?;
                assert_same(&to.host()?.iter().copied().collect::<Vec<_>>(), values.iter().copied());
            }
        }
    }
    Ok(())
}

#[test]
fn large_copies_between_any_two_layouts_keep_every_element() -> Result<()> {
    let dev = Device::from_env()?;
    copy_between_layouts([&dev; 2], |at| (at % 251) as u8)?;
    copy_between_layouts([&dev; 2], |at| at as f32)?;
    copy_between_layouts([&dev; 2], |at| (at as u32, !at as u16))?;
    copy_between_layouts([&dev; 2], |at| [at as u16, 7, !at as u16])
}

#[test]
fn large_copies_cross_devices_in_any_layout() -> Result<()> {
    let dev = Device::from_env()?;
    let other = Device::open(if dev.name() == "serial" { "threads:2" } else { "serial" })?;
    copy_between_layouts([&dev, &other], |at| at as f32)?;
    copy_between_layouts([&other, &dev], |at| at as f32)
}

#[test]
fn a_transposition_of_rank_eight_keeps_every_element() -> Result<()> {
    let dev = Device::from_env()?;
    let a = counting(&dev, [2; 8], [2; 8])?;
    assert_same(&a.view().transposed().to_vec()?, (0..=u8::MAX).map(|at| i32::from(at.reverse_bits())));
    Ok(())
}

#[test]
fn fills_and_copies_of_narrow_elements_stay_within_their_slices() -> Result<()> {
    let dev = Device::from_env()?;
    for (first, last) in [(0, 299), (4, 298), (1, 300), (8, 9)] {
        for layout in
            [Layout::row_major([4, 300]), Layout::row_major([4, 300]).padded(), Layout::column_major([4, 300])]
        {
            let mut a = Array::<u16, 2>::zeros(&dev, "a", layout)?;
            a.slice_mut((..2, first..last)).fill(0x1234)?;
            a.copy_within((..2, first..last - 1), (2.., first..last - 1))?;
            let expected = |at: usize| if (first..last - at / 600).contains(&(at % 300)) { 0x1234 } else { 0 };
            assert_same(&a.host()?.iter().copied().collect::<Vec<_>>(), (0..1200).map(expected));
        }
    }
    Ok(())
}

#[test]
fn an_overlapping_copy_moves_the_old_values() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = vector(&dev, "a", &[10, 20, 30, 40, 50, 60])?;
    a.copy_within(..4, 2..)?;
    assert_eq!(a.to_vec()?, [10, 20, 10, 20, 30, 40]);
    a.copy_within(1.., ..5)?;
    assert_eq!(a.to_vec()?, [20, 10, 20, 30, 40, 40]);
    let mut square = counting(&dev, [3, 3], [3, 3])?;
    square.copy_within((0, ..), (.., 1))?;
    assert_eq!(square.to_vec()?, [0, 0, 2, 3, 1, 5, 6, 2, 8]);
    let n = 70_001;
    let mut long = counting(&dev, [n], [n])?;
    long.copy_within(..n - 1, 1..)?;
    assert_same(&long.to_vec()?, (0..n as i32).map(|at| (at - 1).max(0)));
    Ok(())
}

#[test]
fn unlike_shapes_are_refused_before_anything_is_written() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut a, b) = (counting(&dev, [2, 3], [2, 3])?, Array::<i32, 2>::zeros(&dev, "b", [3, 2])?);
    assert_error(a.copy_from(b.view()), ErrorKind::ShapeMismatch, &["[3, 2] of `b`", "[2, 3] of `counting`"]);
    assert_error(a.copy_within((0, ..), (.., 0)), ErrorKind::ShapeMismatch, &["[3]", "[2]"]);
    assert_error(a.copy_within((0, 1..4), (1, ..)), ErrorKind::OutOfBounds, &["1..4"]);
    assert_error(a.view_mut().transposed().copy_from_slice(&[0; 5]), ErrorKind::ShapeMismatch, &["5 values"]);
    assert_same(&a.to_vec()?, 0..6);
    Ok(())
}

#[test]
fn a_copy_is_one_transfer_or_one_launch_and_never_waits() -> Result<()> {
    let dev = Device::from_env()?;
    let shape = [64, 32];
    let [rows, columns] = [Layout::row_major(shape), Layout::column_major(shape)];
    let (a, b) = (counting(&dev, shape, rows)?, counting(&dev, shape, columns)?);
    let mut c = counting(&dev, shape, columns)?;
    let (transfer, launch) = ([0, 0, 1, 0], [1, 0, 0, 0]);
    // The first launch on a queue may take working memory.
    c.fill(1)?;
    assert_eq!(cost(&dev, || c.copy_from(b.view()))?, transfer);
    assert_eq!(cost(&dev, || c.slice_mut((.., 3..9)).copy_from(b.slice((.., ..6))))?, transfer);
    assert_eq!(cost(&dev, || c.copy_from(a.view()))?, launch);
    assert_eq!(cost(&dev, || c.fill(2))?, launch);
    assert_eq!(cost(&dev, || c.copy_within((0, ..), (63, ..)))?, launch);
    Ok(())
}
