//! A 17 x 17 blur through two-dimensional views, with the image taken to be zero beyond its edges.

use parloom::prelude::*;

const WIDTH: usize = 17;
const RADIUS: usize = WIDTH / 2;

fn blur(dev: &Device, image: View<i32, 2>, weights: View<i32, 2>, mut out: ViewMut<i32, 2>) -> parloom::Result<()> {
    let [rows, columns] = image.shape();
    parallel_for!(dev, "blur", [0..rows, 0..columns], |[i, j]| {
        let mut sum = 0;
        for p in 0..WIDTH {
            for q in 0..WIDTH {
                if i + p >= RADIUS && i + p < rows + RADIUS && j + q >= RADIUS && j + q < columns + RADIUS {
                    sum += weights[[p, q]] * image[[i + p - RADIUS, j + q - RADIUS]];
                }
            }
        }
        out[[i, j]] = sum;
    })
}

// Kernels and plain Rust can both call a `#[portable]` function.
#[portable]
fn pixel(i: usize, j: usize) -> i32 {
    ((i * i + 7 * j) % 256) as i32
}

/// A tent, highest in the middle.
#[portable]
fn weight(p: usize, q: usize) -> i32 {
    ((p + 1).min(WIDTH - p) * (q + 1).min(WIDTH - q)) as i32
}

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let (rows, columns): (usize, usize) = (1080, 1920);
    let mut image = Array::<i32, 2>::zeros(&dev, "image", [rows, columns])?;
    let mut weights = Array::<i32, 2>::zeros(&dev, "weights", [WIDTH, WIDTH])?;
    let mut out = Array::<i32, 2>::zeros(&dev, "out", [rows, columns])?;
    parallel_for!(dev, "image", [0..rows, 0..columns], |[i, j]| image[[i, j]] = pixel(i, j))?;
    parallel_for!(dev, "weights", [0..WIDTH, 0..WIDTH], |[p, q]| weights[[p, q]] = weight(p, q))?;

    blur(&dev, image.view(), weights.view(), out.view_mut())?;

    // Check corners, edges and the middle against plain Rust.
    let near = |centre: usize, len: usize| centre.saturating_sub(RADIUS)..len.min(centre + RADIUS + 1);
    for i in [0, 3, rows / 2, rows - 1] {
        for j in [0, 5, columns / 2, columns - 1] {
            let window = near(i, rows).flat_map(|y| near(j, columns).map(move |x| (y, x)));
            let expected: i32 = window.map(|(y, x)| weight(y + RADIUS - i, x + RADIUS - j) * pixel(y, x)).sum();
            assert_eq!(out.get([i, j])?, expected, "pixel [{i}, {j}] is wrong");
        }
    }
    println!("{WIDTH} x {WIDTH} blur of {rows} x {columns} pixels on {dev}: it matches plain Rust");
    Ok(())
}
