//! Red-black Gauss-Seidel for Poisson's equation, on a grid whose boundary is a halo at the indices -1 and `n`.
//!
//! Each sweep updates one colour of a checkerboard in place. No point reads another of its own colour, which the
//! ownership check proves.

use parloom::prelude::*;

const N: isize = 62;
const SWEEPS: usize = 100;
const SPACING: f64 = 1.0 / (N + 1) as f64;
const SOURCE: f64 = -6.0;

/// The exact solution, which gives the boundary its values.
#[portable]
fn exact(i: isize, j: isize) -> f64 {
    let (x, y) = ((i + 1) as f64 * SPACING, (j + 1) as f64 * SPACING);
    x * x + 2.0 * y * y
}

fn solve(dev: &Device) -> parloom::Result<Vec<f64>> {
    let mut u = Array::<f64, 2>::zeros(dev, "u", [N as usize + 2; 2])?.shifted([-1, -1])?;
    parallel_for!(dev, "boundary", u.bounds(), |[i, j]| {
        if i < 0 || i == N || j < 0 || j == N {
            u[[i, j]] = exact(i, j);
        }
    })?;
    for sweep in 0..2 * SWEEPS {
        parallel_for!(dev, "relax", Checkerboard::new([0..N, 0..N], sweep % 2), |[i, j]| {
            let neighbours = u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]];
            u[[i, j]] = 0.25 * (neighbours + SOURCE * SPACING * SPACING);
        })?;
    }
    u.slice((0..N, 0..N)).to_vec()
}

/// The same sweeps in plain Rust, with the boundary computed where it is needed.
fn solve_serially() -> Vec<f64> {
    let mut u = vec![0.0; (N * N) as usize];
    for sweep in 0..2 * SWEEPS as isize {
        for (i, j) in (0..N * N).map(|at| (at / N, at % N)).filter(|(i, j)| (i + j + sweep) % 2 == 0) {
            let is_inside = |i, j| (0..N).contains(&i) && (0..N).contains(&j);
            let value = |(i, j)| if is_inside(i, j) { u[(i * N + j) as usize] } else { exact(i, j) };
            let neighbours: f64 = [(i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)].into_iter().map(value).sum();
            u[(i * N + j) as usize] = 0.25 * (neighbours + SOURCE * SPACING * SPACING);
        }
    }
    u
}

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let (found, expected) = (solve(&dev)?, solve_serially());
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(&expected).enumerate() {
        assert!((found - expected).abs() < 1e-12, "point {at} is {found}, not {expected}");
    }
    println!("{SWEEPS} red-black sweeps of {N} x {N} points on {dev} match the serial ones");
    Ok(())
}
