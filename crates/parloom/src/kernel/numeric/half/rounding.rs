//! Conversions between the bits of the 16-bit floats and wider floats. They need no 16-bit arithmetic of a device.

use crate::portable;

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = f32::INFINITY.to_bits();
/// The bit that makes a NaN quiet. Every conversion sets it.
const QUIET: u32 = 1 << 22;

/// How many more digits an `f32` has than an `f16`.
const SPARE_DIGITS: u32 = f32::MANTISSA_DIGITS - half::f16::MANTISSA_DIGITS;
/// The difference between the two types' biases, in an `f32`'s exponent.
const BIAS_GAP: u32 = ((f32::MAX_EXP - half::f16::MAX_EXP) as u32) << (f32::MANTISSA_DIGITS - 1);
const F16_INFINITY: u32 = half::f16::INFINITY.to_bits() as u32;
const F16_LEAST_NORMAL: u32 = half::f16::MIN_POSITIVE.to_bits() as u32;
/// From here to one, `f32`s are as far apart as the subnormal `f16`s.
const SUBNORMAL_GRID: f32 = 0.5;
const SUBNORMAL_GRID_BITS: u32 = SUBNORMAL_GRID.to_bits();

/// Shifts right, to the nearest and with ties to even. A carry out of the mantissa raises the exponent, as it should.
#[portable]
fn rounded(bits: u32, dropped: u32) -> u32 {
    let below_half = u32::MAX.wrapping_shr(33_u32.wrapping_sub(dropped));
    bits.wrapping_add(below_half).wrapping_add(bits.wrapping_shr(dropped) & 1).wrapping_shr(dropped)
}

#[portable]
pub fn widen_f16(bits: u16) -> f32 {
    let (sign, size) = ((bits as u32) << 16 & SIGN, bits as u32 & 0x7fff);
    let subnormal = (f32::from_bits(SUBNORMAL_GRID_BITS | size) - SUBNORMAL_GRID).to_bits();
    let normal = (size << SPARE_DIGITS).wrapping_add(BIAS_GAP);
    let special = size << SPARE_DIGITS | INFINITY | if size > F16_INFINITY { QUIET } else { 0 };
    let finite = if size < F16_LEAST_NORMAL { subnormal } else { normal };
    f32::from_bits(sign | if size < F16_INFINITY { finite } else { special })
}

#[portable]
pub fn narrow_f16(value: f32) -> u16 {
    let (sign, size) = (value.to_bits() & SIGN, value.to_bits() & !SIGN);
    let subnormal = (f32::from_bits(size) + SUBNORMAL_GRID).to_bits().wrapping_sub(SUBNORMAL_GRID_BITS);
    let normal = rounded(size.wrapping_sub(BIAS_GAP), SPARE_DIGITS).min(F16_INFINITY);
    let nan = (size | QUIET) >> SPARE_DIGITS & 0x7fff;
    let number = if size < const { BIAS_GAP + (F16_LEAST_NORMAL << SPARE_DIGITS) } { subnormal } else { normal };
    (sign >> 16 | if size > INFINITY { nan } else { number }) as u16
}

#[portable]
pub fn widen_bf16(bits: u16) -> f32 {
    let wide = (bits as u32) << 16;
    f32::from_bits(if wide & !SIGN > INFINITY { wide | QUIET } else { wide })
}

#[portable]
pub fn narrow_bf16(value: f32) -> u16 {
    let bits = value.to_bits();
    (if bits & !SIGN > INFINITY { (bits | QUIET) >> 16 } else { rounded(bits, 16) }) as u16
}

/// What `half` makes of an `f64`, which depends on the type, the processor and the crate's features.
pub enum DoubleRounding {
    Nearest,
    /// To the nearest `f32` first.
    ThroughSingle,
    /// The low 32 bits do not count.
    HighWord,
}

impl DoubleRounding {
    /// `round` takes an `f64` to the type whose gap above one is `epsilon`, and back.
    pub fn of(round: fn(f64) -> f64, epsilon: f64) -> Self {
        let breaks_tie = |excess: f64| round(1.0 + epsilon / 2.0 + excess) > 1.0;
        match (breaks_tie(f64::EPSILON), breaks_tie(f32::EPSILON.into())) {
            (true, _) => Self::Nearest,
            (false, true) => Self::ThroughSingle,
            (false, false) => Self::HighWord,
        }
    }
}

/// Rounds towards zero and sets the last bit if anything is lost. Rounding that again gives what one rounding would.
#[portable]
pub fn sticky_single(value: f64) -> f32 {
    let nearest = value as f32;
    let (wanted, got) = (value.abs(), nearest.abs() as f64);
    f32::from_bits(nearest.to_bits().wrapping_sub((got > wanted) as u32) | (got != wanted) as u32)
}

#[portable]
pub fn high_word(value: f64) -> f64 {
    if value.is_nan() { value } else { f64::from_bits(value.to_bits() >> 32 << 32) }
}
