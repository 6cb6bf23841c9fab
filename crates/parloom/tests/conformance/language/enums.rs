//! Enums, `Option` and `Ordering`.
#![allow(
    clippy::map_flatten,
    clippy::redundant_closure,
    clippy::manual_unwrap_or,
    reason = "each spelling is under test"
)]

use std::cmp::Ordering;

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use super::pairs;
use crate::{assert_error, vector};

#[derive(Clone, Copy, Debug, PartialEq, Portable)]
enum Cell {
    Wall = -3,
    Fluid = 0,
    Inlet = 300,
}

#[derive(Clone, Copy, Debug, Portable)]
enum Boundary<T> {
    Periodic,
    Fixed(T),
    Robin { weight: T, inner: Option<Cell> },
}

#[portable]
impl<T: Number> Boundary<T> {
    fn apply(&self, x: T) -> T {
        match self {
            Self::Periodic => x,
            Self::Fixed(value) => *value,
            Boundary::Robin { weight, inner: Some(Cell::Wall | Cell::Inlet) } => *weight * x,
            Self::Robin { weight, .. } => *weight + x,
        }
    }

    fn double(&mut self) {
        if let Self::Fixed(value) | Self::Robin { weight: value, .. } = self {
            *value += *value;
        }
    }
}

#[test]
fn an_enum_without_fields_is_stored_compared_and_cast() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, Portable)]
    #[repr(u64)]
    enum Huge {
        Low = 1,
        High = u64::MAX,
    }

    #[portable]
    fn step((a, b): (Cell, Cell)) -> (Cell, i64, u8, [bool; 4], u64) {
        use Cell::*;
        let next = match a {
            Wall => b,
            Fluid => Inlet,
            Inlet => Cell::Wall,
        };
        let huge = if a == b { Huge::High } else { Huge::Low };
        (next, a as i64, b as u8, [a != b, (a, 1) == (Wall, 1), Some(b) == Some(Fluid), matches!(a, Wall)], huge as u64)
    }

    agree!(step, pairs(&[Cell::Wall, Cell::Fluid, Cell::Inlet]));
    Ok(())
}

#[test]
fn enums_with_fields_are_built_changed_and_matched() -> Result<()> {
    #[portable]
    fn boundaries(n: i32) -> [i32; 3] {
        let inner = if n > 3 { Some(if n > 6 { Cell::Fluid } else { Cell::Inlet }) } else { None };
        let mut all = [Boundary::Periodic, Boundary::Fixed(n), Boundary::Robin { weight: 7, inner }];
        all[n as usize % 3].double();
        if n % 4 == 0 {
            all[n as usize % 2] = all[2];
        }
        all.map(|boundary| boundary.apply(10))
    }

    agree!(boundaries, 0..12);
    Ok(())
}

#[test]
fn a_captured_enum_keeps_its_variant() -> Result<()> {
    let dev = Device::from_env()?;
    let robin = |inner| Boundary::Robin { weight: 0.5, inner };
    for boundary in [Boundary::Periodic, Boundary::Fixed(2.5_f64), robin(None), robin(Some(Cell::Wall))] {
        for limit in [None, Some(3.0)] {
            let found = parallel_reduce!(dev, "captured", 7..8, Sum, |i| {
                boundary.apply(f64::from(i)).min(limit.unwrap_or(f64::MAX))
            })?;
            assert_eq!(found, boundary.apply(7.0).min(limit.unwrap_or(f64::MAX)));
        }
    }
    Ok(())
}

#[test]
fn options_have_their_methods() -> Result<()> {
    #[portable]
    fn halved(n: i32) -> Option<i32> {
        (n % 2 == 0).then_some(n / 2)
    }

    #[portable]
    fn quarter(n: i32) -> Option<i32> {
        halved(halved(n)?)
    }

    #[portable]
    fn all((m, n): (i32, i32)) -> ([i32; 17], [bool; 5]) {
        let (a, b, mut calls) = (halved(m), quarter(n), 0);
        let mut slot = a;
        if let Some(value) = slot.as_mut() {
            *value += 100;
        }
        let (taken, replaced) = (slot.take(), slot.replace(n));
        let mut count = || {
            calls += 1;
            calls
        };
        let options = [
            a.map(i32::abs),
            a.and_then(halved),
            a.and(b),
            a.or(b),
            a.xor(b),
            a.or_else(|| Some(count())),
            a.filter(|value| *value > 1),
            a.zip(b).map(|(a, b)| a * 10 + b),
            a.as_ref().copied(),
            a.map(halved).flatten(),
            (m > n).then(|| count() + 50),
            taken,
            replaced,
            slot,
            Some(a.map_or(-5, |value| value + 1)),
            Some(b.map_or_else(|| count(), |value| value * 3)),
            Some(a.unwrap_or_else(|| count() + 20)),
        ];
        let tests = [a.is_some(), b.is_none(), a.is_some_and(|a| a > 0), a.is_none_or(|a| a > 0), a == b];
        (options.map(|option| option.unwrap_or(-99)), tests)
    }

    agree!(all, pairs(&[-4, 0, 1, 2, 7, 8]));
    Ok(())
}

#[test]
fn orderings_are_those_of_rust() -> Result<()> {
    #[portable]
    fn order((a, b): (f64, f64)) -> ([Ordering; 6], [bool; 7], i32) {
        let whole = (a as i32).cmp(&(b as i32));
        let orders = [
            a.total_cmp(&b),
            f32::total_cmp(&(a as f32), &(b as f32)),
            whole.reverse(),
            whole.then(a.total_cmp(&b)),
            whole.then_with(|| (a < 0.0).cmp(&(b < 0.0))),
            a.partial_cmp(&b).unwrap_or(Ordering::Greater),
        ];
        let is_less = a.partial_cmp(&b) == Some(Ordering::Less);
        let tests = [whole.is_lt(), whole.is_le(), whole.is_gt(), whole.is_ge(), whole.is_eq(), whole.is_ne(), is_less];
        (orders, tests, std::cmp::max(a as i32, 1) ^ std::cmp::min(b as i32, 2))
    }

    agree!(order, pairs(&[f64::NEG_INFINITY, -2.5, -2.25, -0.0, 0.0, 0.5, 3.0, f64::NAN]));
    Ok(())
}

#[test]
fn an_option_is_matched_under_any_spelling() -> Result<()> {
    #[portable]
    #[expect(clippy::unneeded_struct_pattern, reason = "it is what is tested")]
    fn spellings(n: u8) -> [u8; 2] {
        let value = if n > 2 { Option::Some(n) } else { Option::None };
        let braces = match value {
            Some { 0: 3 } => 0,
            None { .. } => 1,
            Some { .. } => 2,
        };
        [braces, if let Option::Some(n @ 4..) = value { n } else { 9 }]
    }

    agree!(spellings, 0..6);
    Ok(())
}

#[test]
fn an_enum_with_an_equality_of_its_own_is_refused() -> Result<()> {
    #[derive(Clone, Copy, Portable)]
    enum Suit {
        Hearts,
        Any,
    }

    impl PartialEq for Suit {
        fn eq(&self, other: &Self) -> bool {
            matches!((self, other), (Self::Any, _) | (_, Self::Any) | (Self::Hearts, Self::Hearts))
        }
    }

    let dev = Device::from_env()?;
    let suits = vector(&dev, "suits", &[Suit::Hearts, Suit::Any])?;
    let count = parallel_reduce!(dev, "suits", 0..2, Sum, |i| u32::from(suits[i] == Suit::Hearts));
    assert_error(count, ErrorKind::InvalidKernel, &["not the derived one", "`matches!`"]);
    Ok(())
}
