//! The volume and first moments of the part of a polyhedron that lies in a convex cell.
//!
//! The cell has upright walls, its floor at z = 0 and a plane roof. By the divergence theorem the part is a signed
//! sum of columns: one under each facet of the polyhedron, cut off by the cell.

use parloom::prelude::*;

use super::vector::{Vector, vector};

/// A triangle gains at most one vertex from each of four walls, the floor and the roof.
const MAX_VERTICES: usize = 9;

#[derive(Clone, Copy, Portable)]
pub struct Moments {
    pub volume: f64,
    /// The integral of position.
    pub first: Vector,
}

#[portable]
impl Moments {
    pub fn zero() -> Self {
        Self { volume: 0.0, first: vector(0.0, 0.0, 0.0) }
    }

    pub fn add(&mut self, factor: f64, other: Self) {
        self.volume += factor * other.volume;
        self.first = self.first + other.first * factor;
    }

    /// The volume and moments of the same body, moved by `shift`.
    pub fn moved(self, shift: Vector) -> [f64; 4] {
        let first = self.first + shift * self.volume;
        [self.volume, first.x, first.y, first.z]
    }
}

/// A convex polygon, whose vertices run anticlockwise as seen from outside the polyhedron.
#[derive(Clone, Copy, Portable)]
pub struct Polygon {
    vertices: [Vector; MAX_VERTICES],
    len: usize,
}

#[portable]
impl Polygon {
    pub fn triangle(a: Vector, b: Vector, c: Vector) -> Self {
        let mut vertices = [a; MAX_VERTICES];
        (vertices[1], vertices[2]) = (b, c);
        Self { vertices, len: 3 }
    }

    /// Keeps the part where `depth`, a linear function, is positive.
    pub fn clip(&mut self, depth: impl Fn(Vector) -> f64) {
        let (len, mut depths, mut deepest, mut inside) = (self.len, [0.0; MAX_VERTICES], 0, 0);
        for k in 0..len {
            depths[k] = depth(self.vertices[k]);
            deepest = if depths[k] > depths[deepest] { k } else { deepest };
            inside += usize::from(depths[k] > 0.0);
        }
        if inside == 0 || inside == len {
            self.len = inside;
            return;
        }
        // Only the run of vertices around the deepest is kept. Rounding may make others, but they lie in the plane.
        let old = self.vertices;
        let (before, after) =
            (|k: usize| if k == 0 { len - 1 } else { k - 1 }, |k: usize| if k + 1 == len { 0 } else { k + 1 });
        let crossing = |a: usize, b: usize| old[a] + (old[b] - old[a]) * (depths[a] / (depths[a] - depths[b]));
        let mut k = deepest;
        while depths[before(k)] > 0.0 {
            k = before(k);
        }
        self.vertices[0] = crossing(k, before(k));
        let mut kept = 1;
        while depths[k] > 0.0 {
            self.vertices[kept] = old[k];
            (kept, k) = (kept + 1, after(k));
        }
        self.vertices[kept] = crossing(before(k), k);
        self.len = kept + 1;
    }

    /// The column from the floor up to `height`, a linear function. It is negative if the polygon faces down.
    fn column(&self, height: impl Fn(Vector) -> f64) -> Moments {
        let top = |k: usize| vector(self.vertices[k].x, self.vertices[k].y, height(self.vertices[k]));
        let mut total = Moments::zero();
        for k in 2..self.len {
            let (a, b, c) = (top(0), top(k - 1), top(k));
            let (area, sum) = (0.5 * (b - a).cross(c - a).z, a + b + c);
            // Over a triangle, the mean of a product of linear functions is (Σ f g + Σ f Σ g) / 12.
            let mean = (a * a.z + b * b.z + c * c.z + sum * sum.z) * (1.0 / 12.0);
            total.add(area, Moments { volume: sum.z * (1.0 / 3.0), first: vector(mean.x, mean.y, 0.5 * mean.z) });
        }
        total
    }

    /// Adds the column under a facet that is already clipped to the walls. `roof` gives the cell's height at a point.
    pub fn add_column(&mut self, total: &mut Moments, roof: impl Fn(Vector) -> f64) {
        self.clip(|p| p.z);
        total.add(1.0, self.column(|p| p.z));
        self.clip(|p| p.z - roof(p));
        total.add(-1.0, self.column(|p| p.z));
        total.add(1.0, self.column(roof));
    }
}
