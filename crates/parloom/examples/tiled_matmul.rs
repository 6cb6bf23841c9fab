//! A matrix product in which each team computes one tile of the result, from tiles of the factors in its scratch.
//!
//! The compiler places the barriers between loading the tiles and using them.

use parloom::prelude::*;

const TILE: usize = 16;

/// The sizes are no multiples of the tile's, so the tiles at the edges are partly empty.
const ROWS: usize = 150;
const INNER: usize = 70;
const COLUMNS: usize = 90;

#[portable]
fn element_or_zero(matrix: View<f64, 2>, row: usize, column: usize) -> f64 {
    let [rows, columns] = matrix.shape();
    if row < rows && column < columns { matrix[[row, column]] } else { 0.0 }
}

fn multiply(a: &Array<f64, 2>, b: &Array<f64, 2>) -> parloom::Result<Array<f64, 2>> {
    let (dev, [rows, inner], [_, columns]) = (a.device(), a.shape(), b.shape());
    let (across, steps) = (columns.div_ceil(TILE), inner.div_ceil(TILE));
    let mut c = Array::zeros(&dev, "c", [rows, columns])?;
    parallel_for!(dev, "tiled_matmul", Teams::new(rows.div_ceil(TILE) * across), |team| {
        let (top, left) = (team.index() / across * TILE, team.index() % across * TILE);
        let mut a_tile = team.scratch::<f64, 2>([TILE, TILE]);
        let mut b_tile = team.scratch::<f64, 2>([TILE, TILE]);
        let mut sums = team.scratch::<f64, 2>([TILE, TILE]);
        for step in 0..steps {
            team.for_each([0..TILE, 0..TILE], |[i, j]| {
                a_tile[[i, j]] = element_or_zero(a.view(), top + i, step * TILE + j);
                b_tile[[i, j]] = element_or_zero(b.view(), step * TILE + i, left + j);
            });
            team.for_each([0..TILE, 0..TILE], |[i, j]| {
                sums[[i, j]] += (0..TILE).map(|k| a_tile[[i, k]] * b_tile[[k, j]]).sum::<f64>();
            });
        }
        team.for_each([0..TILE, 0..TILE], |[i, j]| {
            if top + i < rows && left + j < columns {
                c[[top + i, left + j]] = sums[[i, j]];
            }
        });
    })?;
    Ok(c)
}

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    // Small whole numbers, so that every sum is exact in any order.
    let a: Vec<f64> = (0..ROWS * INNER).map(|at| (at * 7 % 11) as f64 - 5.0).collect();
    let b: Vec<f64> = (0..INNER * COLUMNS).map(|at| (at * 5 % 13) as f64 - 6.0).collect();
    let c = multiply(
        &Array::from_slice(&dev, "a", [ROWS, INNER], &a)?,
        &Array::from_slice(&dev, "b", [INNER, COLUMNS], &b)?,
    )?;

    let product = |at: usize| (0..INNER).map(|k| a[at / COLUMNS * INNER + k] * b[k * COLUMNS + at % COLUMNS]).sum();
    assert_eq!(c.to_vec()?, (0..ROWS * COLUMNS).map(product).collect::<Vec<f64>>());
    println!("the product of {ROWS} x {INNER} and {INNER} x {COLUMNS} on {dev} matches the serial one");
    Ok(())
}
