//! Sorts by comparisons, sound and unsound.

use parloom::prelude::*;
use parloom::sort::{Descending, Order, permutation_by, sort_by};
use parloom::{ErrorKind, Result};

use super::{SPREADS, inputs, order_by, words};
use crate::inputs::{assert_error, assert_same, vector};

#[derive(Clone, Copy, Debug, Portable)]
enum Rule {
    /// By the remainder, so that many items tie.
    Modulo(u64),
    OrEqual,
    Always,
    Circular,
    Erratic,
    /// Sound, except between items that start at least this far apart.
    ErraticBeyond(u64),
    PanicsBeyond(u64),
}

#[portable]
impl Order<u64> for Rule {
    fn precedes(&self, a: u64, b: u64) -> bool {
        let erratic = (a ^ b.rotate_left(17)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 63 == 1;
        let apart = (a & 0xffff).abs_diff(b & 0xffff);
        match *self {
            Self::Modulo(modulus) => a % modulus < b % modulus,
            Self::OrEqual => a % 7 <= b % 7,
            Self::Always => true,
            Self::Circular => (a % 3 + 1) % 3 == b % 3,
            Self::Erratic => erratic,
            Self::ErraticBeyond(far) if apart >= far => erratic,
            Self::PanicsBeyond(far) if apart >= far => panic!("too far apart"),
            _ => a < b,
        }
    }
}

#[test]
fn comparisons_agree_with_std_and_are_stable() -> Result<()> {
    let dev = Device::from_env()?;
    for mut words in inputs() {
        let mut items = vector(&dev, "items", &words)?;
        sort_by(items.view_mut(), Rule::Modulo(1000))?;
        words.sort_by_key(|word| word % 1000);
        assert_same(items.to_vec()?, words);
    }
    for len in [0, 1, 4000] {
        let keys: Vec<_> = words(len, SPREADS[4]).into_iter().map(|word| word as i16).collect();
        let order = permutation_by(vector(&dev, "keys", &keys)?.view(), Descending)?;
        assert_same(order.values().to_vec()?, order_by(len, |i| !keys[i]));
    }
    Ok(())
}

#[test]
fn a_comparison_that_is_no_order_ends_and_loses_nothing() -> Result<()> {
    let dev = Device::from_env()?;
    let mut words: Vec<_> = words(9001, SPREADS[0]).into_iter().zip(0..).map(|(word, i)| word << 16 | i).collect();
    let unsorted = words.clone();
    words.sort_unstable();
    // These distances are first met within a tile, and in passes that write each of the two copies.
    let late = [500, 2000, 4000, 8000].into_iter().flat_map(|far| [Rule::ErraticBeyond(far), Rule::PanicsBeyond(far)]);
    for rule in [Rule::OrEqual, Rule::Always, Rule::Circular, Rule::Erratic].into_iter().chain(late) {
        let mut items = vector(&dev, "items", &unsorted)?;
        match (rule, sort_by(items.view_mut(), rule)) {
            (Rule::PanicsBeyond(_), outcome) => assert_error(outcome, ErrorKind::KernelPanic, "too far apart"),
            (_, Ok(())) => {}
            (_, outcome) => assert_error(outcome, ErrorKind::InvalidArgument, "`items`"),
        }
        let mut left = items.to_vec()?;
        left.sort_unstable();
        assert_same(left, words.clone());
    }
    Ok(())
}

/// By the angle of a point in the first quadrant.
#[derive(Clone, Copy, Portable)]
struct Anticlockwise;

#[portable]
impl Order<[f64; 4]> for Anticlockwise {
    fn precedes(&self, a: [f64; 4], b: [f64; 4]) -> bool {
        a[0] * b[1] - a[1] * b[0] > 0.0
    }
}

#[test]
fn large_items_in_a_strided_view_stay_tied_under_a_cross_product() -> Result<()> {
    let dev = Device::from_env()?;
    let point = |i: usize| [1.1, (i * 7 % 11) as f64 / 3.0, i as f64, 0.0];
    let mut points: Vec<_> = (0..2 * 768).map(point).collect();
    let mut items = vector(&dev, "items", &points)?;
    sort_by(items.slice_mut((0..points.len()).step_by(2)), Anticlockwise)?;
    for (place, from) in order_by(768, |k| 2 * k * 7 % 11).into_iter().enumerate() {
        points[2 * place] = point(2 * from as usize);
    }
    assert_same(items.to_vec()?, points);
    Ok(())
}

#[test]
fn a_permutation_by_a_comparison_that_is_no_order_is_one_or_is_refused() -> Result<()> {
    let dev = Device::from_env()?;
    let items = vector(&dev, "items", &words(2000, SPREADS[0]))?;
    for rule in [Rule::Always, Rule::Erratic] {
        match permutation_by(items.view(), rule) {
            Ok(order) => assert_same((0..2000).collect(), {
                let mut indices = order.values().to_vec()?;
                indices.sort_unstable();
                indices
            }),
            outcome => assert_error(outcome, ErrorKind::InvalidArgument, "`items`"),
        }
    }
    Ok(())
}
