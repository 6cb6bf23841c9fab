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
