//! Outside reproducible mode, one device still gives the same bits in every run, whatever was tuned or cached.

use std::hash::{DefaultHasher, Hash, Hasher};

use parloom::Result;
use parloom::prelude::*;

use crate::child::output_of;
use crate::{is_host, rough};

#[test]
#[ignore = "the other tests run this in a process with an environment of its own"]
fn child() -> Result<()> {
    let (dev, mut digest) = (Device::from_env()?, DefaultHasher::new());
    for (n, m, reach) in [(70, 131, 3), (257, 300, 2)] {
        let a = Array::from_slice(&dev, "a", [n, m], &rough(n * m))?;
        let mut out = Array::<f64, 2>::zeros(&dev, "out", [n, m])?;
        // Constant sizes let the device's compiler unroll these loops, and fold what is computed from their counters.
        let sum = parallel_reduce!(dev, "sum", [0..n, 0..m - reach], Sum, |[i, j]| {
            let mut term = a[[i, j]] / m as f64;
            for k in 1..=reach {
                term += a[[i, j + k]] * (0.1 * k as f64 + 0.7) - a[[i, j]] * term;
            }
            term
        })?;
        let total = parallel_scan!(
            dev,
            "scan",
            [0..n, 1..m],
            Sum,
            |[i, j]| a[[i, j]] * a[[i, j - 1]] + 0.3,
            |at, before, _| out[at] = before
        )?;
        parallel_for!(dev, "rows", Teams::new(n), |team| {
            let i = team.index();
            let row = team.reduce(0..m, Sum, |j| a[[i, j]] * 0.1 + a[[i, m - 1 - j]]);
            team.single(|| out[[i, 0]] = row);
        })?;
        out.to_vec()?.into_iter().chain([sum, total]).for_each(|value| value.to_bits().hash(&mut digest));
    }
    println!("digest {:016x}", digest.finish());
    Ok(())
}

#[test]
fn sums_and_scans_keep_their_bits_in_another_process_and_once_they_are_hot() -> Result<()> {
    let run = |specialise| {
        let variables = [
            ("PARLOOM_SPECIALISE", specialise),
            ("PARLOOM_REPRODUCIBLE", "0"),
            ("PARLOOM_EXPLAIN", "1"),
            ("PARLOOM_CHECK_COMPILE", ""),
        ];
        let printed = output_of("repeatable::child", &variables);
        (printed.split_once("digest ").unwrap().1[..16].to_owned(), printed.matches("specialised: ").count())
    };
    let ((cold, none), hot) = (run("never"), run("always"));
    assert_eq!(run("never"), (cold.clone(), 0));
    assert_eq!((none, hot), (0, (cold, if is_host(&Device::from_env()?) { 0 } else { 6 })));
    Ok(())
}
