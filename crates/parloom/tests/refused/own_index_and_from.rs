//! Must not compile. A device cannot run a user's `Index` or `From`.
use parloom::prelude::*;

#[derive(Clone, Copy, Portable)]
struct Vector([f64; 3]);

impl std::ops::Index<usize> for Vector {
    type Output = f64;

    fn index(&self, axis: usize) -> &f64 {
        &self.0[2 - axis]
    }
}

impl From<Vector> for f64 {
    fn from(vector: Vector) -> f64 {
        vector[0]
    }
}

fn launch(dev: &Device, v: Vector) -> parloom::Result<f64> {
    parallel_reduce!(dev, "index", 0..3_usize, Sum, |i| v[i])?;
    parallel_reduce!(dev, "from", 0..3, Sum, |_| f64::from(v))?;
    parallel_reduce!(dev, "into", 0..3, Sum, |_| -> f64 { v.into() })
}

fn main() {}
