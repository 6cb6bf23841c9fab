//! Counts each particle's neighbours through a cell list, and checks some of the counts against a search of all pairs.

use parloom::prelude::*;
use parloom::sort::bin_sort;

const PARTICLES: usize = 20_000;
/// Cells along each axis. Positions are integers, so every device finds the same neighbours.
const SIDE: i32 = 16;
const CUTOFF: i32 = 1000;

#[portable]
fn coordinate(seed: usize) -> i32 {
    let x = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as i32 % (SIDE * CUTOFF)
}

#[portable]
fn cell_number([x, y, z]: [i32; 3]) -> i32 {
    (x * SIDE + y) * SIDE + z
}

#[portable]
fn are_near(a: [i32; 3], b: [i32; 3]) -> bool {
    (0..3).map(|axis| (a[axis] - b[axis]).pow(2)).sum::<i32>() < CUTOFF * CUTOFF
}

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let mut positions = Array::<[i32; 3], 1>::unfilled(&dev, "positions", [PARTICLES])?;
    let mut cells = Array::<i32, 1>::unfilled(&dev, "cells", [PARTICLES])?;
    parallel_for!(dev, "place", 0..PARTICLES, |i| {
        positions[i] = std::array::from_fn(|axis| coordinate(3 * i + axis));
        cells[i] = cell_number(positions[i].map(|x| x / CUTOFF));
    })?;

    let (offsets, members) = bin_sort(cells.view(), SIDE.pow(3) as usize)?;
    let mut sorted = Array::<[i32; 3], 1>::unfilled(&dev, "sorted", [PARTICLES])?;
    parallel_for!(dev, "gather", 0..PARTICLES, |k| sorted[k] = positions[members[k]])?;

    // The members are unique indices, so each iteration owns the particle that it writes.
    let mut neighbours = Array::<u32, 1>::unfilled(&dev, "neighbours", [PARTICLES])?;
    let ends = parallel_reduce!(dev, "count", 0..PARTICLES, Sum, |k| {
        let [xs, ys, zs] = sorted[k].map(|x| [(x / CUTOFF - 1).max(0), (x / CUTOFF + 1).min(SIDE - 1)]);
        let mut near = 0;
        for x in xs[0]..=xs[1] {
            for y in ys[0]..=ys[1] {
                for other in offsets[cell_number([x, y, zs[0]])]..offsets[cell_number([x, y, zs[1]]) + 1] {
                    near += u32::from(are_near(sorted[k], sorted[other]));
                }
            }
        }
        neighbours[members[k]] = near - 1;
        near - 1
    })?;
    let fullest = parallel_reduce!(dev, "fullest", 0..offsets.rows(), Max, |cell| offsets[cell + 1] - offsets[cell])?;

    let (positions, neighbours) = (positions.to_vec()?, neighbours.to_vec()?);
    for i in (0..PARTICLES).step_by(97) {
        let near = positions.iter().filter(|other| are_near(positions[i], **other)).count();
        assert_eq!(neighbours[i] as usize, near - 1, "the neighbours of particle {i}");
    }
    println!("{PARTICLES} particles in {} cells, at most {fullest} in one, make {} pairs", offsets.rows(), ends / 2);
    Ok(())
}
