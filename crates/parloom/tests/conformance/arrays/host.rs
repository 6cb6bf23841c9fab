//! Host access and pinned memory, with the copies and waits that each costs.

use parloom::prelude::*;
use parloom::{ErrorKind, Layout, Pinned, Result};

use super::{cost, counting};
use crate::{assert_error, assert_same, is_host};

/// It does not wait.
fn add_one(dev: &Device, mut a: ViewMut<i32, 1>) -> Result<()> {
    parallel_for!(dev, "add_one", 0..a.len(), |i| a[i] += 1)
}

/// What `work` copies, in bytes.
fn copied<T>(dev: &Device, work: impl FnOnce() -> Result<T>) -> Result<u64> {
    let before = dev.counts();
    work().map(|_| dev.counts().since(before).copied_bytes)
}

#[test]
fn host_access_copies_only_what_may_have_changed() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut a, mut other) = (counting(&dev, [100], [100])?, counting(&dev, [100], [100])?);
    let whole = if is_host(&dev) { 0 } else { 400 };
    add_one(&dev, a.view_mut())?;
    assert_eq!(copied(&dev, || a.host())?, whole);
    other.copy_from(a.view())?;
    assert_eq!(cost(&dev, || a.host())?, [0; 4], "reading on the device changes nothing");

    assert_eq!(cost(&dev, || a.host_mut().map(|mut a| a[7] = -1))?, [0; 4]);
    a.view_mut();
    assert_eq!(cost(&dev, || a.host_mut().map(|mut a| a[8] = -2))?, [0; 4], "the device was not used in between");
    assert_eq!(copied(&dev, || other.copy_from(a.view()))?, whole + 400);
    assert_eq!(cost(&dev, || a.host())?, [0; 4], "uploading leaves the host's copy current");
    assert_eq!(cost(&dev, || add_one(&dev, a.view_mut()))?, [1, 0, 0, 0]);

    a.host_mut()?[9] = -3;
    assert_eq!(cost(&dev, || add_one(&dev, a.view_mut()))?, [1, 0, whole / 400, 0], "the upload does not wait");
    assert_eq!(a.host()?.memory().map(|all| &all[6..11]), Some(&[9, 1, 0, -2, 13][..]));
    assert_eq!(other.slice(6..10).to_vec()?, [7, -1, -2, 10]);
    Ok(())
}

#[test]
fn every_way_to_write_reaches_the_host() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [4], [4])?;
    type Write<'a> = &'a dyn Fn(&mut Array<i32, 1>) -> Result<()>;
    let writes: [(Write, i32); 7] = [
        (&|a| parallel_for!(dev, "captured", 0..4, |i| a[i] *= 2), 20),
        (&|a| add_one(&dev, a.slice_mut(1..)), 11),
        (&|a| a.row_mut(1).set([], 5), 5),
        (&|a| a.fill(6), 6),
        (&|a| a.copy_from_slice(&[7; 4]), 7),
        (&|a| a.copy_within(3, 1), 7),
        (
            &|a| {
                let cells = a.atomic();
                (0..3).try_for_each(|_| parallel_for!(dev, "bump", 0..5, |_| _ = cells[1].fetch_add(1)))
            },
            25,
        ),
    ];
    for (write, expected) in writes {
        let mut on_host = a.host_mut()?;
        on_host[1] = 10;
        #[expect(clippy::forget_non_drop, reason = "nothing may come to rest on a destructor")]
        std::mem::forget(on_host);
        write(&mut a)?;
        assert_eq!(a.host()?[1], expected);
    }
    a.host_mut()?[2] = 99;
    a.resize([3])?;
    assert_eq!(a.to_vec()?, [7, 25, 99]);
    Ok(())
}

#[test]
fn a_host_view_follows_the_layout() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [2, 3], Layout::column_major([2, 3]).padded())?;
    let mut on_host = a.host_mut()?;
    *on_host.get_mut([1, 2]).expect("it is within the shape") = 50;
    assert_eq!((on_host.get([0, 2]), on_host.get([2, 0]), on_host.memory()), (Some(&2), None, None));
    assert_eq!(a.to_vec()?, [0, 1, 2, 3, 4, 50]);
    let mut b = counting(&dev, [2, 2], Layout::column_major([2, 2]))?;
    b.host_mut()?.memory_mut().expect("it has no gaps")[1] = 9;
    assert_eq!(b.to_vec()?, [0, 1, 9, 3]);
    Ok(())
}

#[test]
fn threads_share_one_upload_and_one_download() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = counting(&dev, [70_001], [70_001])?;
    let on_threads = |read: &(dyn Fn() -> Result<i32> + Sync), expected| {
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| assert_eq!(read(), Ok(expected))))));
        Ok(())
    };
    let whole = if is_host(&dev) { 0 } else { 4 * 70_001 };
    assert_eq!(copied(&dev, || on_threads(&|| Ok(a.host()?[70_000]), 70_000))?, whole);
    a.host_mut()?[70_000] = 3;
    assert_eq!(copied(&dev, || on_threads(&|| a.get([70_000]), 3))?, whole + 16);
    Ok(())
}

#[test]
fn pinned_copies_on_another_queue_keep_their_order_without_waiting() -> Result<()> {
    let dev = Device::from_env()?;
    let (queue, n) = (dev.new_queue()?, 70_001);
    let mut staging = Pinned::from_slice(&dev, "staging", &(0..2 * n as i32).collect::<Vec<_>>())?;
    let mut a = Array::<i32, 1>::zeros(&dev, "a", [n])?;
    for round in 1..4 {
        assert_eq!(cost(&queue, || staging.copy_to(&queue, ..n, a.view_mut()))?, [0, 0, 1, 0]);
        staging.as_mut_slice()?[..n].fill(10 * round);
        add_one(&dev, a.view_mut())?;
        assert_eq!(cost(&queue, || staging.copy_from(&queue, n.., a.view()))?, [0, 0, 1, 0]);
        a.fill(-1)?;
        let sent = |at| if round == 1 { at } else { 10 * (round - 1) };
        assert_same(&staging.as_slice()?[n..], (0..n as i32).map(|at| sent(at) + 1));
    }
    staging.copy_to(&queue, ..n, a.view_mut())?;
    drop((staging, queue));
    assert_same(&a.to_vec()?, vec![30; n]);
    Ok(())
}

#[test]
fn pinned_memory_is_in_row_major_order_for_any_view() -> Result<()> {
    let dev = Device::from_env()?;
    let queue = dev.new_queue()?;
    let mut a = counting(&dev, [3, 3], Layout::column_major([3, 3]))?;
    let mut staging = Pinned::<i32>::zeros(&dev, "staging", 6)?;
    staging.copy_from(&queue, 1..=4, a.slice((1.., ..2)))?;
    staging.copy_to(&queue, .., a.slice_mut((.., 1..)))?;
    assert_eq!((staging.as_slice()?, a.to_vec()?), (&[0, 3, 4, 6, 7, 0][..], vec![0, 0, 3, 3, 4, 6, 6, 7, 0]));

    let other = Device::open(if dev.name() == "serial" { "threads:2" } else { "serial" })?;
    assert_error(staging.copy_to(&queue, .., a.view_mut()), ErrorKind::ShapeMismatch, &["9 elements", "6 values"]);
    assert_error(staging.copy_from(&queue, 4..7, a.row(0)), ErrorKind::OutOfBounds, &["`staging`", "4..7", "0..6"]);
    assert_error(staging.copy_from(&other, ..3, a.row(0)), ErrorKind::WrongDevice, &["`counting`", other.name()]);
    assert_error(Pinned::<i32>::zeros(&dev, "huge", usize::MAX), ErrorKind::TooLarge, &["`huge`"]);
    assert_eq!(staging.as_slice()?, [0, 3, 4, 6, 7, 0]);
    let mut nothing = Pinned::<i32>::zeros(&dev, "nothing", 0)?;
    nothing.copy_from(&queue, .., a.slice((..0, ..)))?;
    assert!(nothing.as_slice()?.is_empty());
    Ok(())
}
