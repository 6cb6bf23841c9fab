//! Portable traits, generic helpers and closures as parameters.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, vector};

#[portable]
trait Potential<T: Real> {
    const CUTOFF: f64;
    type Output;

    fn energy(&self, r: T) -> T;

    fn tagged(self, tag: u8) -> Self::Output;

    fn clipped(&self, r: T) -> T
    where
        Self: Sized,
    {
        if r < T::from_f64(Self::CUTOFF) { self.energy(r) } else { T::ZERO }
    }
}

#[derive(Clone, Copy, Portable)]
struct Spring<T>(T);

#[derive(Clone, Copy, Portable)]
struct Wall;

#[portable]
impl<T: Real> Potential<T> for Spring<T> {
    const CUTOFF: f64 = 2.5;
    type Output = (T, u8);

    fn energy(&self, r: T) -> T {
        self.0 * r * r
    }

    fn tagged(self, tag: u8) -> (T, u8) {
        (self.0, tag)
    }
}

#[portable]
impl<T: Real> Potential<T> for Wall {
    const CUTOFF: f64 = 0.0;
    type Output = u8;

    fn energy(&self, _: T) -> T {
        T::ONE
    }

    fn tagged(self, tag: u8) -> u8 {
        tag + 1
    }

    fn clipped(&self, r: T) -> T {
        self.energy(r) - r
    }
}

#[test]
fn a_generic_kernel_calls_the_method_of_each_impl() -> Result<()> {
    fn total<T: Real, P: Potential<T> + Portable>(dev: &Device, potential: &P) -> Result<T> {
        parallel_reduce!(dev, "total", 0..4, Sum, |i| potential.clipped(T::from_f64(f64::from(i))))
    }

    let dev = Device::from_env()?;
    assert_eq!((total(&dev, &Spring(2.0_f32))?, total::<f64, _>(&dev, &Wall)?), (10.0, -2.0));
    let spring = Spring(3.0_f64);
    let paths = parallel_reduce!(dev, "paths", 0..1, Sum, |_| {
        Potential::energy(&spring, 2.0) + spring.tagged(1).0 + f64::from(<Wall as Potential<f64>>::tagged(Wall, 4))
    })?;
    assert_eq!((paths, spring.clipped(2.0)), (20.0, 12.0));
    Ok(())
}

#[test]
fn a_portable_trait_is_still_an_ordinary_one() -> Result<()> {
    #[portable]
    trait Counter {
        fn bump(&mut self, by: i32) -> i32;
    }

    #[portable]
    impl Counter for i32 {
        fn bump(&mut self, by: i32) -> i32 {
            *self += by;
            *self
        }
    }

    #[portable]
    fn twice(counter: &mut impl Counter) -> i32 {
        counter.bump(1) * counter.bump(10)
    }

    #[portable]
    fn count(mut n: i32) -> (i32, i32) {
        (twice(&mut n), n)
    }

    agree!(count, 0..4);
    assert_eq!((&mut 1 as &mut dyn Counter).bump(2), 3);
    Ok(())
}

#[test]
fn helpers_take_closures_that_borrow() -> Result<()> {
    #[portable]
    fn integrate(steps: u32, f: impl Fn(u32) -> u32) -> u32 {
        (0..steps).map(f).sum()
    }

    #[portable]
    fn repeat<const TIMES: u32>(mut step: impl FnMut(&u32)) {
        (0..TIMES).for_each(|k| step(&k));
    }

    #[portable]
    fn weighted<T: Number, F>(weights: &[T; 2], term: F) -> T
    where
        F: Fn(usize) -> T,
    {
        weights.iter().enumerate().map(|(k, weight)| *weight * term(k)).sum()
    }

    #[portable]
    fn all(n: u32) -> [u32; 3] {
        let (table, mut total) = ([n, 7], 0);
        repeat::<3>(|k| total += integrate(*k + n, |j| table[j as usize % 2] + k));
        let pair = (|x: u32| x + n, |x: u32| x * n);
        [total, weighted(&table, |k| weighted(&[1, 2], |j| table[j] + k as u32)), (pair.0)((pair.1)(3))]
    }

    agree!(all, 0..5);
    Ok(())
}

#[test]
fn a_portable_equality_is_used_by_both_operators() -> Result<()> {
    #[derive(Clone, Copy, Debug, Portable)]
    struct Angle(u32);

    #[portable]
    impl PartialEq for Angle {
        fn eq(&self, other: &Self) -> bool {
            self.0 % 360 == other.0 % 360
        }
    }

    #[portable]
    fn compare(degrees: u32) -> [bool; 3] {
        let (a, b) = (Angle(degrees), Angle(90));
        let (left, right) = (&a, &b);
        [a == b, a != b, left == right]
    }

    agree!(compare, [0, 90, 450, 451]);
    Ok(())
}

#[test]
fn recursion_through_an_operator_and_a_method_is_refused() -> Result<()> {
    #[derive(Clone, Copy, Portable)]
    struct Depth(u32);

    #[portable]
    impl Depth {
        fn descend(self) -> Self {
            if self.0 == 0 { self } else { -Self(self.0 - 1) }
        }
    }

    #[portable]
    impl std::ops::Neg for Depth {
        type Output = Self;

        fn neg(self) -> Self {
            self.descend()
        }
    }

    let dev = Device::from_env()?;
    let depths = vector(&dev, "depths", &[Depth(2)])?;
    let sum = parallel_reduce!(dev, "descend", 0..1, Sum, |i| depths[i].descend().0);
    assert_error(sum, ErrorKind::InvalidKernel, &["cannot use itself", "use a loop"]);
    Ok(())
}
