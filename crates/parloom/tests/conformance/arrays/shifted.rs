//! Lower bounds.

use parloom::prelude::*;
use parloom::{ErrorKind, Layout, Result, Shifted};

use super::counting;
use crate::{assert_error, assert_same};

#[portable]
struct Fields<'a> {
    old: Shifted<View<'a, i32, 2>>,
    new: Shifted<ViewMut<'a, i32, 2>>,
}

#[portable]
fn cross(u: Shifted<View<i32, 2>>, i: isize, j: i32) -> i32 {
    u[[i - 1, j]] + 2 * u[[i + 1, j]] + 3 * u[[i, j - 1]] + 4 * u[[i, j + 1]] + u[[-1, j]]
}

#[portable]
impl Fields<'_> {
    fn update(&mut self, i: isize, j: isize) {
        let (start, end, shape) = (self.new.start(), self.new.end(), self.new.shape());
        self.new[[i, j]] = cross(self.old.view(), i, j as i32) + (start[0] + 10 * end[1]) as i32 + shape[0] as i32;
    }
}

#[test]
fn a_stencil_reads_its_halo_through_helpers_and_structs() -> Result<()> {
    let dev = Device::from_env()?;
    for layout in [Layout::row_major([7, 68]), Layout::column_major([7, 68]).padded()] {
        let old = counting(&dev, [7, 68], layout)?.shifted([-2, 9])?;
        let mut new = Array::<i32, 2>::zeros(&dev, "new", [5, 66])?.shifted([-1, 10])?;
        let space = new.bounds();
        assert_eq!(space, [-1..4, 10..76]);
        let mut fields = Fields { old: old.view(), new: new.view_mut() };
        parallel_for!(dev, "cross", space, |[i, j]| (&mut fields).update(i, j))?;
        let u = |i: i32, j: i32| (i + 2) * 68 + j - 9;
        let expected = |i, j| u(i - 1, j) + 2 * u(i + 1, j) + 3 * u(i, j - 1) + 4 * u(i, j + 1) + u(-1, j) + 764;
        assert_same(&new.unshifted().to_vec()?, (0..5 * 66).map(|at| expected(at / 66 - 1, at % 66 + 10)));
    }
    Ok(())
}

#[test]
fn ownership_is_judged_in_the_users_indices() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [8], [8])?.shifted([-4])?;
    let mut copy_up = |distance: i16| parallel_for!(dev, "up", -4..0_i16, |i| a[i + distance] = a[i]);
    assert_error(copy_up(3), ErrorKind::Race, &["`counting`"]);
    copy_up(4)?;
    assert_eq!(a.into_inner().to_vec()?, [0, 1, 2, 3].repeat(2));
    Ok(())
}

#[test]
fn a_bad_index_is_named_with_the_bounds() -> Result<()> {
    let dev = Device::from_env()?;
    let a = counting(&dev, [5, 3], [5, 3])?.shifted([-2, -1])?;
    let read = |i: i64, j: u64| parallel_reduce!(dev, "read", 0..1, Sum, |_| a[[i, j]]);
    assert_eq!((read(-2, 0)?, read(2, 1)?), (1, 14));
    for i in [-3, 3, i64::MIN, i64::MAX] {
        let parts = [&format!("index {i} is"), "axis 0 of array `counting`", "indices are -2..3", "shifted.rs"];
        assert_error(read(i, 0), ErrorKind::OutOfBounds, &parts);
    }
    for j in [2, u64::MAX, i64::MAX as u64, 1 << 63] {
        assert_error(read(0, j), ErrorKind::OutOfBounds, &[&format!("index {j} is"), "axis 1", "indices are -1..2"]);
    }
    assert_error(a.get([-3, 0]), ErrorKind::OutOfBounds, &["[-3, 0]", "[-2..3, -1..2]"]);
    assert_error(a.slice((-3..0, ..)).to_vec(), ErrorKind::OutOfBounds, &["-3..0", "-2..3"]);
    assert_error(a.unshifted().shifted([isize::MAX - 4, 0]), ErrorKind::TooLarge, &["`counting`"]);
    assert_error(a.unshifted().slice((..9, 0)).shifted([1]), ErrorKind::OutOfBounds, &["0..9"]);
    Ok(())
}

#[test]
fn atomics_reach_the_halo() -> Result<()> {
    let dev = Device::from_env()?;
    for start in [-3, isize::MIN, isize::MAX - 5] {
        let mut counts = Array::<u32, 1>::zeros(&dev, "counts", [5])?.shifted([start])?;
        let bins = counts.atomic();
        parallel_for!(dev, "count", 0..40_000_isize, |i| {
            bins[bins.start()[0] + i % 4].fetch_add(1);
        })?;
        assert_eq!(counts.unshifted().to_vec()?, [10_000, 10_000, 10_000, 10_000, 0]);
    }
    Ok(())
}

#[test]
fn the_host_uses_the_same_indices() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [3, 4], [3, 4])?.shifted([-1, -1])?;
    a.copy_within((.., 1), (.., -1))?;
    a.slice_mut((-1, (-1..3).step_by(3))).fill(-5)?;
    a.set([1, 2], 20)?;
    a.host_mut()?[[0, -1]] += 100;
    assert_eq!(a.unshifted().to_vec()?, [-5, 1, 2, -5, 106, 5, 6, 7, 10, 9, 10, 20]);
    assert_eq!((a.get([1, -1])?, a.host()?[[-1, 0]], a.slice((0, ..=0)).to_vec()?), (10, 1, vec![106, 5]));
    Ok(())
}
