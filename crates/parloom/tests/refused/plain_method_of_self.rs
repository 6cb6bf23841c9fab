//! Must not compile. The method is not `#[portable]`, and neither is the struct that holds the arrays.
use parloom::prelude::*;

struct Solver {
    u: Array<f64, 1>,
    dx: f64,
}

impl Solver {
    fn area(&self) -> f64 {
        self.dx * self.dx
    }

    fn mass(&self, dev: &Device) -> parloom::Result<f64> {
        parallel_reduce!(dev, "mass", 0..self.u.len(), Sum, |i| self.u[i] * self.area())
    }
}

#[derive(Clone, Copy, Portable)]
struct Gas {
    gamma: f64,
}

impl Gas {
    fn pressure(&self, energy: f64) -> f64 {
        (self.gamma - 1.0) * energy
    }

    fn total(&self, dev: &Device) -> parloom::Result<f64> {
        parallel_reduce!(dev, "total", 0..9, Sum, |i| self.pressure(i as f64))
    }
}

fn main() {}
