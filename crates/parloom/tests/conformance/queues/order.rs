//! The order of work across queues and host threads.

use std::time::{Duration, Instant};

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use super::{ramp, slow_add, stir};
use crate::{assert_error, assert_same, vector};

#[test]
fn two_queues_take_turns_with_an_array() -> Result<()> {
    let (a, b) = (Device::from_env()?, Device::from_env()?);
    let (mut source, mut middle) = (vector(&a, "source", &[1; 500])?, vector(&b, "middle", &[0; 500])?);
    let mut sink = vector(&a, "sink", &[0; 500])?;
    for round in 2..6 {
        slow_add(&b, &mut middle, &source)?;
        source.fill(round)?;
        slow_add(&a, &mut sink, &middle)?;
    }
    assert_same(&middle.to_vec()?, [10; 500]);
    assert_same(&sink.to_vec()?, [1 + 3 + 6 + 10; 500]);
    Ok(())
}

#[test]
fn memory_is_not_reused_while_a_queued_kernel_reads_it() -> Result<()> {
    let (a, b) = (Device::from_env()?, Device::from_env()?);
    for owner in [&a, &b] {
        let (threes, mut sums) = (vector(owner, "threes", &[3; 5000])?, vector(&a, "sums", &[0; 5000])?);
        slow_add(&a, &mut sums, &threes)?;
        drop(threes);
        let mut nines = Array::<u32, 1>::zeros(&b, "nines", [5000])?;
        nines.fill(9)?;
        assert_same(&nines.to_vec()?, [9; 5000]);
        assert_eq!(sums.to_vec()?.iter().sum::<u32>(), 15_000);
    }
    Ok(())
}

#[test]
fn an_error_stays_in_its_own_queue() -> Result<()> {
    let (a, b) = (Device::from_env()?, Device::from_env()?);
    let mut short = vector(&a, "short", &[0; 3])?;
    let launch = parallel_for!(a, "beyond", 0..4, |i| short[i] = 1);
    b.fence()?;
    assert_error(launch.and_then(|()| a.clone().fence()), ErrorKind::OutOfBounds, &["`beyond`"]);
    a.fence()
}

#[test]
fn host_threads_launch_at_once_on_shared_and_separate_queues() -> Result<()> {
    let shared = Device::from_env()?;
    let ones = vector(&shared, "ones", &[1_usize; 20_000])?;
    let work = |thread: usize| -> Result<()> {
        let dev = if thread < 3 { shared.clone() } else { Device::from_env()? };
        for n in (0..20).map(|round| 997 * round + thread) {
            assert_eq!(parallel_reduce!(dev, "count", 0..n, Sum, |i| ones[i])?, n);
            assert_eq!(parallel_scan!(dev, "count", 0..n, Sum, |i| ones[i], |_, _, _| ())?, n);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3, 4].map(|thread| scope.spawn(move || work(thread)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

#[test]
fn an_array_of_another_device_is_copied_but_not_captured() -> Result<()> {
    let dev = Device::from_env()?;
    let other = Device::open(if dev.name() == "serial" { "threads:2" } else { "serial" })?;
    let foreign = Array::from_slice(&other, "foreign", [2, 2], &[1, 2, 3, 4])?;
    assert_error(parallel_reduce!(dev, "sum", 0..2, Sum, |i| foreign[[i, i]]), ErrorKind::WrongDevice, &["`foreign`"]);
    let mut own = Array::<i32, 2>::zeros(&dev, "own", [2, 2])?;
    own.slice_mut((.., 0)).copy_from(foreign.slice((.., 1)))?;
    assert_eq!(own.to_vec()?, [2, 0, 4, 0]);
    Ok(())
}

#[test]
fn an_array_outlives_the_handle_of_its_device() -> Result<()> {
    let mut a = vector(&Device::from_env()?, "a", &[1, 2])?;
    a.slice_mut(1..).fill(5)?;
    assert_eq!(a.to_vec()?, [1, 5]);
    Ok(())
}

#[test]
fn a_write_waits_for_the_readers_on_every_queue() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut shared, mut sums) = (vector(&dev, "shared", &[1; 500])?, Vec::new());
    for _ in 0..20 {
        let reader = dev.new_queue()?;
        let mut sum = Array::zeros(&reader, "sum", [500])?;
        slow_add(&reader, &mut sum, &shared)?;
        sums.push(sum);
    }
    shared.copy_from_slice(&[2; 500])?;
    sums.iter().try_for_each(|sum| sum.to_vec().map(|sum| assert_same(&sum, [1; 500])))
}

#[test]
fn a_queue_may_be_dropped_with_work_in_flight() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut sums, ones) = (vector(&dev, "sums", &[0; 500])?, vector(&dev, "ones", &[1; 500])?);
    let mut events = Vec::new();
    for keeps_event in [false, true, false] {
        let brief = dev.new_queue()?;
        slow_add(&brief, &mut sums, &ones)?;
        events.extend(keeps_event.then(|| brief.event()).transpose()?);
    }
    assert_same(&sums.to_vec()?, [3; 500]);
    assert!(events[0].is_done()?);
    Ok(())
}

#[test]
fn events_order_and_time_work_and_report_its_failures() -> Result<()> {
    let (dev, began) = (Device::from_env()?, Instant::now());
    let (other, mut sums, ones) =
        (dev.new_queue()?, vector(&dev, "sums", &[0; 500])?, vector(&dev, "ones", &[1; 500])?);
    let start = dev.event()?;
    slow_add(&dev, &mut sums, &ones)?;
    let end = dev.event()?;
    other.wait_for(&end)?;
    let later = other.event()?;
    later.wait()?;
    assert!(start.is_done()? && end.is_done()?);
    let taken = end.since(&start)?;
    assert!(Duration::ZERO < taken && taken <= later.since(&start)? && taken <= began.elapsed(), "{taken:?}");
    assert_eq!(start.since(&end)?, Duration::ZERO);

    let failing = stir(&dev, "beyond", sums.view_mut(), ones.slice(1..), 0);
    assert_error(failing.and_then(|()| dev.event()?.wait()), ErrorKind::OutOfBounds, &["`beyond`", "`ones`"]);
    dev.fence()
}

#[test]
#[ignore = "the next test runs this in a process where no other makes the simulator catch up"]
fn needless_waits() -> Result<()> {
    let dev = Device::from_env()?;
    // Only the simulator is sure to leave work undone until something waits for it.
    let is_lazy = dev.to_string().contains("simulator");
    let (other, shared) = (dev.new_queue()?, vector(&dev, "shared", &ramp(100))?);
    let [mut here, mut there, mut passed] =
        [&dev, &other, &dev].map(|queue| Array::zeros(queue, "own", [100]).unwrap());
    dev.fence()?;
    for round in 0..4 {
        stir(&dev, "produce", passed.view_mut(), shared.view(), 0)?;
        stir(&dev, "read here", here.view_mut(), shared.view(), 0)?;
        let read_here = dev.event()?;
        stir(&other, "read there", there.view_mut(), shared.view(), 0)?;
        // Once an array has changed hands twice, a queue waits for the one launch that used it.
        if round == 3 {
            stir(&other, "consume", passed.view_mut(), there.view(), 0)?;
        }
        other.fence()?;
        assert!(!is_lazy || !read_here.is_done()?);
        stir(&other, "hand back", passed.view_mut(), there.view(), 0)?;
    }
    assert_same(&here.to_vec()?, there.to_vec()?);
    Ok(())
}

#[test]
fn a_queue_waits_neither_for_other_readers_nor_for_later_work() {
    crate::child::output_of("queues::order::needless_waits", &[]);
}
