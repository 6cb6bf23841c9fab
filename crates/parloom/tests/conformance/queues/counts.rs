//! What a queue counts, and that a launch does nothing behind the program's back.

use parloom::prelude::*;
use parloom::{Counts, Result};

use super::{ramp, spent, stir, total};
use crate::{is_host, vector};

fn summary(counts: Counts) -> [u64; 5] {
    [counts.launches, counts.allocations, counts.copies, counts.copied_bytes, counts.waits]
}

#[test]
fn every_backend_counts_alike() -> Result<()> {
    let dev = Device::from_env()?;
    assert_eq!(dev.counts(), Counts::default());
    let (mut a, mut b) = (Array::<u32, 1>::zeros(&dev, "a", [100])?, Array::<u32, 1>::zeros(&dev, "b", [100])?);
    assert_eq!(summary(dev.counts()), [0, 2, 0, 0, 0]);
    assert_eq!(summary(spent(&dev, || a.copy_from_slice(&ramp(100)))?), [0, 0, 1, 400, 1]);
    assert_eq!(summary(spent(&dev, || b.copy_from(a.view()))?), [0, 0, 1, 400, 0]);
    assert_eq!(summary(spent(&dev, || b.get([7]).map(drop))?), [0, 0, 1, 4, 1]);
    assert_eq!(summary(spent(&dev, || dev.reproducible().fence())?), [0, 0, 0, 0, 1]);
    assert_eq!(summary(spent(&dev, || dev.event()?.wait())?), [0, 0, 0, 0, 1]);
    assert_eq!(summary(spent(&dev, || stir(&dev, "none", a.slice_mut(..0), b.view(), 0))?), [0; 5]);
    let other = dev.new_queue()?;
    assert_eq!(summary(spent(&dev, || stir(&other, "elsewhere", a.view_mut(), b.view(), 0))?), [0; 5]);
    assert_eq!(summary(other.counts()), [1, 0, 0, 0, 0]);
    Ok(())
}

#[test]
fn a_warm_launch_makes_no_allocation_copy_wait_or_compile() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut a, b) = (vector(&dev, "a", &ramp(40))?, vector(&dev, "b", &ramp(40))?);
    // Its labels and its sizes change, and there are more of it than a queue can remember one by one.
    let mut launches = |count: usize| {
        (0..count).try_for_each(|k| stir(&dev, ["even", "odd"][k % 2], a.slice_mut(..40 - k % 9), b.view(), k as u32))
    };
    launches(9)?;
    let warm = spent(&dev, || launches(5000))?;
    assert_eq!((summary(warm), warm.submissions, warm.compiles), ([5000, 0, 0, 0, 0], 5000, 0));
    total(&dev, &b)?;
    assert_eq!(summary(spent(&dev, || total(&dev, &b).map(drop))?), [1, 0, 0, 0, 1]);
    Ok(())
}

#[test]
#[ignore = "the next test runs this in a process where no other has compiled its kernel or freed memory"]
fn alone() -> Result<()> {
    let dev = Device::from_env()?;
    let on_gpu = u64::from(!is_host(&dev));
    for (compiles, system_allocations) in [(on_gpu, 2), (0, 2 - 2 * on_gpu)] {
        let counts = spent(&dev, || {
            let (mut a, b) = (vector(&dev, "a", &ramp(3000))?, vector(&dev, "b", &ramp(3000))?);
            stir(&dev, "stir", a.view_mut(), b.view(), 0)
        })?;
        assert_eq!((counts.compiles, counts.allocations, counts.system_allocations), (compiles, 2, system_allocations));
    }
    Ok(())
}

#[test]
fn a_gpu_compiles_once_and_reuses_freed_memory() {
    crate::child::output_of("queues::counts::alone", &[]);
}
