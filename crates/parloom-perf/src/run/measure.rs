//! Timing one variant of one kernel on one device.

use std::time::Instant;

use parloom::{Device, Result};

use super::heap;
use super::options::Job;
use crate::results::{Overheads, Row};
use crate::suite::{Inputs, Variant};

/// How often a loop that compiled is taken as more warm-up. After that its compiles are reported.
const RETRIES: usize = 2;

/// Makes the data, and times the job's repetitions and one fence after them.
pub fn timed_loop(job: Job, variant: Variant, dev: &Device) -> Result<Row> {
    let mut instance = (job.entry.new)(&mut Inputs::new(dev, job.reps), job.size)?;
    dev.fence()?;
    let (before, heap_before, start) = (dev.counts(), heap::allocations(), Instant::now());
    instance.repeat(variant, dev, job.reps)?;
    let (counts, heap_allocations) = (dev.counts().since(before), heap::allocations() - heap_before);
    dev.fence()?;
    let elapsed = start.elapsed();

    let work = (job.entry.work)(job.size);
    Ok(Row {
        kernel: job.entry.name.into(),
        variant: variant.name().into(),
        device: dev.name().into(),
        model: dev.to_string(),
        problem_size: work.problem_size as u64,
        reps: job.reps as u64,
        // A clock may not tick during an empty loop.
        time_us: elapsed.as_nanos().max(1) as f64 / 1e3 / job.reps as f64,
        checksum: instance.checksum()?,
        launches: counts.launches,
        overheads: Some(Overheads([
            counts.allocations,
            heap_allocations,
            counts.copies,
            counts.waits,
            counts.compiles,
        ])),
        bytes: work.bytes as u64,
        flops: work.flops as u64,
        ..Row::default()
    })
}

/// Warms the kernel up on data of its own, and then times it.
pub fn measure(job: Job, variant: Variant, dev: &Device) -> Result<Row> {
    let compiled = |row: &Row| row.overheads.is_some_and(|overheads| overheads.compiles() > 0);
    let mut warm_ups = vec![timed_loop(Job { reps: 1, ..job }, variant, dev)?];
    let mut row = timed_loop(job, variant, dev)?;
    // A kernel is compiled again when it becomes hot, which can happen in any repetition.
    while compiled(&row) && warm_ups.len() <= RETRIES {
        warm_ups.push(std::mem::replace(&mut row, timed_loop(job, variant, dev)?));
    }
    let excess = |warm_up: &Row| (warm_up.time_us - row.time_us).max(0.0) * warm_up.reps as f64;
    let compile_us =
        warm_ups.iter().filter(|warm_up| compiled(warm_up)).fold(0.0, |sum, warm_up| sum + excess(warm_up));
    Ok(Row { compile_us, ..row })
}
