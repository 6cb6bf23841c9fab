//! A portable operator means one thing, wherever it runs.

use std::ops::{Add, AddAssign, Mul, Neg};

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, vector};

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

#[derive(Clone, Copy, Debug, Portable)]
struct Complex<T> {
    re: T,
    im: T,
}

#[portable]
impl<T: Number> Complex<T> {
    const UNIT: Self = Self { re: T::ONE, im: T::ZERO };

    fn new(re: T, im: T) -> Self {
        Self { re, im }
    }

    fn norm(&self) -> T {
        let Self { re, im } = *self;
        re * re + im * im
    }

    /// Has the name of a numeric method, and another meaning.
    fn min(&mut self, other: T) {
        self.im -= other;
    }
}

#[portable]
impl<T: Number> Add for Complex<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

#[portable]
impl<T: Number> Mul<T> for Complex<T> {
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        Complex { re: self.re * factor, im: self.im * factor }
    }
}

#[portable]
impl<T: Number> AddAssign for Complex<T> {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[portable]
impl Neg for Complex<f32> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { re: -self.re, ..self }
    }
}

#[test]
fn generic_impls_and_operators_serve_each_type() -> Result<()> {
    #[portable]
    fn spin<T: Number>(x: T) -> Complex<T> {
        let mut z = Complex::new(x, T::ONE) * x + Complex::UNIT;
        z += z;
        Complex::min(&mut z, x);
        Complex::new(z.norm(), z.im)
    }

    #[portable]
    fn each(n: i32) -> (Complex<i64>, Complex<f32>) {
        (spin(n as i64 * 100), -spin::<f32>(n as f32))
    }

    agree!(each, -6..7);
    Ok(())
}

#[test]
fn an_operator_writes_through_a_mutable_operand() -> Result<()> {
    #[derive(Clone, Copy, Portable)]
    struct Count(i32);

    #[portable]
    impl Count {
        fn raise(&mut self, by: i32) {
            self.0 += by;
        }
    }

    #[portable]
    impl<'a> Add<&'a mut Count> for Count {
        type Output = Count;

        fn add(self, other: &'a mut Count) -> Count {
            other.raise(self.0);
            self
        }
    }

    let dev = Device::from_env()?;
    let mut counts = vector(&dev, "counts", &[Count(1), Count(2)])?;
    let mut raise = |shared: usize| {
        parallel_for!(dev, "raise", 0..2_usize, |i| {
            let _ = Count(10) + &mut counts[i / shared];
        })
    };
    raise(1)?;
    assert!(raise(2).is_err(), "both iterations write one element");
    assert_eq!(counts.to_vec()?.iter().map(|count| count.0).collect::<Vec<_>>(), [11, 12]);
    Ok(())
}

#[test]
fn an_operator_that_uses_itself_is_refused() -> Result<()> {
    #[derive(Clone, Copy, Portable)]
    struct Larger(i32);

    #[portable]
    impl Add for Larger {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            if self.0 < other.0 { other + self } else { self }
        }
    }

    let dev = Device::from_env()?;
    let sum = parallel_reduce!(dev, "larger", 0..8, Sum, |i| (Larger(i) + Larger(3)).0);
    assert_error(sum, ErrorKind::InvalidKernel, &["cannot use itself"]);
    Ok(())
}
