//! Queues: their order, their counts, recordings, fusion, and more than one device.

mod counts;
mod devices;
mod fusion;
mod order;
mod patterns;
mod pinned;
mod recording;

use parloom::prelude::*;
use parloom::{Counts, Result};

/// `to[i] += from[i]` where all of `from` are equal, slowly enough that the next call arrives while a GPU is still at it.
fn slow_add(dev: &Device, to: &mut Array<u32, 1>, from: &Array<u32, 1>) -> Result<()> {
    parallel_for!(dev, "slow", 0..to.len(), |i| {
        let mut at = i;
        for _ in 0..1000 {
            at = (at + from[at] as usize) % from.len();
        }
        to[i] += from[at];
    })
}

/// One step of a hash, so that a result shows which steps were taken and in what order.
#[portable]
fn mix(old: u32, new: u32) -> u32 {
    old.wrapping_mul(31).wrapping_add(new)
}

/// Mixes each of `from`, plus `salt`, into `to`. It fails if `from` is too short.
fn stir(dev: &Device, label: &str, mut to: ViewMut<'_, u32, 1>, from: View<'_, u32, 1>, salt: u32) -> Result<()> {
    parallel_for!(dev, label, 0..to.len(), |i| to[i] = mix(to[i], from[i].wrapping_add(salt)))
}

fn stir_on_host(to: &mut [u32], from: &[u32], salt: u32) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = mix(*to, from.wrapping_add(salt)));
}

fn total(dev: &Device, values: &Array<u32, 1>) -> Result<u64> {
    parallel_reduce!(dev, "total", 0..values.len(), Sum, |i| u64::from(values[i]))
}

fn ramp(len: usize) -> Vec<u32> {
    (0..len as u32).collect()
}

/// What the queue does during `work`.
fn spent(dev: &Device, work: impl FnOnce() -> Result<()>) -> Result<Counts> {
    let before = dev.counts();
    work().map(|()| dev.counts().since(before))
}

fn is_cuda_or_hip(dev: &Device) -> bool {
    dev.name().starts_with("cuda") || dev.name().starts_with("hip")
}
