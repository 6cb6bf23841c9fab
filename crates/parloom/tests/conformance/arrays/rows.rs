//! Rows that a kernel takes itself.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use super::{counting, layouts};
use crate::{assert_error, assert_same};

#[portable]
fn running_total(mut to: ViewMut<i32, 1>, from: View<i32, 1>) {
    for k in 0..to.len() {
        to[k] = from[k] + if k > 0 { to[k - 1] } else { 0 };
    }
}

fn total_rows(dev: &Device, rows: usize, mut to: ViewMut<i32, 3>, from: View<i32, 3>) -> Result<()> {
    parallel_for!(dev, "totals", 0..rows, |i| {
        let (mut plane, source) = (to.row_mut(i), if i % 2 == 0 { from.row(i) } else { from.row(0) });
        for j in 0..plane.shape()[0] {
            running_total(plane.row_mut(j), source.row(j as u8));
        }
    })?;
    dev.fence()
}

#[test]
fn helpers_read_and_write_rows_in_every_layout() -> Result<()> {
    let dev = Device::from_env()?;
    for layout in layouts([33, 2, 5]) {
        let (from, mut to) = (counting(&dev, [33, 2, 5], layout)?, Array::<i32, 3>::zeros(&dev, "to", layout)?);
        total_rows(&dev, 33, to.view_mut(), from.view())?;
        let source = |at: i32| if at / 10 % 2 == 0 { at } else { at % 10 };
        assert_same(&to.to_vec()?, (0..330).map(|at| (at / 5 * 5..=at).map(source).sum()));
        assert_eq!(to.row_mut(2).row(1).to_vec()?, [25, 51, 78, 106, 135]);
    }
    Ok(())
}

#[test]
fn a_row_and_its_indices_are_checked() -> Result<()> {
    let dev = Device::from_env()?;
    let (from, mut to) = (counting(&dev, [3, 2, 5], [3, 2, 5])?, Array::<i32, 3>::zeros(&dev, "to", [4, 2, 5])?);
    let parts = ["index 2", "axis 0 of array `to`", "extent is 2", "rows.rs"];
    assert_error(total_rows(&dev, 3, to.slice_mut((..2, .., ..)), from.view()), ErrorKind::OutOfBounds, &parts);
    let parts = ["index 4", "axis 0 of array `counting`", "extent is 4"];
    assert_error(total_rows(&dev, 3, to.view_mut(), from.slice((.., .., 1..))), ErrorKind::OutOfBounds, &parts);
    assert_error(from.row(3).to_vec(), ErrorKind::OutOfBounds, &["3..4", "0..3"]);
    Ok(())
}

#[test]
fn a_team_shares_out_its_row() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [5, 70], [5, 70])?;
    parallel_for!(dev, "reverse", Teams::new(5), |team| {
        let (mut row, mut saved) = (a.row_mut(team.index()), team.scratch::<i32, 2>([2, 70]));
        let mut second = saved.row_mut(1);
        team.for_each(0..row.len(), |j| second[j] = row[j]);
        team.for_each(0..row.len(), |j| row[j] = saved[[1, 69 - j]] + saved.row(0)[j]);
    })?;
    assert_same(&a.to_vec()?, (0..350).map(|at| at / 70 * 70 + 69 - at % 70));
    Ok(())
}

#[test]
fn ownership_sees_through_rows() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [8, 2], [8, 2])?;
    let mut copy_down = |distance: usize| {
        parallel_for!(dev, "down", 0..4_usize, |i| {
            let value = a.row(i)[1];
            a.row_mut(i + distance)[1] = value;
        })
    };
    assert_error(copy_down(3), ErrorKind::Race, &["`counting`"]);
    copy_down(4)?;
    assert_same(&a.to_vec()?, (0..16).map(|at| if at % 2 == 1 { at % 8 } else { at }));
    Ok(())
}
