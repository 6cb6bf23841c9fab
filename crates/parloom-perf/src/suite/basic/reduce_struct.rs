//! The centre and the bounding box of points in the plane.

use crate::suite::blocked::blocks;
use crate::suite::prelude::*;

pub struct ReduceStruct {
    x: Array<f64, 1>,
    y: Array<f64, 1>,
    /// The centre, and the lower and upper corners.
    results: [[f64; 2]; 3],
}

impl Kernel for ReduceStruct {
    const NAME: &str = "Basic_REDUCE_STRUCT";
    const DEFAULT_REPS: usize = 50;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 16 * n, flops: 2 * n + 2, memory: 16 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        let line = |label, length: f64| inputs.array(label, [n], |i| i as f64 * (length / n as f64));
        Ok(Self { x: line("x", 100.0)?, y: line("y", 50.0)?, results: [[0.0; 2]; 3] })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read x, y);
        let [mut total, mut lower, mut upper] = [0.0, f64::INFINITY, f64::NEG_INFINITY].map(|start| [start; 2]);
        for block in blocks(x.len()) {
            let mut part = [0.0; 2];
            for (x, y) in x[block.clone()].iter().zip(&y[block]) {
                for (axis, value) in [*x, *y].into_iter().enumerate() {
                    part[axis] += value;
                    lower[axis] = lower[axis].min(value);
                    upper[axis] = upper[axis].max(value);
                }
            }
            total = [total[0] + part[0], total[1] + part[1]];
        }
        self.results = [total.map(|total| total / x.len() as f64), lower, upper];
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let n = self.x.len();
        let (total, lower, upper) = parallel_reduce!(dev, Self::NAME, 0..n, (Sum, Min, Max), |i| {
            let point = [self.x[i], self.y[i]];
            (point, point, point)
        })?;
        self.results = [total.map(|total| total / n as f64), lower, upper];
        Ok(())
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        self.results.as_flattened().iter().for_each(|result| sum.scalar(*result));
        Ok(())
    }
}
