//! Types, names and layouts are those that rustc found.

use std::hint::black_box;
use std::mem::offset_of;

use parloom::Result;
use parloom::prelude::*;

use crate::vector;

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
#[expect(clippy::unnecessary_cast, reason = "the cast is what types the literal")]
fn a_literal_takes_its_type_from_a_cast_or_from_outside_the_kernel() -> Result<()> {
    let dev = Device::from_env()?;
    let cast = parallel_reduce!(dev, "cast", 0..1, (Sum, Sum), |_| (3_000_000_000 as u64, -3_000_000_000 as i64))?;
    assert_eq!(cast, (3_000_000_000, -3_000_000_000));

    // As an `f32`, 2^24 + 1 rounds to 2^24.
    let (single, double): (f32, f64) =
        parallel_reduce!(dev, "result", 0..1, (Sum, Sum), |_| (16_777_216.0 + 1.0 + 1.0, 16_777_216.0 + 1.0 + 1.0))?;
    assert_eq!((single, double), (16_777_216.0, 16_777_218.0));

    // Only the last line says that the capture and the index are bytes.
    let end = 200;
    let wrapped = parallel_reduce!(dev, "parameter", 199..end, Sum, |i| u32::from(!i))?;
    assert_eq!((wrapped, end), (56, 200_u8));
    Ok(())
}

#[test]
fn fields_lie_where_rustc_put_them() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, Portable)]
    struct Reordered {
        flag: u8,
        mass: f64,
        id: u16,
        inner: (u8, u32, u8),
    }

    assert!(offset_of!(Reordered, mass) < offset_of!(Reordered, flag), "the test needs rustc to reorder the fields");
    let dev = Device::from_env()?;
    let captured = Reordered { flag: 1, mass: 2.0, id: 3, inner: (4, 5, 6) };
    let mut items = vector(&dev, "items", &[captured; 3])?;
    parallel_for!(dev, "fields", 1..3, |i| {
        items[i].flag += captured.inner.2;
        items[i].mass *= f64::from(captured.id);
        items[i].inner.1 += u32::from(items[i].inner.0);
    })?;
    let changed = Reordered { flag: 7, mass: 6.0, id: 3, inner: (4, 9, 6) };
    assert_eq!(items.to_vec()?, [captured, changed, changed]);
    Ok(())
}

#[test]
fn a_local_closure_hides_a_helper_of_its_name() -> Result<()> {
    #[portable]
    fn step(n: i32) -> i32 {
        n + 1
    }

    #[portable]
    fn steps(n: i32) -> [i32; 3] {
        let before = step(n);
        let inside = {
            let step = |n| step(n) * 10;
            step(n)
        };
        [before, inside, step(n)]
    }

    assert_eq!(steps(1), [2, 20, 2]);
    agree!(steps, 0..3);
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
