//! A launch of a kernel that has run before allocates nothing, on any thread, even at a new size.
//!
//! The count is the whole process's, so this runs without the test harness, whose own thread allocates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use parloom::prelude::*;
use parloom::{Recording, Result};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it hands every call to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Counts the allocations of launches at the size that warmed the kernel, and then at sizes that it has never had.
fn allocations(dev: &Device, mut launch: impl FnMut(usize) -> Result<()>) -> Result<[usize; 2]> {
    let mut count = |sizes: &mut dyn Iterator<Item = usize>| {
        let before = ALLOCATIONS.load(Ordering::Relaxed);
        for n in sizes {
            launch(n)?;
        }
        dev.fence().map(|()| ALLOCATIONS.load(Ordering::Relaxed) - before)
    };
    count(&mut [LEN, LEN - 1, LEN].into_iter())?;
    Ok([count(&mut [LEN; 20].into_iter())?, count(&mut (1..50).map(|step| LEN - 37 * step))?])
}

const LEN: usize = 60_000;

fn main() -> Result<()> {
    // SAFETY: no other thread has started. These two settings ask for a compile at a new size.
    ["PARLOOM_CHECK_COMPILE", "PARLOOM_SPECIALISE"].iter().for_each(|setting| unsafe { std::env::remove_var(setting) });
    let dev = Device::from_env()?;
    let (a, tokens) = (Array::from_slice(&dev, "a", [LEN], &vec![1.0_f64; LEN])?, UniqueToken::new(&dev)?);
    let mut b = Array::<f64, 1>::zeros(&dev, "b", [LEN])?;
    let mut grid = Array::<f64, 2>::zeros(&dev, "grid", [LEN, 3])?;
    let mut slots = Array::<u32, 1>::zeros(&dev, "slots", [tokens.len()])?;
    let mut counts = Array::<u32, 1>::zeros(&dev, "counts", [7])?;
    let bins = counts.atomic();
    let mut recording = Recording::new(&dev);
    let found = [
        allocations(&dev, |n| parallel_for!(dev, "scale", 0..n, |i| b[i] = n as f64 * a[i]))?,
        allocations(&dev, |n| parallel_for!(dev, "box", [1..n, 0..3], |[i, j]| grid[[i, j]] = a[i - 1]))?,
        allocations(&dev, |n| parallel_reduce!(dev, "dot", 0..n, Sum, |i| a[i] * b[i]).map(drop))?,
        allocations(&dev, |n| parallel_scan!(dev, "scan", 0..n, Sum, |i| a[i], |i, sum, _| b[i] = sum).map(drop))?,
        allocations(&dev, |n| parallel_for!(dev, "tokens", 0..n, |_| tokens.with(|token| slots[token] += 1)))?,
        allocations(&dev, |n| {
            parallel_for!(dev, "bins", 0..n, |i| {
                bins[i % 7].fetch_add(1);
            })
        })?,
        allocations(&dev, |n| {
            parallel_for!(dev, "teams", Teams::new(n / 10), |team| {
                let mut work = team.scratch::<f64, 1>([8]);
                team.for_each(0..8, |k| work[k] = a[k]);
                team.single(|| b[team.index()] = work[3]);
            })
        })?,
        allocations(&dev, |n| b.slice_mut(..n).fill(0.5))?,
        allocations(&dev, |n| recording.run(|_| (0..3).try_for_each(|_| b.slice_mut(..n).fill(0.5))))?,
        allocations(&dev, |n| {
            dev.fused(|_| [0..9, 9..n].into_iter().try_for_each(|part| b.slice_mut(part).fill(0.5)))
        })?,
    ];
    assert_eq!(found, [[0, 0]; 10]);
    assert_eq!(b.get([0])?, 0.5);
    println!("warm launches on {dev}: ok");
    Ok(())
}
