//! A histogram without atomics: each running iteration borrows a token, and counts into that token's own row.

use parloom::prelude::*;

const BINS: usize = 10;

/// The last digit of the square of `i`.
#[portable]
fn digit(i: usize) -> usize {
    i * i % BINS
}

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let n: usize = 10_000_000;

    let tokens = UniqueToken::new(&dev)?;
    let rows = tokens.len();
    let mut tallies = Array::<u64, 2>::zeros(&dev, "tallies", [rows, BINS])?;
    parallel_for!(dev, "tally", 0..n, |i| tokens.with(|token| tallies[[token, digit(i)]] += 1))?;

    let mut counts = [0; BINS];
    for (bin, count) in counts.iter_mut().enumerate() {
        *count = parallel_reduce!(dev, "add_rows", 0..rows, Sum, |row| tallies[[row, bin]])?;
    }

    let mut expected = [0; BINS];
    (0..n).for_each(|i| expected[digit(i)] += 1);
    assert_eq!(counts, expected);
    println!("last digits of {n} squares, with {rows} tokens on {dev}: {counts:?}");
    Ok(())
}
