//! The float operations that have one right answer.
//!
//! Rust leaves a NaN's sign and payload open, so `tame` fixes them wherever they could show. It also leaves open which
//! zero `min` and `max` give, so `+ 0.0` follows them.

use super::{Class, Family, Row};

pub(super) const FAMILIES: &[Family] = &[
    Family { name: "float", class: Class::Float, rows: FLOAT },
    Family { name: "half", class: Class::Half, rows: HALF },
    Family { name: "complex", class: Class::Float, rows: COMPLEX },
    Family { name: "generic", class: Class::GenericNumber, rows: NUMBER },
    Family { name: "generic", class: Class::GenericReal, rows: REAL },
];

const FLOAT: &[Row] = &[
    ("add", 12, "T", "`T` + `T`"),
    ("sub", 10, "T", "`T` - `T`"),
    ("mul", 10, "T", "`T` * `T`"),
    ("div", 8, "T", "`T` / `T`"),
    ("rem", 2, "T", "`T` % `T`"),
    ("neg", 3, "T", "-`T`"),
    ("unfused", 5, "T", "`T` * `T` + `T`"),
    ("unfused", 2, "T", "`T` - `T` * `T`"),
    ("cast", 12, "T", "`N` as `=T`"),
    ("from", 1, "T", "`=T`::from(`i16`)"),
    ("from", 1, "f64", "f64::from(`f32`)"),
    ("sqrt", 3, "T", "`T`.abs().sqrt()"),
    ("sqrt", 1, "T", "`=T`::sqrt(`T`)"),
    ("abs recip floor ceil round trunc", 2, "T", "`T`.@()"),
    ("round_ties_even fract signum to_degrees to_radians next_up next_down", 1, "T", "`T`.@()"),
    ("rem_euclid div_euclid midpoint", 1, "T", "`T`.@(`T`)"),
    ("min max", 2, "T", "`T`.@(`T`) + 0.0"),
    ("mul_add", 3, "T", "`T`.mul_add(`T`, `T`)"),
    ("clamp", 2, "T", "`T`.clamp(-(`u8` as `=T`), (`I:positive` as `=T`))"),
    ("copysign", 2, "T", "`T`.copysign(tame_`=T`(`T`))"),
    ("to_bits", 5, "u32", "tame_f32(`f32`).to_bits()"),
    ("to_bits", 5, "u64", "tame_f64(`f64`).to_bits()"),
    ("from_bits", 1, "f32", "tame_f32(f32::from_bits(`u32`))"),
    ("from_bits", 1, "f64", "tame_f64(f64::from_bits(`u64`))"),
    ("is_nan is_finite is_infinite is_normal is_subnormal", 1, "bool", "`T`.@()"),
    ("is_sign_positive is_sign_negative", 1, "bool", "tame_`=T`(`T`).@()"),
];

const HALF: &[Row] = &[
    ("add", 8, "T", "`T` + `T`"),
    ("sub", 6, "T", "`T` - `T`"),
    ("mul", 8, "T", "`T` * `T`"),
    ("div", 6, "T", "`T` / `T`"),
    ("rem", 2, "T", "`T` % `T`"),
    ("neg", 3, "T", "-`T`"),
    ("from_f32", 8, "T", "`=T`::from_f32(`f32`)"),
    ("from_f64", 4, "T", "`=T`::from_f64(`f64`)"),
    ("from_bits", 3, "T", "`=T`::from_bits(`u16` & 0xbfff)"),
    ("to_bits", 5, "u16", "{ let half = `T`; if half.is_nan() { 1_u16 } else { half.to_bits() } }"),
    ("to_f32", 5, "f32", "tame_f32(`T`.to_f32())"),
    ("to_f64", 4, "f64", "tame_f64(`T`.to_f64())"),
    ("lt", 1, "bool", "`T` < `T`"),
    ("eq", 1, "bool", "`T` == `T`"),
    ("is_nan is_finite", 1, "bool", "`T`.@()"),
];

const COMPLEX: &[Row] = &[
    ("add", 8, "Complex<T>", "`Complex<T>` + `Complex<T>`"),
    ("sub", 6, "Complex<T>", "`Complex<T>` - `Complex<T>`"),
    ("mul", 10, "Complex<T>", "`Complex<T>` * `Complex<T>`"),
    ("div", 6, "Complex<T>", "`Complex<T>` / `Complex<T>`"),
    ("neg", 3, "Complex<T>", "-`Complex<T>`"),
    ("with_real", 2, "Complex<T>", "`Complex<T>` * `T`"),
    ("with_real", 2, "Complex<T>", "`Complex<T>` - `T`"),
    ("with_real", 2, "Complex<T>", "`T` + `Complex<T>`"),
    ("with_real", 2, "Complex<T>", "`T` / `Complex<T>`"),
    ("new", 6, "Complex<T>", "Complex::new(`T`, `T`)"),
    ("conj inv", 3, "Complex<T>", "`Complex<T>`.@()"),
    ("scale unscale", 3, "Complex<T>", "`Complex<T>`.@(`T`)"),
    ("powu", 3, "Complex<T>", "`Complex<T>`.powu(`u32` % 7)"),
    ("powi", 3, "Complex<T>", "`Complex<T>`.powi(`i32` % 5)"),
    ("norm_sqr l1_norm", 2, "T", "`Complex<T>`.@()"),
    ("part", 2, "T", "`Complex<T>`.im"),
];

/// Integer arguments are small, so these seldom overflow.
const NUMBER: &[Row] = &[
    ("add", 30, "T", "`T` + `T`"),
    ("mul", 20, "T", "`T` * `T`"),
    ("sub", 20, "T", "{ let (x, y) = (`T`, `T`); if x > y { x - y } else { y - x } }"),
    ("div", 15, "T", "{ let (x, y) = (`T`, `T`); if y != T::ZERO { x / y } else { x } }"),
];

const REAL: &[Row] = &[
    ("neg", 10, "T", "-`T`"),
    ("method", 10, "T", "`T`.abs().sqrt()"),
    ("method", 5, "T", "`T`.floor()"),
    ("method", 5, "T", "`T`.max(`T`) + T::ZERO"),
    ("method", 10, "T", "`T`.mul_add(`T`, `T`)"),
    ("from_f64", 10, "T", "T::from_f64(`f64`)"),
];
