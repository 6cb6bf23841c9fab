//! What views cost: the headline blur through rank-2 views, against the same blur with hand-written flat indices.
//! The two are timed in alternation. Prints `kernel,variant,median_us,result`. Argument: `small` for the CPU size.
use std::time::{Duration, Instant};

use parloom::Result;
use parloom::prelude::*;

const WIDTH: usize = 17;
const WARM_UP: Duration = Duration::from_secs(3);
const PAIRS: usize = 15;

fn through_views(dev: &Device, image: View<i32, 2>, weights: View<i32, 2>, out: &mut Array<i32, 2>) -> Result<()> {
    let [n, _] = image.shape();
    parallel_for!(dev, "blur_views", [0..n, 0..n], |[i, j]| {
        let mut sum = 0;
        for p in 0..WIDTH {
            for q in 0..WIDTH {
                if i + p < n && j + q < n {
                    sum += weights[[p, q]] * image[[i + p, j + q]];
                }
            }
        }
        out[[i, j]] = sum;
    })?;
    dev.fence()
}

fn flat(dev: &Device, n: usize, image: View<i32, 1>, weights: View<i32, 1>, out: &mut Array<i32, 1>) -> Result<()> {
    parallel_for!(dev, "blur_flat", [0..n, 0..n], |[i, j]| {
        let mut sum = 0;
        for p in 0..WIDTH {
            for q in 0..WIDTH {
                if i + p < n && j + q < n {
                    sum += weights[p * WIDTH + q] * image[(i + p) * n + j + q];
                }
            }
        }
        out[i * n + j] = sum;
    })?;
    dev.fence()
}

fn main() -> Result<()> {
    let n: usize = if std::env::args().nth(1).is_some_and(|size| size == "small") { 2000 } else { 10_000 };
    let dev = Device::from_env()?;
    let pixels: Vec<_> = (0..n * n).map(|at| ((3 * (at / n) + at % n) % 11) as i32).collect();
    let taps: Vec<_> = (0..WIDTH * WIDTH).map(|at| (1 + (at / WIDTH + 2 * (at % WIDTH)) % 3) as i32).collect();
    let image = Array::from_slice(&dev, "image", [n, n], &pixels)?;
    let weights = Array::from_slice(&dev, "weights", [WIDTH, WIDTH], &taps)?;
    let mut out = Array::zeros(&dev, "out", [n, n])?;
    let flat_image = Array::from_slice(&dev, "flat image", [n * n], &pixels)?;
    let flat_weights = Array::from_slice(&dev, "flat weights", [WIDTH * WIDTH], &taps)?;
    let mut flat_out = Array::zeros(&dev, "flat out", [n * n])?;

    let (begun, mut pairs) = (Instant::now(), Vec::new());
    while pairs.len() < PAIRS {
        let start = Instant::now();
        through_views(&dev, image.view(), weights.view(), &mut out)?;
        let between = Instant::now();
        flat(&dev, n, flat_image.view(), flat_weights.view(), &mut flat_out)?;
        if start - begun >= WARM_UP {
            pairs.push([between - start, between.elapsed()]);
        }
    }
    let blurred = out.to_vec()?;
    assert!(blurred == flat_out.to_vec()?, "the two blurs disagree");
    for (side, variant) in ["views", "flat"].into_iter().enumerate() {
        pairs.sort_by_key(|pair| pair[side]);
        println!("blur,{variant},{:.3},{}", pairs[PAIRS / 2][side].as_secs_f64() * 1e6, blurred[100 * n + 200]);
    }
    Ok(())
}
