//! Several queues, host threads and devices.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, vector};

/// `to[i] += from[i]`, slowly enough that the next call arrives while a GPU is still at it.
fn slow_add(dev: &Device, to: &mut Array<u32, 1>, from: &Array<u32, 1>) -> Result<()> {
    parallel_for!(dev, "slow", 0..to.len(), |i| {
        let mut at = i;
        for _ in 0..1000 {
            at = (at + from[at] as usize) % from.len();
        }
        to[i] += from[at];
    })
}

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
        assert_eq!(sums.to_vec()?.iter().sum::<u32>(), 15_000);
        assert_same(&nines.to_vec()?, [9; 5000]);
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
