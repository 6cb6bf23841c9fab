//! Three outputs of two inputs: all -x - y, or the product, the sum and the difference.

use crate::suite::prelude::*;

#[portable]
fn outputs<const DISTINCT: bool>(x: f64, y: f64) -> [f64; 3] {
    if DISTINCT { [x * y, x + y, x - y] } else { [-x - y; 3] }
}

pub struct ThreeOutputs<const DISTINCT: bool> {
    p: Array<f64, 1>,
    q: Array<f64, 1>,
    r: Array<f64, 1>,
    x: Array<f64, 1>,
    y: Array<f64, 1>,
}

impl<const DISTINCT: bool> Kernel for ThreeOutputs<DISTINCT> {
    const NAME: &str = if DISTINCT { "Basic_MULADDSUB" } else { "Basic_INIT3" };
    const DEFAULT_REPS: usize = if DISTINCT { 350 } else { 500 };
    const TOLERANCE: Tolerance = if DISTINCT { Tolerance::Tight } else { Tolerance::Normal };

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 40 * n, flops: if DISTINCT { 3 * n } else { n }, memory: 40 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        let [p, q, r] = ["p", "q", "r"].map(|label| inputs.constant(label, [n], 0.0));
        Ok(Self { p: p?, q: q?, r: r?, x: inputs.ramp("x", [n])?, y: inputs.ramp("y", [n])? })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read x, y; write p, q, r);
        for ((((p, q), r), x), y) in p.iter_mut().zip(q).zip(r).zip(x).zip(y) {
            [*p, *q, *r] = outputs::<DISTINCT>(*x, *y);
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, 0..self.x.len(), |i| {
            [self.p[i], self.q[i], self.r[i]] = outputs::<DISTINCT>(self.x[i], self.y[i]);
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        [&self.p, &self.q, &self.r].into_iter().try_for_each(|output| sum.array(output))
    }
}
