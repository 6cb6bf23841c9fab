//! Shapes, slices, copies, fills and element types.

mod copies;
mod host;
mod layouts;
mod rows;
mod shifted;
mod views;

use parloom::prelude::*;
use parloom::{Counts, ErrorKind, Layout, Result};

use crate::{SIZES, assert_error, assert_same, vector};

/// One of each kind.
fn layouts([n, m, l]: [usize; 3]) -> [Layout<3>; 7] {
    let shape = [n, m, l];
    [
        Layout::row_major(shape),
        Layout::column_major(shape),
        Layout::permuted(shape, [1, 2, 0]),
        Layout::row_major(shape).padded(),
        Layout::permuted(shape, [0, 2, 1]).padded(),
        Layout::row_per_iteration(shape),
        Layout::strided(shape, [2 * l + 3, n * (2 * l + 3) + 1, 2]),
    ]
}

/// Holds 0, 1, 2 and so on in row-major order.
fn counting<const N: usize>(dev: &Device, shape: [usize; N], layout: impl Into<Layout<N>>) -> Result<Array<i32, N>> {
    Array::from_slice(dev, "counting", layout, &(0..).take(shape.iter().product()).collect::<Vec<_>>())
}

/// The launches, allocations, copies and waits that `work` costs a queue.
fn cost<T>(dev: &Device, work: impl FnOnce() -> Result<T>) -> Result<[u64; 4]> {
    let before = dev.counts();
    work()?;
    let Counts { launches, allocations, copies, waits, .. } = dev.counts().since(before);
    Ok([launches, allocations, copies, waits])
}

fn doubled_in_place<const N: usize>(dev: &Device, shape: [usize; N]) -> Result<()> {
    let values: Vec<i32> = (1..).take(shape.iter().product()).collect();
    let mut a = Array::from_slice(dev, "a", shape, &values)?;
    parallel_for!(dev, "double", shape.map(|extent| 0..extent), |index| a[index] *= 2)?;
    assert_same(&a.to_vec()?, values.iter().map(|value| 2 * value));
    assert_eq!(a.get(shape.map(|extent| extent - 1))?, 2 * values.len() as i32);
    Ok(())
}

#[test]
fn every_rank_is_walked_once() -> Result<()> {
    let dev = Device::from_env()?;
    doubled_in_place(&dev, [])?;
    doubled_in_place(&dev, [33])?;
    doubled_in_place(&dev, [31, 33])?;
    doubled_in_place(&dev, [5, 1, 67])?;
    doubled_in_place(&dev, [3, 4, 5, 7])?;
    doubled_in_place(&dev, [2, 3, 1, 5, 3])?;
    doubled_in_place(&dev, [2, 3, 2, 3, 2, 1])?;
    doubled_in_place(&dev, [3, 2, 2, 1, 2, 3, 5])?;
    doubled_in_place(&dev, [2, 3, 2, 3, 2, 3, 2, 3])
}

#[test]
fn reused_memory_is_zeroed_again() -> Result<()> {
    let dev = Device::from_env()?;
    for n in SIZES.into_iter().chain(SIZES) {
        let mut a = Array::<u8, 1>::zeros(&dev, "a", [n])?;
        assert_same(&a.to_vec()?, vec![0; n]);
        a.fill(0xab)?;
        assert_same(&a.to_vec()?, vec![0xab; n]);
    }
    Ok(())
}

#[test]
fn filling_nothing_changes_nothing() -> Result<()> {
    let dev = Device::from_env()?;
    Array::<u8, 2>::zeros(&dev, "empty", [0, 7])?.fill(1)?;
    let mut parent = Array::<u8, 2>::zeros(&dev, "parent", Layout::column_major([6, 4]))?;
    let mut none = parent.slice_mut((6..6, ..));
    assert_eq!((none.shape(), none.is_empty()), ([0, 4], true));
    none.fill(9)?;
    assert!(none.to_vec()?.is_empty());
    parent.slice_mut((0, ..3)).fill(4)?;
    assert_same(&parent.to_vec()?, (0..24).map(|k| if k < 3 { 4 } else { 0 }));
    Ok(())
}

#[test]
fn a_strided_copy_touches_only_its_own_elements() -> Result<()> {
    let dev = Device::from_env()?;
    let source = vector(&dev, "source", &[5, 6, 7, 8_i32])?;
    let mut ten = Array::<i32, 1>::zeros(&dev, "ten", [10])?;
    ten.slice_mut((0..10).step_by(3)).into_slice(2..).copy_from(source.slice(1..=2))?;
    assert_eq!(ten.to_vec()?, [0, 0, 0, 0, 0, 0, 6, 0, 0, 7]);
    let mut backing = Array::<i32, 2>::zeros(&dev, "backing", [4, 3])?;
    backing.slice_mut((2.., 0)).copy_from(source.slice(1..=2))?;
    backing.slice_mut((.., 2)).copy_from_slice(&[1, 2, 3, 4])?;
    backing.slice_mut((1..3, 1)).set([0], -1)?;
    assert_eq!(backing.to_vec()?, [0, 0, 1, 0, -1, 2, 6, 0, 3, 7, 0, 4]);
    Ok(())
}

#[test]
fn slices_of_slices_read_and_write_the_parent() -> Result<()> {
    let dev = Device::from_env()?;
    let values: Vec<i32> = (0..5 * 37 * 41).collect();
    let cube = Array::from_slice(&dev, "cube", [5, 37, 41], &values)?;
    let face = cube.slice((1.., 2..36, ..)).slice((.., 1.., 7));
    let at = |i: i32, j: i32| ((i + 1) * 37 + j + 3) * 41 + 7;
    assert_same(&face.to_vec()?, (0..4 * 33).map(|k| at(k / 33, k % 33)));
    assert_eq!(cube.slice((4, 36, 40)).get([])?, 5 * 37 * 41 - 1);
    let mut out = Array::<i32, 2>::zeros(&dev, "out", [6, 35])?;
    out.slice_mut((.., 1..)).fill(-1)?;
    out.slice_mut((1..5, 1..34)).copy_from(face)?;
    let expected = |i, j: i32| if (1..5).contains(&i) && (1..34).contains(&j) { at(i - 1, j - 1) } else { -j.min(1) };
    assert_same(&out.to_vec()?, (0..6 * 35).map(|k| expected(k / 35, k % 35)));
    Ok(())
}

#[test]
fn one_kernel_serves_contiguous_strided_and_misaligned_views() -> Result<()> {
    let dev = Device::from_env()?;
    let values: Vec<f32> = (0..129 * 129).map(|k| k as f32).collect();
    let a = Array::from_slice(&dev, "a", [129, 129], &values)?;
    for from in [a.slice((0, ..)), a.slice((.., 5)), a.slice((1, 2..)), a.slice((3.., 128)), a.slice((0, ..))] {
        let mut backing = Array::<f32, 1>::zeros(&dev, "to", [from.len() + 1])?;
        let mut to = backing.slice_mut(1..);
        parallel_for!(dev, "add", 0..from.len(), |i| to[i] = from[i] + from.len() as f32 + to.shape()[0] as f32)?;
        assert_same(&to.to_vec()?, from.to_vec()?.iter().map(|value| value + 2.0 * from.len() as f32));
    }
    Ok(())
}

#[test]
fn a_bad_slice_fails_at_each_use() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<i32, 2>::zeros(&dev, "grid", [4, 5])?;
    let parts = ["grid", "2..9", "0..5"];
    assert_error(a.slice_mut((.., 2..9)).fill(1), ErrorKind::OutOfBounds, &parts);
    let bad = a.slice((1, 2..9));
    assert_error(bad.to_vec(), ErrorKind::OutOfBounds, &parts);
    assert_error(bad.slice(..).get([0]), ErrorKind::OutOfBounds, &parts);
    assert_error(parallel_reduce!(dev, "sum", 0..bad.len(), Sum, |i| bad[i]), ErrorKind::OutOfBounds, &parts);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Portable)]
struct Padded {
    flag: bool,
    mass: f64,
    tag: i8,
    position: [f32; 3],
    pair: (u16, u64),
    colour: Colour,
}

#[derive(Clone, Copy, Debug, PartialEq, Portable)]
struct Colour([u8; 3]);

#[test]
fn structs_with_padding_keep_every_field() -> Result<()> {
    let dev = Device::from_env()?;
    let seed =
        Padded { flag: true, mass: 0.5, tag: -7, position: [1.0; 3], pair: (9, 1 << 40), colour: Colour([1; 3]) };
    let mut a = Array::<Padded, 1>::zeros(&dev, "a", [333])?;
    let mut colours = Array::<Colour, 1>::zeros(&dev, "colours", [333])?;
    a.fill(seed)?;
    parallel_for!(dev, "edit", 0..333_usize, |i| {
        a[i] = Padded { flag: a[i].flag && i % 2 == 0, tag: seed.tag * 2, ..a[i] };
        a[i].position[i % 3] += i as f32;
        a[i].pair.1 += seed.pair.0 as u64;
        a[i].colour.0[1] = i as u8;
        colours[i] = a[i].colour;
    })?;
    let colour = |i| Colour([1, i as u8, 1]);
    let expected = (0..333_usize).map(|i| {
        let mut position = seed.position;
        position[i % 3] += i as f32;
        Padded { flag: i.is_multiple_of(2), tag: -14, position, pair: (9, (1 << 40) + 9), colour: colour(i), ..seed }
    });
    assert_same(&a.to_vec()?, expected);
    assert_same(&colours.to_vec()?, (0..333).map(colour));
    Ok(())
}

#[test]
fn large_fill_keeps_the_sign_of_zero() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<f64, 1>::zeros(&dev, "a", [1_000_003])?;
    let mut b = Array::<f32, 2>::zeros(&dev, "b", Layout::column_major([1001, 999]).padded())?;
    for value in [1.0_f64, -0.0, 0.0] {
        a.fill(value)?;
        b.fill(value as f32)?;
        assert!(a.to_vec()?.iter().all(|found| found.to_bits() == value.to_bits()), "{value:?}");
        assert!(b.to_vec()?.iter().all(|found| found.to_bits() == (value as f32).to_bits()), "{value:?}");
    }
    Ok(())
}

#[test]
#[ignore = "needs 4 GiB"]
fn large_offsets_do_not_wrap_at_32_bits() -> Result<()> {
    let dev = Device::from_env()?;
    let mut bytes = Array::<u8, 2>::zeros(&dev, "bytes", [65_537, 65_536])?;
    bytes.set([65_536, 5], 7)?;
    assert_same(&bytes.slice((.., 5)).to_vec()?, (0..65_537).map(|row| if row == 65_536 { 7 } else { 0 }));
    assert_eq!(bytes.view().transposed().get([5, 65_536])?, 7);
    assert_eq!(bytes.slice(((0..=65_536).step_by(65_536), 5)).to_vec()?, [0, 7]);
    assert_eq!(parallel_reduce!(dev, "column", 0..65_537_u32, Sum, |row| bytes[[row, 5]])?, 7);
    Ok(())
}
