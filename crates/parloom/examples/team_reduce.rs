//! A matrix-vector product, with a team of threads for each row.

use parloom::prelude::*;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let n: usize = 2000;
    let mut matrix = Array::<f64, 2>::zeros(&dev, "matrix", [n, n])?;
    let x = Array::from_slice(&dev, "x", [n], &vec![2.0_f64; n])?;
    let mut y = Array::<f64, 1>::zeros(&dev, "y", [n])?;
    parallel_for!(dev, "init", [0..n, 0..n], |[i, j]| matrix[[i, j]] = (i + j) as f64)?;

    parallel_for!(dev, "matvec", Teams::new(n), |team| {
        let i = team.index();
        let dot = team.reduce(0..n, Sum, |j| matrix[[i, j]] * x[j]);
        team.single(|| y[i] = dot);
    })?;

    // These are sums of small whole numbers, so they are exact in any order.
    for (i, dot) in y.to_vec()?.into_iter().enumerate() {
        assert_eq!(dot, (n * (2 * i + n - 1)) as f64, "row {i} is wrong");
    }
    println!("{n} x {n} matrix-vector product on {dev}: every row is right");
    Ok(())
}
