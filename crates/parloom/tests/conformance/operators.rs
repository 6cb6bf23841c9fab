//! A portable operator means one thing, wherever it runs.

use parloom::Result;
use parloom::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Portable)]
struct Key(usize);

#[portable]
impl Key {
    /// Plain Rust would pass this over for `Ord::max`, which takes `self` by value.
    fn max(&self, _other: Key) -> Key {
        Key(0)
    }
}

#[portable]
impl std::ops::Mul for Key {
    type Output = Key;

    fn mul(self, other: Key) -> Key {
        self.max(other)
    }
}

#[portable]
impl std::ops::Div<&Key> for Key {
    type Output = Key;

    fn div(self, other: &Key) -> Self::Output {
        Key(self.0 / other.0)
    }
}

#[test]
fn an_operator_calls_the_method_that_was_analysed() -> Result<()> {
    let dev = Device::from_env()?;
    let only = Array::from_slice(&dev, "only", [1], &[5])?;
    assert_eq!(parallel_reduce!(dev, "first", 0..8_usize, Sum, |i| only[(Key(i) * Key(i)).0])?, 40);
    assert_eq!(Key(3) * Key(4), Key(0));
    Ok(())
}

#[test]
fn an_operator_takes_a_reference() -> Result<()> {
    let dev = Device::from_env()?;
    assert_eq!(parallel_reduce!(dev, "halves", 0..8_usize, Sum, |i| (Key(i) / &Key(2)).0)?, 12);
    Ok(())
}

#[test]
#[should_panic(expected = "attempt to divide by zero")]
fn an_operator_that_fails_on_the_host_panics_with_a_message() {
    let _ = Key(1) / &Key(0);
}
