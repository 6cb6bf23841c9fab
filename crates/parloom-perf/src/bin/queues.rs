//! What recordings, fusion, pinned memory and a second queue gain.
//! Prints `test,variant,median_us,host_us,figure`: `host_us` is the part before the fence, and the figure has its unit.
//! Argument: `small` for sizes that suit a CPU.
use std::time::{Duration, Instant};

use parloom::prelude::*;
use parloom::{Pinned, Result};

const WARM_UP: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
struct Times {
    all_us: f64,
    host_us: f64,
}

/// The medians of `run` followed by a fence of each queue.
fn time(queues: &[&Device], repeats: usize, mut run: impl FnMut() -> Result<()>) -> Result<Times> {
    let mut once = || {
        let start = Instant::now();
        run()?;
        let host = start.elapsed();
        queues.iter().try_for_each(|queue| queue.fence()).map(|()| [start.elapsed(), host])
    };
    once()?;
    let (begun, mut samples) = (Instant::now(), Vec::new());
    while begun.elapsed() < WARM_UP {
        once()?;
    }
    for _ in 0..repeats {
        samples.push(once()?);
    }
    let [all_us, host_us] = [0, 1].map(|part| {
        samples.sort_by_key(|sample| sample[part]);
        samples[repeats / 2][part].as_secs_f64() * 1e6
    });
    Ok(Times { all_us, host_us })
}

fn row(test: &str, variant: &str, Times { all_us, host_us }: Times, figure: f64, unit: &str) {
    println!("{test},{variant},{all_us:.1},{host_us:.1},{figure:.3} {unit}");
}

/// 1,000 launches over 1,000 elements, in which the scalar of none, one or all changes between runs.
fn replay(dev: &Device) -> Result<()> {
    const LAUNCHES: usize = 1000;
    let (mut a, mut expected, mut runs) = (Array::<f64, 1>::zeros(dev, "a", [1000])?, 0.0, 0.0);
    let mut steps = |dev: &Device, changing: usize| {
        runs += 1.0;
        (0..LAUNCHES).try_for_each(|launch| {
            let amount = if launch < changing { runs } else { 1.0 };
            expected += amount;
            parallel_for!(dev, "touch", 0..1000_usize, |i| a[i] += amount)
        })
    };
    let show = |variant, times: Times| row("launches", variant, times, times.all_us / LAUNCHES as f64, "us each");
    show("queued", time(&[dev], 101, || steps(dev, 0))?);
    for (variant, changing) in [("replayed", 0), ("replayed_one_changing", 1), ("replayed_all_changing", LAUNCHES)] {
        let mut recording = Recording::new(dev);
        show(variant, time(&[dev], 101, || recording.run(|dev| steps(dev, changing)))?);
    }
    assert_eq!(a.to_vec()?, [expected; 1000]);
    Ok(())
}

/// The cells of a cube of that side, with a halo of one, that go to each of 26 neighbours and that come from it.
fn halo_lists(side: u32) -> impl Iterator<Item = [Vec<u32>; 2]> {
    let sides = [[1..2, side + 1..side + 2], [1..side + 1, 1..side + 1], [side..side + 1, 0..1]];
    (0..27).filter(|neighbour| *neighbour != 13).map(move |neighbour: usize| {
        [0, 1].map(|way| {
            let [x, y, z] = [neighbour / 9, neighbour / 3 % 3, neighbour % 3].map(|at| &sides[at][way]);
            let rows = x.clone().flat_map(|i| y.clone().map(move |j| i * (side + 2) + j));
            rows.flat_map(|row| z.clone().map(move |k| row * (side + 2) + k)).collect()
        })
    })
}

/// 3 fields are packed through an index list for each neighbour, and unpacked through parts of one list of halo cells.
fn halo(dev: &Device, side: u32) -> Result<()> {
    let (lists, cells): (Vec<_>, _) = (halo_lists(side).collect(), (side as usize + 2).pow(3));
    let start = |field: usize| (0..cells).map(|cell| (3 * cell + field) as f64).collect::<Vec<_>>();
    let ghosts: Vec<u32> = lists.iter().flat_map(|[_, received]| received.clone()).collect();
    let ghosts = UniqueIndices::from_slice(dev, "ghosts", &ghosts)?;
    let mut neighbours = Vec::new();
    for [sent, _] in &lists {
        let buffer = Array::<f64, 1>::zeros(dev, "buffer", [3 * sent.len()])?;
        neighbours.push((Array::from_slice(dev, "sent", [sent.len()], sent)?, buffer));
    }
    let (test, mut one_by_one) = (format!("halo_{side}"), None);
    for variant in ["one_by_one", "replayed", "fused", "fused_and_replayed"] {
        let fields = (0..3).map(|field| Array::from_slice(dev, "field", [cells], &start(field)));
        let (mut fields, mut recording) = (fields.collect::<Result<Vec<_>>>()?, Recording::new(dev));
        neighbours.iter_mut().try_for_each(|(_, buffer)| buffer.fill(0.0))?;
        let mut exchange = |dev: &Device| {
            for (sent, buffer) in &mut neighbours {
                let len = sent.len();
                for (number, field) in fields.iter().enumerate() {
                    let mut part = buffer.slice_mut(number * len..(number + 1) * len);
                    parallel_for!(dev, "pack", 0..len, |k| part[k] = field[sent[k]])?;
                }
            }
            let mut first = 0;
            for (sent, buffer) in &neighbours {
                let len = sent.len();
                for (number, field) in fields.iter_mut().enumerate() {
                    let part = buffer.slice(number * len..(number + 1) * len);
                    parallel_for!(dev, "unpack", 0..len, |k| field[ghosts[first + k]] = part[k])?;
                }
                first += len;
            }
            Ok(())
        };
        let times = time(&[dev], 301, || match variant {
            "one_by_one" => exchange(dev),
            "replayed" => recording.run(&mut exchange),
            "fused" => dev.fused(&mut exchange),
            _ => recording.run(|dev| dev.fused(&mut exchange)),
        })?;
        row(&test, variant, times, *one_by_one.get_or_insert(times.all_us) / times.all_us, "times faster");
        for (number, field) in fields.iter().enumerate() {
            let (found, mut expected) = (field.to_vec()?, start(number));
            for (from, to) in lists.iter().flat_map(|[sent, received]| sent.iter().zip(received)) {
                expected[*to as usize] = expected[*from as usize];
            }
            assert!(found == expected, "`{variant}` left a wrong halo");
        }
    }
    Ok(())
}

fn copies(dev: &Device, len: usize) -> Result<()> {
    let values: Vec<u32> = (0..len as u32).collect();
    let (sent, mut received) = (Pinned::from_slice(dev, "sent", &values)?, Pinned::<u32>::zeros(dev, "received", len)?);
    let mut a = Array::<u32, 1>::zeros(dev, "a", [len])?;
    let show = |test, variant, times: Times| row(test, variant, times, 4e-3 * len as f64 / times.all_us, "GB/s");
    show("upload", "pinned", time(&[dev], 21, || sent.copy_to(dev, .., a.view_mut()))?);
    show("download", "pinned", time(&[dev], 21, || received.copy_from(dev, .., a.view()))?);
    assert!(received.as_slice()? == values, "the copies changed the values");
    show("upload", "pageable", time(&[dev], 5, || a.copy_from_slice(&values))?);
    Ok(())
}

/// 16 chunks go up, through a kernel and down again, taking turns in three buffers.
fn overlap(dev: &Device, len: usize, rounds: u32) -> Result<()> {
    let (chunk, values) = (len / 16, (0..len as u32).collect::<Vec<_>>());
    let (sent, mut received) = (Pinned::from_slice(dev, "sent", &values)?, Pinned::<u32>::zeros(dev, "received", len)?);
    let (up, down, mut serial) = (dev.new_queue()?, dev.new_queue()?, None);
    for (variant, [up, down]) in [("one_queue", [dev, dev]), ("three_queues", [&up, &down])] {
        let mut buffers = (0..3).map(|_| Array::<u32, 1>::zeros(dev, "buffer", [chunk])).collect::<Result<Vec<_>>>()?;
        received.as_mut_slice()?.fill(0);
        let times = time(&[up, dev, down], 11, || {
            (0..16).try_for_each(|number| {
                let (buffer, range) = (&mut buffers[number % 3], number * chunk..(number + 1) * chunk);
                sent.copy_to(up, range.clone(), buffer.view_mut())?;
                parallel_for!(dev, "scramble", 0..chunk, |i| buffer[i] = scramble(buffer[i], rounds))?;
                received.copy_from(down, range, buffer.view())
            })
        })?;
        row("overlap", variant, times, *serial.get_or_insert(times.all_us) / times.all_us, "times faster");
        let mut samples = received.as_slice()?.iter().zip(&values).step_by(4099);
        assert!(samples.all(|(found, value)| *found == scramble(*value, rounds)), "`{variant}` gave wrong values");
    }
    Ok(())
}

#[portable]
fn scramble(mut value: u32, rounds: u32) -> u32 {
    for _ in 0..rounds {
        value = (value ^ (value >> 15)).wrapping_mul(0x2c1b_3c6d);
    }
    value
}

fn main() -> Result<()> {
    let is_small = std::env::args().nth(1).is_some_and(|size| size == "small");
    let (dev, (len, rounds)) = (Device::from_env()?, if is_small { (1 << 20, 4) } else { (64 << 20, 512) });
    replay(&dev)?;
    halo(&dev, 32)?;
    halo(&dev, 100)?;
    copies(&dev, len)?;
    overlap(&dev, len, rounds)
}
