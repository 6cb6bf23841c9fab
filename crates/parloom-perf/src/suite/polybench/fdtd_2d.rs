//! A step of Yee's scheme for Maxwell's equations in 2-D, with a source along one edge.

use crate::suite::prelude::*;
use crate::suite::sides::square_side;

const PERIOD: usize = 40;
const ELECTRIC: f64 = 0.5;
const MAGNETIC: f64 = 0.7;

pub struct Fdtd2d {
    hz: Array<f64, 2>,
    ex: Array<f64, 2>,
    ey: Array<f64, 2>,
    /// A value for each step, over and over.
    source: Array<f64, 1>,
    steps: usize,
}

impl Kernel for Fdtd2d {
    const NAME: &str = "Polybench_FDTD_2D";
    const DEFAULT_SIZE: usize = 999_000;
    const DEFAULT_REPS: usize = 320;

    fn work(size: usize) -> Work {
        let n = square_side(size) + 1;
        Work {
            problem_size: n * (n - 1),
            bytes: 8 * (2 * n * n + 6 * n * (n - 1) + 2 * (n - 1) * (n - 1) + n + 1),
            flops: (n - 1) * (11 * n - 5),
            memory: 8 * (3 * n * n + PERIOD),
        }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let shape = [square_side(size) + 1; 2];
        Ok(Self {
            hz: inputs.constant("hz", shape, 0.0)?,
            ex: inputs.ramp("ex", shape)?,
            ey: inputs.ramp("ey", shape)?,
            source: inputs.ramp("source", [PERIOD])?,
            steps: 0,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        let [n, _] = self.hz.shape();
        slices!(self; read source; write hz, ex, ey);
        ey[..n].fill(source[self.steps % PERIOD]);
        self.steps += 1;
        for ((ey, here), before) in ey[n..].iter_mut().zip(&hz[n..]).zip(&*hz) {
            *ey -= ELECTRIC * (here - before);
        }
        for (ex, hz) in ex.chunks_mut(n).zip(hz.chunks(n)) {
            ex[1..].iter_mut().zip(hz.windows(2)).for_each(|(ex, hz)| *ex -= ELECTRIC * (hz[1] - hz[0]));
        }
        for i in 0..n - 1 {
            for at in i * n..(i + 1) * n - 1 {
                hz[at] -= MAGNETIC * (ex[at + 1] - ex[at] + ey[at + n] - ey[at]);
            }
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let Self { hz, ex, ey, source, steps } = self;
        let ([n, _], phase) = (hz.shape(), *steps % PERIOD);
        *steps += 1;
        parallel_for!(dev, "Polybench_FDTD_2D source", 0..n, |j| ey[[0, j]] = source[phase])?;
        parallel_for!(dev, "Polybench_FDTD_2D ey", [1..n, 0..n], |[i, j]| {
            ey[[i, j]] -= ELECTRIC * (hz[[i, j]] - hz[[i - 1, j]]);
        })?;
        parallel_for!(dev, "Polybench_FDTD_2D ex", [0..n, 1..n], |[i, j]| {
            ex[[i, j]] -= ELECTRIC * (hz[[i, j]] - hz[[i, j - 1]]);
        })?;
        parallel_for!(dev, "Polybench_FDTD_2D hz", [0..n - 1, 0..n - 1], |[i, j]| {
            hz[[i, j]] -= MAGNETIC * (ex[[i, j + 1]] - ex[[i, j]] + ey[[i + 1, j]] - ey[[i, j]]);
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.hz)
    }
}
