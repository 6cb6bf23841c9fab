//! The halo exchange of a periodic 3-D grid: 3 fields are packed for 26 neighbours and unpacked again.
//! A GPU runs the 156 small loops as a few fused launches.

use std::ops::Range;

use parloom::Result;
use parloom::prelude::*;

/// The cells along each axis. Index 0 and index `N + 1` are the halo.
const N: usize = 32;
const FIELDS: usize = 3;

/// Along one axis: the cells that are sent towards the lower side, neither or the upper side, and where they arrive.
const SIDES: [(Range<usize>, Range<usize>); 3] = [(1..2, N + 1..N + 2), (1..N + 1, 1..N + 1), (N..N + 1, 0..1)];

struct Message {
    field: usize,
    sent: [Range<usize>; 3],
    received: [Range<usize>; 3],
    buffer: Array<f64, 3>,
}

#[portable]
fn value(field: usize, [i, j, k]: [usize; 3]) -> f64 {
    (((field * 100 + i) * 100 + j) * 100 + k) as f64
}

fn exchange(dev: &Device, fields: &mut [Array<f64, 3>], messages: &mut [Message]) -> Result<()> {
    for Message { field, sent, buffer, .. } in &mut *messages {
        let [x, y, z] = sent.clone();
        let edge = fields[*field].slice((x, y, z));
        parallel_for!(dev, "pack", edge.shape().map(|len| 0..len), |at| buffer[at] = edge[at])?;
    }
    // With more than one process, the buffers would travel here.
    for Message { field, received, buffer, .. } in &*messages {
        let [x, y, z] = received.clone();
        let mut halo = fields[*field].slice_mut((x, y, z));
        parallel_for!(dev, "unpack", halo.shape().map(|len| 0..len), |at| halo[at] = buffer[at])?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut fields, mut messages) = (Vec::new(), Vec::new());
    for field in 0..FIELDS {
        let mut cells = Array::<f64, 3>::zeros(&dev, "field", [N + 2; 3])?;
        parallel_for!(dev, "init", [1..N + 1, 1..N + 1, 1..N + 1], |at| cells[at] = value(field, at))?;
        fields.push(cells);
        for sides in (0..27).map(|number| [number / 9, number / 3 % 3, number % 3]).filter(|sides| *sides != [1; 3]) {
            let (sent, received) = (sides.map(|side| SIDES[side].0.clone()), sides.map(|side| SIDES[side].1.clone()));
            let buffer = Array::zeros(&dev, "buffer", sent.clone().map(|range| range.len()))?;
            messages.push(Message { field, sent, received, buffer });
        }
    }

    let before = dev.counts();
    dev.fused(|dev| exchange(dev, &mut fields, &mut messages))?;
    let spent = dev.counts().since(before);

    for (field, cells) in fields.iter().enumerate() {
        for (at, found) in cells.to_vec()?.into_iter().enumerate() {
            let index = [at / (N + 2) / (N + 2), at / (N + 2) % (N + 2), at % (N + 2)];
            assert_eq!(found, value(field, index.map(|i| (i + N - 1) % N + 1)), "field {field} at {index:?}");
        }
    }
    println!("halo exchange on {dev}: {} loops in {} launches", spent.launches, spent.submissions);
    Ok(())
}
