//! The methods of integers, where they do not panic.

use parloom::Result;
use parloom::prelude::*;

use super::{agree, float, integer, launch, order, truth};
use crate::noise;

#[portable]
fn option<T: Number>(value: Option<T>) -> (u64, bool) {
    if let Some(value) = value { (value.cast(), true) } else { (0, false) }
}

#[portable]
fn flagged<T: Number>((value, overflowed): (T, bool)) -> (u64, bool) {
    (value.cast(), overflowed)
}

/// Two operands, the second again where it is a safe divisor, and a count for shifts and powers.
fn operands<T: Number>() -> Vec<(T, T, T, u32)> {
    const COUNTS: [u32; 22] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 19, 21, 31, 32, 34, 40, 63, 64, 257, u32::MAX];
    let (least, most) = (T::MIN.cast::<i64>(), T::MAX.cast::<u64>());
    let small = [0, 1, 2, 3, 7, 10, 11, -1, -2, -3, -7, -8, -11];
    let large = [most, most - 1, most / 2, most / 2 + 1, most.isqrt(), most.isqrt() + 1].map(u64::cast_signed);
    let edges = small.into_iter().chain(large).chain([least, least + 1, least / 2, -most.isqrt().cast_signed() - 1]);
    let edges: Vec<i64> = edges.chain(noise(4, 1 << 44).map(|value| value.wrapping_mul(0x9e37_79b9))).collect();
    // Where roots, logarithms and powers of two step.
    let powers = (0..64).map(|k| 1_u64 << k).chain((0..20).map(|k| 10_u64.pow(k))).chain((0..41).map(|k| 3_u64.pow(k)));
    let squares = noise(100, most.isqrt()).map(i64::cast_unsigned).map(|below| (most.isqrt() - below).pow(2));
    let squares = squares.chain([most.isqrt().pow(2)]);
    let steps = powers.chain(squares).filter(|step| *step <= most).flat_map(|step| [step - 1, step, step + 1]);

    let crossed = edges.iter().flat_map(|a| edges.iter().zip(COUNTS.iter().cycle()).map(|(b, count)| (*a, *b, *count)));
    let stepped = steps.map(|step| (step.cast_signed(), 3, 2));
    let with_divisor = |(a, b, count): (i64, i64, u32)| {
        let (a, b) = (a.cast::<T>(), b.cast::<T>());
        (a, b, if b == T::ZERO { T::MAX } else { b }, count)
    };
    crossed.chain(stepped).map(with_divisor).collect()
}

/// The methods of every integer, and then `$more`.
macro_rules! integers {
    ($test:ident $ty:ident |$a:ident, $b:ident, $d:ident, $n:ident| $($more:tt)*) => {
        #[test]
        fn $test() -> Result<()> {
            agree!(operands(), |($a, $b, $d, $n), ($ty, $ty, $ty, u32)|
                option: [
                    $a.checked_add($b), $a.checked_sub($b), $a.checked_mul($b), $a.checked_div($b), $a.checked_rem($b),
                    $a.checked_div_euclid($b), $a.checked_rem_euclid($b), $a.checked_neg(), $a.checked_pow($n),
                    $a.checked_shl($n), $a.checked_shr($n), $a.checked_ilog($b), $a.checked_ilog2(),
                    $a.checked_ilog10(), $a.checked_div(0), $a.checked_rem(!0), $ty::checked_sub($ty::MIN, $b),
                    $a.checked_add($b).and_then(|sum| sum.checked_mul(3)),
                ]
                flagged: [
                    $a.overflowing_add($b), $a.overflowing_sub($b), $a.overflowing_mul($b), $a.overflowing_div($d),
                    $a.overflowing_rem($d), $a.overflowing_div_euclid($d), $a.overflowing_rem_euclid($d),
                    $a.overflowing_neg(), $a.overflowing_pow($n), $a.overflowing_shl($n), $a.overflowing_shr($n),
                ]
                integer: [
                    $a.wrapping_add($b), $a.wrapping_sub($b), $a.wrapping_mul($b), $a.wrapping_div($d),
                    $a.wrapping_rem($d), $a.wrapping_div_euclid($d), $a.wrapping_rem_euclid($d), $a.wrapping_neg(),
                    $a.wrapping_pow($n), $a.wrapping_shl($n), $a.wrapping_shr($n), $a.saturating_add($b),
                    $a.saturating_sub($b), $a.saturating_mul($b), $a.saturating_div($d), $a.saturating_pow($n),
                    $a.abs_diff($b), $a.midpoint($b), $a.min($b), $a.max($b), $a.clamp(2, 100), $a.max(0).isqrt(),
                    $a.max(1).ilog2(), $a.max(1).ilog10(), $a.max(1).ilog($b.max(2)), $a.count_ones(),
                    $a.count_zeros(), $a.leading_zeros(), $a.leading_ones(), $a.trailing_zeros(), $a.trailing_ones(),
                    $a.rotate_left($n), $a.rotate_right($n), $a.rotate_left(3), $a.unbounded_shl($n),
                    $a.unbounded_shr($n), $a.reverse_bits(), $a.swap_bytes(), $ty::from_be($a.to_le()),
                    $ty::from_le($a.to_be()), $a.to_le_bytes()[0], $a.to_be_bytes()[0],
                    $ty::from_be_bytes($a.to_ne_bytes()), $ty::from_le_bytes($a.to_be_bytes()),
                    $ty::from_ne_bytes($a.to_le_bytes()), $a as i8, $a as i16, $a as i32, $a as i64, $a as u8,
                    $a as u16, $a as u32, $a as u64, $a & $b, $a | $b, $a ^ $b, !$a >> 1, ($a << ($n % 8)) >> 1,
                ]
                order: [Some($a.cmp(&$b)), $a.partial_cmp(&$b)]
                float: [$a as f32, $a as f64]
                truth: [$a.wrapping_add(1) > $a, $a < $b, $a <= $b, $a > $b, $a >= $b, $a == $b, $a != $b]
                $($more)*
            );
            Ok(())
        }
    };
}

macro_rules! widths {
    ($($signed_test:ident $signed:ident, $unsigned_test:ident $unsigned:ident;)*) => {$(
        integers!($signed_test $signed |a, b, d, n|
            option: [
                a.checked_abs(), a.checked_isqrt(), a.checked_add_unsigned(b as $unsigned),
                a.checked_sub_unsigned(b as $unsigned),
            ]
            flagged: [
                a.overflowing_abs(), a.overflowing_add_unsigned(b as $unsigned),
                a.overflowing_sub_unsigned(b as $unsigned),
            ]
            integer: [
                a.wrapping_abs(), a.wrapping_add_unsigned(b as $unsigned), a.wrapping_sub_unsigned(b as $unsigned),
                a.saturating_abs(), a.saturating_neg(), a.saturating_add_unsigned(b as $unsigned),
                a.saturating_sub_unsigned(b as $unsigned), a.unsigned_abs(), a.signum(), a.cast_unsigned(),
            ]
            truth: [a.is_positive(), a.is_negative()]
        );
        integers!($unsigned_test $unsigned |a, b, d, n|
            option: [a.checked_add_signed(b as $signed), a.checked_next_multiple_of(b), a.checked_next_power_of_two()]
            flagged: [a.overflowing_add_signed(b as $signed)]
            integer: [
                a.wrapping_add_signed(b as $signed), a.saturating_add_signed(b as $signed), a.div_ceil(d),
                a.cast_signed(),
            ]
            truth: [a.is_multiple_of(b), a.is_power_of_two()]
        );
    )*};
}

widths! {
    i8_has_its_methods i8, u8_has_its_methods u8;
    i16_has_its_methods i16, u16_has_its_methods u16;
    i32_has_its_methods i32, u32_has_its_methods u32;
    i64_has_its_methods i64, u64_has_its_methods u64;
}

/// They are lowered as `i64` and `u64` are, so one method of each family is enough.
#[test]
fn isize_and_usize_have_their_methods() -> Result<()> {
    agree!(operands(), |(a, b, d, n), (isize, isize, isize, u32)|
        option: [a.checked_pow(n), a.cast_unsigned().checked_add_signed(b), a.checked_sub_unsigned(b as usize)]
        integer: [
            a.abs_diff(b), a.unsigned_abs().div_ceil(d as usize), (a as usize).isqrt(), a.saturating_mul(b),
            usize::from_be_bytes(a.to_le_bytes()).cast_signed(), isize::midpoint(a, b), a.signum(),
        ]
    );
    Ok(())
}

#[test]
fn shifts_sums_and_remainders_keep_their_meaning_where_c_differs() -> Result<()> {
    #[portable]
    fn traps((three, count, most, eleven, seven): (u32, u32, i32, i32, i32)) -> (u32, bool, [i32; 5]) {
        let past = most.wrapping_add(1);
        let divided = [past, -eleven % seven, eleven % -seven, -eleven / seven, (-eleven).rem_euclid(seven)];
        (three.wrapping_shl(count), past > most, divided)
    }

    assert_eq!(launch!(traps, &[(3, 34, i32::MAX, 11, 7)]), [(12, false, [i32::MIN, -4, 4, -1, 3])]);
    Ok(())
}

#[test]
fn the_least_i16_is_its_own_negation_however_that_is_spelt() -> Result<()> {
    let dev = Device::from_env()?;
    let least = crate::vector(&dev, "least", &[i16::MIN])?;
    let found = parallel_reduce!(dev, "negations", 0..1, (Sum, Sum, Sum, Sum, Sum, Sum), |i| {
        let a = least[i];
        (
            a.wrapping_neg() as i32,
            a.wrapping_abs() as i32,
            a.wrapping_mul(-1) as i32,
            (!a).wrapping_add(1) as i32,
            (-(a as i64)) as i16 as i32,
            (a as u16).wrapping_neg() as i16 as i32,
        )
    })?;
    assert_eq!(<[i32; 6]>::from(found), [-32768; 6]);
    Ok(())
}
