//! Reducers, their identities and their special values.

use parloom::Result;
use parloom::prelude::*;

use crate::{SIZES, assert_same, noise, vector};

type Summary<T> = (T, T, T, Option<(T, usize)>);

fn summary<T: Number>(dev: &Device, values: &[T]) -> Result<Summary<T>> {
    let a = vector(dev, "a", values)?;
    parallel_reduce!(dev, "summary", 0..a.len(), (Sum, Min, Max, MinLoc), |i| (a[i], a[i], a[i], a[i]))
}

macro_rules! check_integers {
    ($dev:expr, $n:expr, $($ty:ident)*) => {$(
        let values: Vec<$ty> = noise($n, 1 << 40).map(|value| (value - (1 << 39)) as $ty).collect();
        let sum = values.iter().fold(0, |sum: $ty, value| sum.wrapping_add(*value));
        let first = values.iter().copied().zip(0..).min();
        let most = values.iter().copied().max().unwrap_or($ty::MIN);
        assert_eq!(summary($dev, &values)?, (sum, first.map_or($ty::MAX, |first| first.0), most, first), "{}", $n);
    )*};
}

#[test]
fn integers_of_every_width_wrap_and_compare_by_their_sign() -> Result<()> {
    let dev = Device::from_env()?;
    for n in SIZES {
        check_integers!(&dev, n, i8 u16 i32 u32 i64 u64);
    }
    Ok(())
}

#[test]
fn large_reduction_combines_every_block() -> Result<()> {
    let dev = Device::from_env()?;
    check_integers!(&dev, 1_000_003, i8 i64);
    Ok(())
}

#[test]
fn float_identities_are_infinite() -> Result<()> {
    let dev = Device::from_env()?;
    let inf = f64::INFINITY;
    let (sum, least, most, first) = summary::<f64>(&dev, &[])?;
    assert_eq!((sum.to_bits(), least, most, first), ((-0.0_f64).to_bits(), inf, -inf, None));
    assert_eq!(summary(&dev, &[inf; 5])?, (inf, inf, inf, Some((inf, 0))));
    assert_eq!(summary(&dev, &[-inf; 5])?, (-inf, -inf, -inf, Some((-inf, 0))));
    assert!(summary(&dev, &[-0.0_f64; 777])?.0.is_sign_negative());
    Ok(())
}

#[test]
fn extremes_pass_over_nan_wherever_it_stands() -> Result<()> {
    let dev = Device::from_env()?;
    for [nan, six, low] in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        for gap in [1, 1500] {
            let mut values = vec![f32::NAN; 3 * gap];
            (values[nan * gap], values[six * gap], values[low * gap]) = (-f32::NAN, 6.0, -2.0);
            let (sum, least, most, first) = summary(&dev, &values)?;
            assert_eq!((sum.is_nan(), least, most, first), (true, -2.0, 6.0, Some((-2.0, low * gap))));
        }
    }
    let (_, least, most, first) = summary(&dev, &[f32::NAN; 40])?;
    assert_eq!((least, most, first), (f32::INFINITY, f32::NEG_INFINITY, None));
    Ok(())
}

/// Checks a reduction, a team's reduction, and a scan's prefixes and total, against a serial fold from `empty`.
fn check_every_pattern<T: Number>(dev: &Device, values: &[T], empty: Summary<T>) -> Result<()> {
    let mut expected = vec![empty];
    for (at, &value) in values.iter().enumerate() {
        let (sum, least, most, first) = expected[at];
        let better = first.map_or(value.partial_cmp(&value).is_some(), |(low, _)| value < low);
        let (least, most) = (if value < least { value } else { least }, if value > most { value } else { most });
        expected.push((sum + value, least, most, if better { Some((value, at)) } else { first }));
    }
    let (a, n, all) = (vector(dev, "a", values)?, values.len(), (Sum, Min, Max, MinLoc));
    let mut out = Array::<(T, T, T, T, usize), 1>::zeros(dev, "out", [n + 1])?;
    let total = parallel_scan!(dev, "running", 0..n, all, |i| (a[i], a[i], a[i], a[i]), |i, before, _| {
        let (low, at) = if let Some(first) = before.3 { first } else { (before.1, n) };
        out[i] = (before.0, before.1, before.2, low, at);
    })?;
    parallel_for!(dev, "team", Teams::new(1), |team| {
        let total = team.reduce(0..n, all, |i| (a[i], a[i], a[i], a[i]));
        let (low, at) = if let Some(first) = total.3 { first } else { (total.1, n) };
        team.single(|| out[n + team.index()] = (total.0, total.1, total.2, low, at));
    })?;
    let found = out.to_vec()?.into_iter();
    let found = found.map(|(sum, least, most, low, at)| (sum, least, most, (at < n).then_some((low, at))));
    // As text, so that NaNs are equal and zeros of two signs are not.
    let text = |summary| format!("{summary:?} on {dev}");
    let found: Vec<_> = found.chain([total, summary(dev, values)?]).map(text).collect();
    assert_same(&found, expected.iter().copied().chain([expected[n]; 2]).map(text));
    Ok(())
}

#[test]
fn identities_nans_and_ties_are_alike_in_reductions_scans_and_teams() -> Result<()> {
    let (inf, nan) = (f64::INFINITY, f64::NAN);
    let ties = |len, sign| (0..len).map(|i| sign * f64::from((3 * i + 2) % 7 + 1)).collect();
    // The empty input follows one that is not, so a stale total would show.
    let mut inputs: Vec<Vec<f64>> = vec![(1..=20).map(f64::from).collect(), vec![], vec![inf; 5], vec![-inf; 5]];
    inputs.extend([vec![nan; 70], vec![nan, inf, nan], ties(1000, 1.0), ties(1000, -1.0), ties(20_011, 1.0)]);
    for order in
        [[nan, 6.0, -2.0], [nan, -2.0, 6.0], [6.0, nan, -2.0], [-2.0, nan, 6.0], [6.0, -2.0, nan], [-2.0, 6.0, nan]]
    {
        inputs.extend([order.to_vec(), order.into_iter().flat_map(|value| [value; 300]).collect()]);
    }
    let threads = ["threads:2", "threads:7"].map(Device::open);
    for dev in [Device::from_env(), Ok(Device::from_env()?.reproducible())].into_iter().chain(threads) {
        let dev = dev?;
        for values in &inputs {
            check_every_pattern(&dev, values, (-0.0, inf, -inf, None))?;
            let singles: Vec<_> = values.iter().map(|value| *value as f32).collect();
            check_every_pattern(&dev, &singles, (-0.0, f32::INFINITY, f32::NEG_INFINITY, None))?;
        }
    }
    Ok(())
}

#[test]
fn an_integer_equal_to_the_identity_still_has_a_place() -> Result<()> {
    let dev = Device::from_env()?;
    assert_eq!(summary(&dev, &[i8::MAX; 256])?, (0, i8::MAX, i8::MAX, Some((i8::MAX, 0))));
    assert_eq!(summary(&dev, &[i8::MIN; 256])?, (0, i8::MIN, i8::MIN, Some((i8::MIN, 0))));
    assert_eq!(summary(&dev, &[u64::MAX; 5])?, (u64::MAX - 4, u64::MAX, u64::MAX, Some((u64::MAX, 0))));
    Ok(())
}

#[test]
fn ties_go_to_the_first_index_of_a_box() -> Result<()> {
    let dev = Device::from_env()?;
    for (n, m) in [(1, 1000), (301, 7), (130, 257)] {
        let found = parallel_reduce!(dev, "tie", [-3..n, 2..m], MinLoc, |[i, j]| (3 * j + i * i + 2) % 97_i32)?;
        let all = (-3..n).flat_map(|i| (2..m).map(move |j| ((3 * j + i * i + 2) % 97, [i, j])));
        assert_eq!(found, all.min());
    }
    Ok(())
}

#[test]
fn a_reduction_may_write_what_it_owns_and_return_early() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<u32, 1>::zeros(&dev, "a", [4097])?;
    let odd = parallel_reduce!(dev, "mark", 0..4097_u32, Sum, |i| {
        if i % 2 == 0 {
            return 0;
        }
        a[i] += i;
        1
    })?;
    assert_eq!(odd, 2048);
    assert_same(&a.to_vec()?, (0..4097).map(|i| i % 2 * i));
    Ok(())
}

#[test]
fn large_float_sum_gives_the_same_bits_every_time() -> Result<()> {
    let dev = Device::from_env()?;
    let values: Vec<f32> = noise(1_000_003, 1 << 20).map(|value| value as f32 / 7.0).collect();
    let a = vector(&dev, "a", &values)?;
    let sum = || parallel_reduce!(dev, "sum", 0..a.len(), Sum, |i| a[i]);
    let (first, exact) = (sum()?, values.iter().map(|value| f64::from(*value)).sum::<f64>());
    assert!((f64::from(first) / exact - 1.0).abs() < 1e-4, "{first} is far from {exact}");
    for _ in 0..8 {
        assert_eq!(sum()?.to_bits(), first.to_bits());
    }
    Ok(())
}
