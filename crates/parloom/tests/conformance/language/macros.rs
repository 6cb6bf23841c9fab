//! Kernels that a user's `macro_rules!` writes, and names that only look like those of standard macros.

use std::hint::black_box;

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, vector};

#[test]
fn a_macro_argument_keeps_its_precedence() -> Result<()> {
    let dev = Device::from_env()?;
    macro_rules! doubled {
        ($three:expr, $negative:expr) => {{
            #[derive(Clone, Copy, Portable)]
            struct Row([usize; 2 * $three], usize);

            #[portable]
            fn helper(row: Row) -> usize {
                assert!(2 * $three == 6);
                2 * $three + row.1 + $negative.abs() as usize
            }

            let rows = vector(&dev, "rows", &[Row([1; 6], 100); 6])?;
            let sums = parallel_reduce!(dev, "doubled", 0..2 * $three, (Sum, Sum, Sum, Sum), |i| {
                (2 * $three, const { 2 * $three }, [i; 2 * $three].len(), helper(rows[i]))
            })?;
            (sums, helper(Row([1; 6], 100)))
        }};
    }
    assert_eq!(doubled!(4 - 1, -5_i32), ((36_usize, 36_usize, 36, 666), 111));
    Ok(())
}

#[test]
fn a_variable_may_have_the_name_of_a_standard_macro() -> Result<()> {
    let (dev, line, r#type) = (Device::from_env()?, black_box(2_u32), 3);
    let found = parallel_reduce!(dev, "names", 0..4, Sum, |matches| {
        assert!(matches < 4 && line!() > line, "{type}");
        u32::from(matches!(matches, 1 | 2)) + u32::from(cfg!(test))
    })?;
    assert_eq!(found, 6);
    Ok(())
}

#[test]
fn a_name_is_the_same_when_raw_or_inside_a_format() -> Result<()> {
    const LIMIT: i32 = 1;
    let (dev, step) = (Device::from_env()?, black_box(2));
    let mut a = vector(&dev, "a", &[LIMIT; 4])?;
    let launch = parallel_for!(dev, "names", 0..4, |i| {
        const LIMIT: i32 = 7;
        r#a[i] = a[i] + r#step * i;
        assert!(a[i] + step <= r#LIMIT, "steps of {step} pass {LIMIT}");
    });
    assert_error(launch.and_then(|()| dev.fence()), ErrorKind::KernelPanic, &["steps of 2 pass 7"]);
    Ok(())
}
