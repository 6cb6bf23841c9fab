//! The products of a square matrix and a vector, which several kernels share.

use crate::suite::prelude::*;

/// The team's element of A x.
#[portable]
pub fn row_product(team: Team, a: View<f64, 2>, x: View<f64, 1>) -> f64 {
    team.reduce(0..x.len(), Sum, |j| a[[team.index(), j]] * x[j])
}

/// The team's element of Aᵀ x.
#[portable]
pub fn column_product(team: Team, a: View<f64, 2>, x: View<f64, 1>) -> f64 {
    team.reduce(0..x.len(), Sum, |i| a[[i, team.index()]] * x[i])
}

/// The elements of A x, serially.
pub fn row_products(a: &[f64], x: &[f64]) -> impl Iterator<Item = f64> {
    a.chunks(x.len()).map(move |row| row.iter().zip(x).map(|(a, x)| a * x).sum())
}

/// The elements of Aᵀ x, serially.
pub fn column_products(a: &[f64], x: &[f64]) -> impl Iterator<Item = f64> {
    (0..x.len()).map(move |j| a[j..].iter().step_by(x.len()).zip(x).map(|(a, x)| a * x).sum())
}
