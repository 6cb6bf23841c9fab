//! Portable items for the tests to use from outside their crate.

use std::ops::Add;

use parloom::prelude::*;

#[portable]
fn two<T: Number>() -> T {
    T::ONE + T::ONE
}

/// Half of a value.
#[portable]
pub fn damped<T: Number>(value: T) -> T {
    value / two()
}

/// A function of time.
#[portable]
pub trait Law {
    /// The value at `time`.
    fn at(&self, time: i32) -> i32;

    /// Twice that value.
    fn twice(&self, time: i32) -> i32 {
        self.at(time) * two::<i32>()
    }
}

/// Falls as one over the time.
#[derive(Clone, Copy, Portable)]
pub struct Decay(i32);

#[portable]
impl Decay {
    /// Has this value at time 1.
    pub fn new(start: i32) -> Self {
        Self(start)
    }
}

#[portable]
impl Law for Decay {
    fn at(&self, time: i32) -> i32 {
        self.0 / time
    }
}

#[portable]
impl Add for Decay {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// Cells along a line.
#[portable]
#[derive(Clone, Copy)]
pub struct Mesh<'a> {
    nodes: View<'a, f64, 1>,
}

impl<'a> Mesh<'a> {
    /// Has a cell between each node and the next.
    pub fn new(nodes: View<'a, f64, 1>) -> Self {
        Self { nodes }
    }
}

#[portable]
impl Mesh<'_> {
    /// The distance between a cell's nodes.
    pub fn width(&self, cell: usize) -> f64 {
        self.nodes[cell + 1] - self.nodes[cell]
    }
}
