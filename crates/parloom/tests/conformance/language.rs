//! The kernel language. Most tests run one `#[portable]` function in a kernel and on the host, and compare.

use std::hint::black_box;
use std::ops::{Add, AddAssign, Mul, Neg};

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, noise, vector};

/// Pairs each input with what `function` gives for it in a kernel, and on the host.
macro_rules! both {
    ($function:ident, $inputs:expr) => {{
        let (dev, inputs): (_, Vec<_>) = (Device::from_env()?, $inputs.into_iter().collect());
        let expected: Vec<_> = inputs.iter().map(|input| $function(*input)).collect();
        let from = vector(&dev, "from", &inputs)?;
        let mut to = Array::zeros(&dev, "to", [inputs.len()])?;
        to.fill(expected[0])?;
        parallel_for!(dev, stringify!($function), 0..inputs.len(), |i| to[i] = $function(from[i]))?;
        inputs.into_iter().zip(to.to_vec()?.into_iter().zip(expected))
    }};
}

/// Compares the printed forms, in which all NaNs are alike and the zeros are not.
macro_rules! agree {
    ($function:ident, $inputs:expr) => {
        for (input, (found, expected)) in both!($function, $inputs) {
            assert_eq!(format!("{found:?}"), format!("{expected:?}"), "for {input:?}");
        }
    };
}

mod aliases;
mod bundles;
mod enums;
mod iterators;
mod macros;
mod messages;
mod patterns;
mod traits;

fn pairs<T: Copy>(values: &[T]) -> Vec<(T, T)> {
    values.iter().flat_map(|a| values.iter().map(|b| (*a, *b))).collect()
}

#[test]
fn literals_take_the_types_that_rustc_infers() -> Result<()> {
    #[portable]
    fn late(n: i16) -> (f64, i64, u64, i64, f64, u8, i32, i16) {
        let (fraction, mut sum) = (0.7, 0);
        sum += 1 << 40;
        sum += i64::from(n);
        let big = 3_000_000_000_u32 as u64;
        (fraction, sum, big, i64::MIN + (n > 0) as i64, n.into(), b'a', -2_147_483_648, n.abs())
    }

    agree!(late, [-5, 0, 9]);
    Ok(())
}

#[test]
fn operands_are_evaluated_in_order_and_only_when_needed() -> Result<()> {
    #[portable]
    fn counted(calls: &mut i32) -> bool {
        *calls += 1;
        *calls % 2 == 0
    }

    #[portable]
    fn order(n: i32) -> [i32; 7] {
        let (mut calls, mut hits, mut first, mut second) = (0, 0, 2, 5);
        for i in 0..n {
            hits += (i < 3 || counted(&mut calls)) as i32;
        }
        for _ in 0..3 {
            (first, second) = (second, first + second);
        }
        let mut x = n;
        let sum = x + (counted(&mut x) && counted(&mut x)) as i32 * 100 + x;
        let (mut items, mut at) = ([0; 3], 0);
        items[at as usize] = counted(&mut at) as i32 + 7;
        [calls, hits, first, second, sum, items[0], items[1]]
    }

    assert_eq!(order(8)[..4], [5, 5, 12, 19]);
    agree!(order, 0..10);
    Ok(())
}

#[test]
fn matches_choose_the_first_arm_that_fits() -> Result<()> {
    const SPECIAL: i32 = 17;

    #[portable]
    fn half(n: i32) -> Option<i32> {
        if n % 2 == 0 { Some(n / 2) } else { None }
    }

    #[portable]
    fn choose(n: i32) -> [i32; 3] {
        let kind = match n {
            i32::MIN..-5 => 0,
            -5 | -3 | 1..=3 => 1,
            SPECIAL => 2,
            other if other % 5 == 0 => other,
            20.. => 3,
            _ => return [-1; 3],
        };
        let pair = match (half(n), n > 2, [n % 3, 1]) {
            (Some(0), _, _) => 10,
            (Some(h), true, [0, one]) => h + one,
            (None, false, _) => 30,
            _ => 40,
        };
        let (mut rest, mut twos) = (n.abs() + 1, 0);
        while let Some(next) = half(rest) {
            (rest, twos) = (next, twos + 1);
        }
        [kind, pair, twos]
    }

    agree!(choose, -9..40);
    Ok(())
}

#[test]
fn jumps_leave_the_loops_that_they_name() -> Result<()> {
    #[portable]
    fn jumps(n: u32) -> [u32; 4] {
        let mut sum = 0;
        'rows: for i in 0..n {
            for j in 0..=i {
                if j == 2 {
                    continue;
                }
                if i + j == 9 {
                    continue 'rows;
                }
                if sum > 900 {
                    break 'rows;
                }
                if n == 13 && i == 7 {
                    return [sum; 4];
                }
                sum += i * j;
            }
            sum += 1;
        }
        let mut k = n;
        let square = loop {
            k += 1;
            if k % 7 == 3 {
                break k * k;
            }
        };
        let block = 'found: {
            while k > 0 {
                k -= 1;
                if k * k < n {
                    break 'found k;
                }
            }
            99
        };
        let mut top = 0;
        for byte in 250 + (n % 6) as u8..=u8::MAX {
            top += byte as u32;
        }
        [sum, square, block, top]
    }

    agree!(jumps, 0..70);
    Ok(())
}

#[test]
fn local_arrays_and_closures_hold_their_own_state() -> Result<()> {
    #[portable]
    fn sort<const N: usize>(items: &mut [i64; N]) {
        for end in 1..N {
            let mut at = end;
            while at > 0 && items[at - 1] > items[at] {
                (items[at - 1], items[at]) = (items[at], items[at - 1]);
                at -= 1;
            }
        }
    }

    #[portable]
    fn locals(seed: i64) -> ([i64; 6], [[i64; 2]; 3], i64, i64) {
        let (mut state, mut items, mut grid) = (seed, [0; 6], [[0; 2]; 3]);
        let mut draw = |bound: i64| {
            state = (state * 75 + 74) % 65_537;
            if bound == 1 {
                return -1;
            }
            state % bound
        };
        for k in 0..items.len() {
            items[k] = draw(1 + 20 * k as i64);
            grid[draw(3) as usize][k % 2] += items[k];
        }
        let unsorted = items;
        sort(&mut items);
        let row = &mut grid[seed as usize % 3];
        row[1] *= 2;
        (items, grid, unsorted[5], state)
    }

    agree!(locals, noise(100, 60_000));
    Ok(())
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
fn one_generic_kernel_is_compiled_for_each_type_and_constant() -> Result<()> {
    fn third<T: Real, const K: usize>(dev: &Device) -> Result<T> {
        parallel_reduce!(dev, "third", 0..1, Sum, |_| T::from_f64(K as f64) / T::from_f64(3.0))
    }

    let dev = Device::from_env()?;
    assert_eq!((third::<f32, 1>(&dev)?, third::<f64, 1>(&dev)?, third::<f64, 2>(&dev)?), (1. / 3., 1. / 3., 2. / 3.));
    Ok(())
}

#[test]
#[expect(non_snake_case, reason = "a capitalised variable must not be taken for a constant")]
fn constants_stay_fixed_and_capitalised_variables_do_not() -> Result<()> {
    const WEIGHTS: [i64; 3] = [1, 10, 100];
    static OFFSET: i64 = 5;
    let dev = Device::from_env()?;
    for N in [2_i64, 3, black_box(4)] {
        let (A, table, by_reference) = (vector(&dev, "A", &[N; 3])?, [N, -N], &N);
        let sum = parallel_reduce!(dev, "names", 0..3_usize, Sum, |i| {
            WEIGHTS[i] * N + OFFSET + A[i] + table[i % 2] + *by_reference
        })?;
        assert_eq!(sum, 118 * N + 15);
    }
    Ok(())
}

#[test]
fn names_that_mean_something_in_c_are_harmless() -> Result<()> {
    #[derive(Clone, Copy, Portable)]
    struct Reserved {
        int: i32,
        r#struct: i32,
    }

    let dev = Device::from_env()?;
    let (double, größe, r#for) = (Reserved { int: 1, r#struct: 2 }, 3, 4);
    let sum = parallel_reduce!(dev, "int main", 0..2, Sum, |this| {
        let (template, __global__) = (double, größe);
        template.int + template.r#struct + __global__ + r#for + this
    })?;
    assert_eq!(sum, 21);
    Ok(())
}

#[test]
fn a_load_sees_the_stores_before_it_and_none_after() -> Result<()> {
    #[portable]
    fn exchange(cell: &mut i32, value: i32) -> i32 {
        let old = *cell;
        *cell = value;
        old
    }

    let dev = Device::from_env()?;
    let mut a = Array::<i32, 2>::zeros(&dev, "a", [33, 3])?;
    parallel_for!(dev, "order", 0..33, |i| {
        a[[i, 0]] = 5;
        let before = a[[i, 0]];
        a[[i, i % 2]] += 1;
        a[[i, 2]] = a[[i, 0]] + exchange(&mut a[[i, 0]], i) * 10 + before * 100 + a[[i, 0]] * 1000;
    })?;
    assert_same(&a.to_vec()?, (0..33).flat_map(|i| [i, i % 2, (6 - i % 2) * 11 + 500 + i * 1000]));
    Ok(())
}

#[test]
fn references_behave_as_in_rust() -> Result<()> {
    #[portable]
    fn copied(&value: &i32) -> i32 {
        value
    }

    #[portable]
    fn larger<'a>(a: &'a i32, b: &'a i32) -> &'a i32 {
        if *a > *b { a } else { b }
    }

    #[portable]
    #[expect(clippy::unnecessary_mut_passed, clippy::needless_late_init, reason = "these are what is tested")]
    fn references(n: i32) -> [i32; 6] {
        let (mut x, mut pair, mut maybe) = (n, (1, [2, 3]), if n > 1 { Some(n) } else { None });
        let before = copied(&mut x);
        x += 10;
        let (first, [_, last]) = &mut pair;
        (*first, *last) = (*last + n, *first);
        if let Some(inner) = &mut maybe {
            *inner *= 2;
        }
        let late;
        match maybe {
            Some(value) if value > 4 => late = value,
            _ => return [before, x, pair.0, pair.1[1], 0, i32::max(n, 1)],
        }
        [before, x, pair.0, pair.1[1], late, *larger(&n, &4) + f64::sqrt(16.0) as i32]
    }

    agree!(references, 0..7);
    Ok(())
}

#[test]
fn a_reference_that_began_as_mutable_cannot_be_pointed_elsewhere() -> Result<()> {
    let dev = Device::from_env()?;
    let sum = parallel_reduce!(dev, "repointed", 0..4, Sum, |i| {
        let (mut x, y) = (i, 100);
        let mut chosen: &i32 = &mut x;
        if i > 1 {
            chosen = &y;
        }
        *chosen
    });
    assert_error(sum, ErrorKind::InvalidKernel, &["bind a new name"]);
    Ok(())
}

#[test]
fn closures_are_passed_to_helpers_and_to_themselves() -> Result<()> {
    #[portable]
    fn twice(step: &dyn Fn(i32) -> i32, start: i32) -> i32 {
        step(step(start))
    }

    #[portable]
    fn nested(n: i32) -> [i32; 2] {
        let after = |first: &dyn Fn() -> i32, extra: i32| first() * 10 + extra;
        [twice(&|x| twice(&|y| x * y + n, 2), 1), after(&|| after(&|| n, 2), 3)]
    }

    agree!(nested, 0..5);
    Ok(())
}

#[test]
fn a_write_cannot_hide_behind_two_mutable_references() -> Result<()> {
    let dev = Device::from_env()?;
    let mut cells = vector(&dev, "cells", &[0])?;
    let borrowed = parallel_for!(dev, "borrowed", 0..8_usize, |i| {
        let mut inner = &mut cells[i / 8];
        let outer = &mut inner;
        #[allow(unused_mut)]
        let mut again: &mut i32 = *outer;
        *again += 1;
    });
    assert_error(borrowed, ErrorKind::InvalidKernel, &["`&mut *name`"]);
    let matched = parallel_for!(dev, "matched", 0..8_usize, |i| {
        let (outer, _) = &mut (&mut cells[i / 8], 0);
        #[allow(unused_mut)]
        let mut again: &mut i32 = *outer;
        *again += 1;
    });
    assert_error(matched, ErrorKind::InvalidKernel, &["`&mut *name`"]);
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
