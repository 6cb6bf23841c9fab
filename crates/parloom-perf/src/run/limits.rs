//! What a device can hold, and how fast it can move data and compute.

use std::time::Instant;

use parloom::Result;
use parloom::prelude::*;

use super::options::Job;
use crate::Outcome;
use crate::results::Limits;

/// Under any device's limit on one allocation.
const PIECE_BYTES: usize = 1 << 27;
/// Three arrays of this length take 805 MB, which is several times the largest caches.
const STREAM_LEN: usize = 1 << 25;
/// Enough independent sums to fill a CPU's vector pipelines.
const CHAINS: usize = 64;
const STEPS: usize = 1024;

/// Takes the memory that the job needs, without touching it, and gives it back.
pub fn expect_room(job: &Job, dev: &Device) -> Outcome {
    let (name, bytes) = (job.entry.name, job.memory());
    let refusal = |place: &str, bytes: usize| {
        let needs = format!("{name} at size {} needs {:.1} GB", job.size, bytes as f64 / 1e9);
        format!("{needs} on {place}, which is more than is free; lower --size or --sizefact, or exclude the kernel")
    };
    // Inputs are made in a vector first, so the host may hold an array twice.
    let on_host = bytes.saturating_mul(2);
    Array::<u8, 1>::unfilled(&Device::open("serial")?, name, [on_host]).map_err(|_| refusal("the host", on_host))?;
    let piece = |at: usize| Array::<u8, 1>::unfilled(dev, name, [PIECE_BYTES.min(bytes - at)]);
    let pieces: Result<Vec<_>> = (0..bytes).step_by(PIECE_BYTES).map(piece).collect();
    pieces.map_err(|_| refusal(dev.name(), bytes))?;
    Ok(())
}

/// The least of several timings, so that no compile or first touch counts.
fn best_seconds(dev: &Device, mut launch: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..5).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        launch()?;
        dev.fence()?;
        Ok(best.min(start.elapsed().as_secs_f64()))
    })
}

fn gb_per_second(dev: &Device) -> Result<f64> {
    let array = |label| Array::<f64, 1>::unfilled(dev, label, [STREAM_LEN]);
    let (mut a, mut b, mut c) = (array("a")?, array("b")?, array("c")?);
    b.fill(1.0)?;
    c.fill(2.0)?;
    let seconds = best_seconds(dev, || parallel_for!(dev, "bandwidth", 0..a.len(), |i| a[i] = b[i] + 0.5 * c[i]))?;
    Ok((24 * STREAM_LEN) as f64 / seconds / 1e9)
}

fn gflops(dev: &Device) -> Result<f64> {
    let mut n: usize = 256;
    loop {
        let mut out = Array::<[f64; CHAINS], 1>::zeros(dev, "chains", [n])?;
        let (scale, shift) = std::hint::black_box((0.999_f64, 0.001_f64));
        let seconds = best_seconds(dev, || {
            parallel_for!(dev, "arithmetic", 0..n, |i| {
                let mut chains = out[i];
                for _ in 0..STEPS {
                    for chain in &mut chains {
                        *chain = chain.mul_add(scale, shift);
                    }
                }
                out[i] = chains;
            })
        })?;
        // Long enough to hide the launch.
        if seconds > 0.002 || n >= 1 << 22 {
            return Ok((2 * CHAINS * STEPS * n) as f64 / seconds / 1e9);
        }
        n *= 4;
    }
}

pub fn measure(dev: &Device) -> Result<Limits> {
    Ok(Limits { gb_per_second: gb_per_second(dev)?, gflops: gflops(dev)? })
}
