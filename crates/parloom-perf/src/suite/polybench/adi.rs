//! A step of the alternating-direction implicit method for 2-D diffusion: a tridiagonal solve along every column, and
//! then along every row. The ends of each line are held at 1.

use crate::suite::prelude::*;
use crate::suite::sides::square_side;

const END: f64 = 1.0;
const TIME_STEP: f64 = 0.25;

/// The diffusion numbers of a half step, which is implicit along the lines and explicit across them.
#[derive(Clone, Copy, Portable)]
struct Scheme {
    along: f64,
    across: f64,
}

impl Scheme {
    fn half_steps(n: usize) -> [Self; 2] {
        let spacing = 1.0 / n as f64;
        let [first, second] = [2.0, 1.0].map(|diffusivity| diffusivity * TIME_STEP / (spacing * spacing) / 2.0);
        [Self { along: first, across: second }, Self { along: second, across: first }]
    }
}

#[portable]
impl Scheme {
    /// The slope and intercept of an equation, from those of the one before it and the old values across the line.
    fn eliminate(self, (slope, intercept): (f64, f64), old: [f64; 3]) -> (f64, f64) {
        let source = self.across * old[0] + (1.0 - 2.0 * self.across) * old[1] + self.across * old[2];
        let pivot = 1.0 + 2.0 * self.along - self.along * slope;
        (self.along / pivot, (source + self.along * intercept) / pivot)
    }
}

pub struct Adi {
    u: Array<f64, 2>,
    v: Array<f64, 2>,
    /// For each line, Thomas's algorithm reduces equation j to x(j) = slope(j) x(j + 1) + intercept(j).
    slopes: Array<f64, 2>,
    intercepts: Array<f64, 2>,
}

impl Kernel for Adi {
    const NAME: &str = "Polybench_ADI";
    const DEFAULT_REPS: usize = 16;

    fn work(size: usize) -> Work {
        let inner = square_side(size);
        let n = inner + 2;
        Work {
            problem_size: inner * inner,
            bytes: 96 * inner * (inner + 1),
            flops: 26 * inner * inner,
            memory: 32 * n * n,
        }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let shape = [square_side(size) + 2; 2];
        Ok(Self {
            u: inputs.constant("u", shape, 0.0)?,
            v: inputs.ramp("v", shape)?,
            slopes: Array::zeros(inputs.dev, "slopes", Layout::row_per_iteration(shape))?,
            intercepts: Array::zeros(inputs.dev, "intercepts", Layout::row_per_iteration(shape))?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        let [n, _] = self.u.shape();
        slices!(self; write u, v, slopes, intercepts);
        let mut solve = |scheme: Scheme, old: &[f64], new: &mut [f64], [across, along]: [usize; 2]| {
            for i in 1..n - 1 {
                let (slopes, intercepts) = (&mut slopes[i * n..][..n], &mut intercepts[i * n..][..n]);
                let mut reduced = (0.0, END);
                for j in 1..n - 1 {
                    reduced = scheme.eliminate(reduced, [i - 1, i, i + 1].map(|i| old[i * across + j * along]));
                    (slopes[j], intercepts[j]) = reduced;
                }
                let mut value = END;
                for j in (1..n - 1).rev() {
                    value = slopes[j] * value + intercepts[j];
                    new[i * across + j * along] = value;
                }
                new[i * across] = END;
                new[i * across + (n - 1) * along] = END;
            }
        };
        let [columns, rows] = Scheme::half_steps(n);
        solve(columns, u, v, [1, n]);
        solve(rows, v, u, [n, 1]);
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let Self { u, v, slopes, intercepts } = self;
        let [n, _] = u.shape();
        let mut solve = |scheme: Scheme, old: View<f64, 2>, mut new: ViewMut<f64, 2>| {
            parallel_for!(dev, Self::NAME, 1..n - 1, |i| {
                let mut reduced = (0.0, END);
                for j in 1..n - 1 {
                    reduced = scheme.eliminate(reduced, [old[[i - 1, j]], old[[i, j]], old[[i + 1, j]]]);
                    (slopes[[i, j]], intercepts[[i, j]]) = reduced;
                }
                let mut value = END;
                for j in (1..n - 1).rev() {
                    value = slopes[[i, j]] * value + intercepts[[i, j]];
                    new[[i, j]] = value;
                }
                new[[i, 0]] = END;
                new[[i, n - 1]] = END;
            })
        };
        let [columns, rows] = Scheme::half_steps(n);
        solve(columns, u.view().transposed(), v.view_mut().transposed())?;
        solve(rows, v.view(), u.view_mut())
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.u)
    }
}
