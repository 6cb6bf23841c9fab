//! The standard algorithms against those of Rust's slices and iterators.

use parloom::algorithm::*;
use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::inputs::{LENGTHS, assert_error, assert_same, cases, vector};

fn searches_agree(lengths: &[usize]) -> Result<()> {
    let dev = Device::from_env()?;
    for values in cases(lengths) {
        let (array, limit) = (vector(&dev, "values", &values)?, values.last().copied().unwrap_or(0));
        assert_eq!(count_if!(array, |x| x > limit)?, values.iter().filter(|x| **x > limit).count());
        assert_eq!(find_if!(array.view(), |x| x == limit)?, values.iter().position(|x| *x == limit));
        assert_eq!(any_of!(&array, |x| x < limit)?, values.iter().any(|x| *x < limit));
        assert_eq!(all_of!(array, |x| x.abs_diff(limit) < 99)?, values.iter().all(|x| x.abs_diff(limit) < 99));
        assert_eq!(is_sorted(array.view())?, values.is_sorted());
        let first = |extreme: Option<&i32>| extreme.copied().zip(values.iter().position(|x| Some(x) == extreme));
        assert_eq!(min_element(array.view())?, first(values.iter().min()));
        assert_eq!(max_element(array.view())?, first(values.iter().max()));

        let mut counts = vector(&dev, "counts", &[1_u32; 9])?;
        histogram!(array, counts, |x| x.rem_euclid(9))?;
        let expected = (0..9).map(|bin| 1 + values.iter().filter(|x| x.rem_euclid(9) == bin).count() as u32);
        assert_same(counts.to_vec()?, expected);
    }
    Ok(())
}

fn rearrangements_agree(lengths: &[usize]) -> Result<()> {
    let dev = Device::from_env()?;
    for values in cases(lengths) {
        let numbered: Vec<_> = values.iter().copied().zip(0_u64..).collect();
        let (odd, even): (Vec<_>, Vec<_>) = numbered.iter().partition(|(x, _)| x % 2 != 0);
        let mut array = vector(&dev, "numbered", &numbered)?;
        assert_same(copy_if!(array, |(x, _)| x % 2 != 0)?.to_vec()?, odd.iter().copied());
        assert_eq!(partition!(array, |(x, _)| x % 2 != 0)?, odd.len());
        reverse(array.view_mut())?;
        assert_same(array.to_vec()?, odd.into_iter().chain(even).rev());

        let (keys, runs) = (vector(&dev, "keys", &values)?, || numbered.chunk_by(|a, b| a.0 == b.0));
        assert_same(unique(keys.view())?.to_vec()?, runs().map(|run| run[0].0));
        let steps = vector(&dev, "steps", &Vec::from_iter(numbered.iter().map(|(_, at)| (*at, (3, *at as u32)))))?;
        let (firsts, totals) = reduce_by_key(keys.view(), steps.view(), (Sum, Compose))?;
        let total_of = |run: &[(i32, u64)]| {
            let composed = run.iter().map(|(_, at)| (3, *at as u32)).fold(Compose::IDENTITY, Compose::combine);
            (run.iter().map(|(_, at)| at).sum(), composed)
        };
        assert_same(firsts.to_vec()?, runs().map(|run| run[0].0));
        assert_same(totals.to_vec()?, runs().map(total_of));
    }
    Ok(())
}

/// Composes maps `x * factor + term`, which shows any change of order.
#[derive(Clone, Copy, Portable)]
struct Compose;

#[portable]
impl Combine for Compose {
    type Value = (u32, u32);
    const IDENTITY: (u32, u32) = (1, 0);
    const COMMUTATIVE: bool = false;

    fn combine(earlier: (u32, u32), later: (u32, u32)) -> (u32, u32) {
        (earlier.0.wrapping_mul(later.0), earlier.1.wrapping_mul(later.0).wrapping_add(later.1))
    }
}

#[test]
fn searches_and_counts_agree_with_iterators() -> Result<()> {
    searches_agree(&LENGTHS)
}

#[test]
fn rearrangements_agree_with_slices() -> Result<()> {
    rearrangements_agree(&LENGTHS)
}

#[test]
#[ignore = "slow without optimisation"]
fn large_inputs_agree() -> Result<()> {
    // A search takes this many in two parts.
    searches_agree(&[(1 << 20) + 1]).and_then(|()| rearrangements_agree(&[300_007]))
}

#[test]
fn binary_searches_agree_with_a_slices() -> Result<()> {
    let dev = Device::from_env()?;
    for mut values in cases(&LENGTHS[..6]) {
        values.sort_unstable();
        let probes: Vec<_> = values.iter().flat_map(|x| [*x, x.wrapping_add(1)]).chain([i32::MIN, 0]).collect();
        let (sorted, sought) = (vector(&dev, "sorted", &values)?, vector(&dev, "sought", &probes)?);
        let mut found = Array::zeros(&dev, "found", [probes.len()])?;
        parallel_for!(dev, "search", 0..sought.len(), |i| {
            let (sorted, x) = (sorted.view(), sought[i]);
            found[i] = [lower_bound(sorted, x), upper_bound(sorted, x), binary_search(sorted, x).unwrap_or(usize::MAX)];
        })?;
        let expected = |x: &i32| {
            let (below, up_to) = (values.partition_point(|y| y < x), values.partition_point(|y| y <= x));
            [below, up_to, if below < up_to { below } else { usize::MAX }]
        };
        assert_same(found.to_vec()?, probes.iter().map(expected));
    }
    Ok(())
}

#[test]
fn bad_input_is_an_error_that_changes_nothing() -> Result<()> {
    let dev = Device::from_env()?;
    let mut pairs = vector(&dev, "pairs", &[(3, 0_u64), (1, 1), (0, 2)])?;
    assert_error(partition!(pairs, |(x, _)| 2 / x > 0), ErrorKind::KernelPanic, "zero");
    assert_error(reverse(pairs.slice_mut(0..4)), ErrorKind::OutOfBounds, "`pairs`");
    assert_eq!(pairs.to_vec()?, [(3, 0), (1, 1), (0, 2)]);
    let (values, mut counts) = (vector(&dev, "values", &[3, 1, 0, 2])?, vector(&dev, "counts", &[0_u32; 3])?);
    let binned = histogram!(values, counts, |x| x).and_then(|()| dev.fence());
    assert_error(binned, ErrorKind::OutOfBounds, &format!("standard.rs:{}", line!() - 1));
    let unpaired = reduce_by_key(values.view(), vector(&dev, "steps", &[(0_u64, (1, 0))])?.view(), (Sum, Compose));
    assert_error(unpaired, ErrorKind::ShapeMismatch, "`values` has 4 elements but `steps` has 1");
    assert_error(is_sorted(values.slice(2..9)), ErrorKind::OutOfBounds, "`values`");
    assert_error(unique(values.slice(2..9)), ErrorKind::OutOfBounds, "`values`");
    Ok(())
}

#[test]
fn floats_strided_views_and_disorder_are_taken() -> Result<()> {
    let dev = Device::from_env()?;
    let padded = vector(&dev, "padded", &[f64::NAN, 9.0, 2.0, 9.0, 2.0, 9.0, -1.0, 9.0, 5.0])?;
    let values = padded.slice((0..9).step_by(2));
    assert_eq!((min_element(values)?, is_sorted(values.slice(..3))?), (Some((-1.0, 3)), false));
    assert_eq!(unique(values.slice(1..))?.to_vec()?, [2.0, -1.0, 5.0]);
    let beyond = parallel_reduce!(dev, "disorder", -3..7, Max, |x| lower_bound(values, x as f64))?;
    assert!(beyond <= values.len());
    Ok(())
}
