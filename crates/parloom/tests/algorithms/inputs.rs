//! Inputs of many lengths and shapes, and the assertions that go with them.

use std::fmt::Debug;

use parloom::prelude::*;
use parloom::random::Random;
use parloom::{ErrorKind, Result};

/// On both sides of a warp, a block and a scan's tile, and enough to share among threads.
pub const LENGTHS: [usize; 7] = [0, 1, 2, 33, 257, 4097, 20_011];

/// For each length: values that are all equal, few, spread out, skewed, rising and falling. Most have zeros and extremes.
pub fn cases(lengths: &[usize]) -> impl Iterator<Item = Vec<i32>> {
    lengths.iter().flat_map(|&len| {
        (0..6).map(move |shape| {
            let mut random = Random::new(len as u64, shape);
            let value = |at: i32| match shape {
                0 => 7,
                1 => [0, -1, 1, i32::MIN, i32::MAX][random.range(0..5)],
                2 => random.next_u32() as i32,
                3 => 1000 / random.range(1..4000),
                4 => at / 3 - 5,
                _ => -at,
            };
            (0..len as i32).map(value).collect()
        })
    })
}

pub fn vector<T: Portable>(dev: &Device, label: &str, values: &[T]) -> Result<Array<T, 1>> {
    Array::from_slice(dev, label, [values.len()], values)
}

/// Like `assert_eq!`, but prints only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(found: Vec<T>, expected: impl IntoIterator<Item = T>) {
    let (len, mut expected) = (found.len(), expected.into_iter());
    for (at, item) in found.into_iter().map(Some).chain([None]).enumerate() {
        assert_eq!(item, expected.next(), "item {at} of {len}");
    }
}

#[track_caller]
pub fn assert_error<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.expect_err("this must fail");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?} is not {kind:?} with {words:?}");
}
