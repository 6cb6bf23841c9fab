//! The integral of the inverse distance from a point, along a line, summed over the repetitions.

use crate::suite::blocked::sum_of;
use crate::suite::prelude::*;

#[derive(Clone, Copy, Portable)]
struct Line {
    first: f64,
    step: f64,
    y: f64,
    pole: [f64; 2],
}

#[portable]
impl Line {
    fn inverse_distance(&self, i: usize) -> f64 {
        let (dx, dy) = (self.first + i as f64 * self.step - self.pole[0], self.y - self.pole[1]);
        1.0 / (dx * dx + dy * dy).sqrt()
    }
}

pub struct TrapInt {
    n: usize,
    line: Line,
    total: f64,
}

impl Kernel for TrapInt {
    const NAME: &str = "Basic_TRAP_INT";
    const DEFAULT_REPS: usize = 50;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 0, flops: 10 * n, memory: 0 }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        let [second, first, pole_x, y, pole_y] = std::array::from_fn(|_| inputs.scalar());
        Ok(Self { n, line: Line { first, step: second - first, y, pole: [pole_x, pole_y] }, total: 0.0 })
    }

    fn base_seq(&mut self) -> Result<()> {
        self.total += self.line.step * sum_of(self.n, |i| self.line.inverse_distance(i));
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let line = self.line;
        self.total += line.step * parallel_reduce!(dev, Self::NAME, 0..self.n, Sum, |i| line.inverse_distance(i))?;
        Ok(())
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.scalar(self.total);
        Ok(())
    }
}
