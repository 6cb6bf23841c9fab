//! Variables, literals and constructors.

use super::Generator;
use super::text::group;
use super::types::{Int, Ty, list};

/// An aggregate from the text that `part` gives for each field of the chosen variant.
fn build(ty: &Ty, variant: usize, part: &mut dyn FnMut(&Ty) -> String) -> String {
    let variants = ty.variants();
    match ty {
        Ty::Array(element, len) => format!("[{}]", list((0..*len).map(|_| part(element)))),
        Ty::Option(inner) if variant == 0 => format!("None::<{inner}>"),
        _ => variants[variant].spell(part),
    }
}

/// Host code that draws a value from the sampler `r`.
pub fn sample(ty: &Ty) -> String {
    match ty.variants().len() {
        _ if ty.is_primitive() => format!("r.{ty}()"),
        _ if matches!(ty, Ty::Half(_)) => format!("{ty}::from_f32(r.f32())"),
        0 | 1 => build(ty, 0, &mut sample),
        count => format!("[{}][r.below({count})]", list((0..count).map(|variant| build(ty, variant, &mut sample)))),
    }
}

impl Generator {
    /// An expression with no operation to speak of, which holds a variable if it can.
    pub(super) fn leaf(&mut self, ty: &Ty) -> String {
        let reuse = if ty.is_number() { 88 } else { 70 };
        if self.chance(reuse)
            && let Some(place) = self.place(&|found| found == ty)
        {
            return self.read(&place);
        }
        let number = self.place(&Ty::is_number).filter(|_| self.chance(90));
        match (ty, number) {
            (Ty::Int(_) | Ty::Float(_), Some(number)) if number.ty != *ty => format!("{} as {ty}", self.read(&number)),
            (Ty::Half(_), Some(number)) => format!("{ty}::from_f32({} as f32)", self.read(&number)),
            (Ty::Bool, Some(number)) => {
                let (left, comparison) = (self.read(&number), self.pick(&["<", ">=", ">", "<="]));
                format!("{left} {comparison} {}", self.pick(&[1, 2, 3, 5]).to_string() + &format!("_{}", number.ty))
            }
            (Ty::Bool | Ty::Int(_) | Ty::Float(_) | Ty::Half(_) | Ty::Generic { .. }, _) => self.literal(ty),
            _ if ty.variants().len() > 1 && self.chance(60) => {
                let (condition, variants) = (group(self.leaf(&Ty::Bool)), ty.variants().len());
                let first = self.rng.usize(..variants);
                let [a, b] = [first, (first + 1) % variants].map(|at| build(ty, at, &mut |part| self.leaf(part)));
                format!("if {condition} {{ {a} }} else {{ {b} }}")
            }
            _ => self.construct(ty, Self::leaf),
        }
    }

    pub(super) fn construct(&mut self, ty: &Ty, part: fn(&mut Self, &Ty) -> String) -> String {
        let present = matches!(ty, Ty::Option(_)) && self.chance(70);
        let variant = if present { 1 } else { self.rng.usize(..ty.variants().len().max(1)) };
        build(ty, variant, &mut |field| part(self, field))
    }

    /// A constant expression.
    pub(super) fn literal(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Bool => self.rng.bool().to_string(),
            Ty::Int(_) if self.chance(15) => format!("{ty}::{}", self.pick(&["MIN", "MAX"])),
            Ty::Int(int) => format!("{}_{ty}", self.integer(*int)),
            Ty::Float(_) if self.chance(15) => {
                let constants = ["MAX", "MIN_POSITIVE", "EPSILON", "INFINITY", "NEG_INFINITY", "NAN"];
                format!("{ty}::{}", self.pick(&constants))
            }
            Ty::Float(_) if self.chance(10) => format!("std::{ty}::consts::{}", self.pick(&["PI", "E", "LN_2"])),
            Ty::Float(_) => {
                let values = ["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0.1", "3.0", "-2.5", "7.3", "1e-40", "3e9"];
                format!("{}_{ty}", self.pick(&values))
            }
            Ty::Half(_) => format!("{ty}::{}", self.pick(&["ONE", "ZERO", "NEG_ZERO", "MAX", "EPSILON", "PI"])),
            Ty::Generic { real: true } => format!("T::from_f64({})", self.pick(&["0.1", "-2.0", "1e-3", "7.5"])),
            Ty::Generic { .. } => format!("T::{}", self.pick(&["ZERO", "ONE"])),
            _ => self.construct(ty, Self::literal),
        }
    }

    pub(super) fn integer(&mut self, int: Int) -> i128 {
        let value = match self.rng.u8(..10) {
            0..6 => self.rng.i128(-3..12),
            6 | 7 => (1 << self.rng.u32(..int.bits())) + self.rng.i128(-1..=1),
            _ => self.rng.i128(int.min()..=int.max()),
        };
        if value < int.min() { -value } else { value.min(int.max()) }
    }

    /// An index into a local array.
    pub(super) fn index(&mut self, len: usize) -> String {
        let (ty, len) = (self.int_type(), len + usize::from(self.takes_risk()));
        let value = self.operand(&ty);
        if self.chance(75) {
            format!("{value} as usize % {len}")
        } else {
            format!("({value} as usize).min({})", len - 1)
        }
    }
}
