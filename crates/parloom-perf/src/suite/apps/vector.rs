//! Vectors in 3-D.

use std::ops::{Add, Mul, Sub};

use parloom::prelude::*;

#[derive(Clone, Copy, Portable)]
pub struct Vector {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

#[portable]
pub fn vector(x: f64, y: f64, z: f64) -> Vector {
    Vector { x, y, z }
}

#[portable]
impl Vector {
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    pub fn cross(self, other: Self) -> Self {
        vector(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }
}

#[portable]
impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        vector(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

#[portable]
impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        vector(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

#[portable]
impl Mul<f64> for Vector {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        vector(self.x * factor, self.y * factor, self.z * factor)
    }
}
