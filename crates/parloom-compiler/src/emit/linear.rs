//! Offsets as sums of terms with constant weights, so that neighbouring accesses share one address.
//!
//! Only narrow values are taken apart: they are exact, so regrouping their terms in 64 bits changes nothing.

use super::Emitter;
use crate::ir::{Binary, Op, Operand, ValueId};
use crate::scalar::Scalar;

/// Bounds the work for one value.
const MAX_TERMS: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Linear {
    terms: Vec<(Operand, i64)>,
    constant: i64,
}

impl Linear {
    /// `self + other × weight`
    fn plus(mut self, other: &Self, weight: i64) -> Option<Self> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(weight)?)?;
        for &(operand, inner) in &other.terms {
            self.terms.push((operand, inner.checked_mul(weight)?));
        }
        let small = |number: i64| i32::try_from(number).is_ok();
        (self.terms.len() <= MAX_TERMS && self.terms.iter().all(|(_, weight)| small(*weight))).then_some(self)
    }
}

impl Emitter<'_> {
    fn linear(&self, operand: Operand) -> Linear {
        let known = self.known(operand).and_then(|value| i64::try_from(value).ok());
        let recorded = if let Operand::Value(value) = operand { self.linears.get(&value).cloned() } else { None };
        let atom = || Linear { terms: vec![(operand, 1)], constant: 0 };
        known.map(|constant| Linear { terms: Vec::new(), constant }).or(recorded).unwrap_or_else(atom)
    }

    pub(super) fn record_linear(&mut self, value: ValueId, op: &Op) {
        // The interior and the edge define the same values, and what held in one need not in the other.
        self.linears.remove(&value);
        let (op, a, b) = match *op {
            Op::Binary(op, a, b) => (op, a, b),
            Op::Cast(a) => (Binary::Add, a, Operand::usize(0)),
            _ => return,
        };
        if ![Operand::Value(value), a, b].into_iter().all(|operand| self.is_narrow(operand)) {
            return;
        }
        let (a, b) = (self.linear(a), self.linear(b));
        let linear = match op {
            Binary::Add => a.plus(&b, 1),
            Binary::Sub => a.plus(&b, -1),
            Binary::Mul if b.terms.is_empty() => Linear::default().plus(&a, b.constant),
            Binary::Mul if a.terms.is_empty() => Linear::default().plus(&b, a.constant),
            _ => None,
        };
        self.linears.extend(linear.map(|linear| (value, linear)));
    }

    /// Where every stride is a constant: the part of an offset that a thread computes once, and the part that is a
    /// constant once its loops are unrolled.
    pub(super) fn split_offset(&mut self, indices: &[Operand], strides: &[Operand]) -> Option<[String; 2]> {
        let offset = indices.iter().zip(strides).try_fold(Linear::default(), |sum, (index, stride)| {
            sum.plus(&self.linear(*index), i64::try_from(self.known(*stride)?).ok()?)
        })?;
        let mut parts = [String::from("0"), format!("(i64){}", offset.constant)];
        for (operand, weight) in offset.terms {
            let term = format!(" + {} * {weight}", self.operand_as(operand, Scalar::I64));
            parts[usize::from(self.unrolled.contains(&operand))] += &term;
        }
        Some(parts)
    }
}
