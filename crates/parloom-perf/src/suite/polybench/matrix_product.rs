//! The product of two matrices, which three kernels share.

use crate::suite::prelude::*;

const TILE: usize = 16;

/// The inner extent of a product whose result has `side` rows. At 1,000 rows it is `per_thousand`.
pub fn inner_extent(per_thousand: u32, side: usize) -> usize {
    (f64::from(per_thousand) / 1000.0 * side as f64) as usize
}

#[portable]
fn element_or_zero(matrix: View<f64, 2>, i: usize, j: usize) -> f64 {
    let [rows, columns] = matrix.shape();
    if i < rows && j < columns { matrix[[i, j]] } else { 0.0 }
}

/// Every element of the result is `scale` times that of `left` × `right`, plus `shift`.
pub struct MatrixProduct<'a> {
    pub left: &'a Array<f64, 2>,
    pub right: &'a Array<f64, 2>,
    pub scale: f64,
    pub shift: f64,
}

impl<'a> MatrixProduct<'a> {
    pub fn of(left: &'a Array<f64, 2>, right: &'a Array<f64, 2>) -> Self {
        Self { left, right, scale: 1.0, shift: 0.0 }
    }

    pub fn base_seq(self, result: &mut Array<f64, 2>) -> Result<()> {
        let [inner, columns] = self.right.shape();
        slices!(self; read left, right);
        let mut result = result.host_mut()?;
        let result = result.memory_mut().expect("the suite's arrays have no gaps");
        for (sums, factors) in result.chunks_mut(columns).zip(left.chunks(inner)) {
            sums.fill(self.shift);
            for (factor, row) in factors.iter().zip(right.chunks(columns)) {
                sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += self.scale * factor * value);
            }
        }
        Ok(())
    }

    /// A team computes a tile of the result, from tiles of the factors in its scratch.
    pub fn parloom(self, dev: &Device, label: &str, result: &mut Array<f64, 2>) -> Result<()> {
        let Self { left, right, scale, shift } = self;
        let [rows, columns] = result.shape();
        let (across, steps) = (columns.div_ceil(TILE), left.shape()[1].div_ceil(TILE));
        parallel_for!(dev, label, Teams::new(rows.div_ceil(TILE) * across), |team| {
            let (top, first) = (team.index() / across * TILE, team.index() % across * TILE);
            let mut factors = team.unfilled_scratch::<f64, 3>([2, TILE, TILE]);
            let mut sums = team.scratch::<f64, 2>([TILE, TILE]);
            for step in 0..steps {
                team.for_each([0..TILE, 0..TILE], |[i, j]| {
                    factors[[0, i, j]] = element_or_zero(left.view(), top + i, step * TILE + j);
                    factors[[1, i, j]] = element_or_zero(right.view(), step * TILE + i, first + j);
                });
                team.for_each([0..TILE, 0..TILE], |[i, j]| {
                    sums[[i, j]] += (0..TILE).map(|k| factors[[0, i, k]] * factors[[1, k, j]]).sum::<f64>();
                });
            }
            team.for_each([0..TILE, 0..TILE], |[i, j]| {
                if top + i < rows && first + j < columns {
                    result[[top + i, first + j]] = scale * sums[[i, j]] + shift;
                }
            });
        })
    }
}
