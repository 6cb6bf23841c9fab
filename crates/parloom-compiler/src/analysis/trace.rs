//! Integers that remember how they were computed from a launch's inputs.
//!
//! A [`Num`] does not reveal its value. The analyses can only compare it, and every comparison is recorded, so
//! nothing that they conclude can depend on the inputs in a way that the [`Conditions`] miss.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::{Add, Mul, Neg, Sub};

use super::conditions::{Conditions, Guard, Operation, QUANTITIES, Step};
use crate::ir::InputId;
use crate::scalar::Scalar;

pub(super) struct Trace<'i> {
    inputs: &'i [u64],
    steps: RefCell<Vec<Step>>,
    known: RefCell<HashMap<Step, u32, BuildHasherDefault<StepHasher>>>,
    guards: RefCell<BTreeSet<Guard>>,
    overflowed: Cell<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Num<'t> {
    trace: &'t Trace<'t>,
    /// `None` where the value is the same in every launch. Most such numbers never reach a guard.
    step: Option<u32>,
    value: i128,
}

/// Every operation looks its step up, and the standard hasher would take half of a proof's time.
#[derive(Default)]
struct StepHasher(u64);

impl Hasher for StepHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.write_u64((*byte).into()));
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    }

    fn write_u128(&mut self, words: u128) {
        self.write_u64(words as u64);
        self.write_u64((words >> 64) as u64);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

impl<'t> Trace<'t> {
    pub fn new(inputs: &'t [u64]) -> Self {
        let (steps, known, guards, overflowed) = Default::default();
        Self { inputs, steps, known, guards, overflowed }
    }

    pub fn constant(&'t self, value: i128) -> Num<'t> {
        Num { trace: self, step: None, value }
    }

    pub fn input(&'t self, input: InputId, ty: Scalar) -> Num<'t> {
        Num { trace: self, step: Some(self.record(Step::Input(input, ty))), value: ty.integer_of(self.inputs[input.0]) }
    }

    fn record(&self, step: Step) -> u32 {
        *self.known.borrow_mut().entry(step).or_insert_with(|| {
            let mut steps = self.steps.borrow_mut();
            steps.push(step);
            steps.len() as u32 - 1
        })
    }

    /// Whether some result was lost, which voids every conclusion.
    pub fn overflowed(&self) -> bool {
        self.overflowed.get()
    }

    pub fn conditions(&self, quantities: [Num<'_>; QUANTITIES]) -> Conditions {
        let quantities = quantities.map(Num::recorded);
        let guards = self.guards.borrow().iter().copied().collect();
        Conditions::new(&self.steps.borrow(), guards, quantities)
    }
}

impl<'t> Num<'t> {
    fn recorded(self) -> u32 {
        self.step.unwrap_or_else(|| self.trace.record(Step::Constant(self.value)))
    }

    fn apply(self, operation: Operation, other: Self) -> Self {
        use Operation::{Add, DivFloor, Max, Min, Mul, SaturatingMul, Sub};
        let value = operation.apply(self.value, other.value).unwrap_or_else(|| {
            self.trace.overflowed.set(true);
            0
        });
        match (operation, self.as_literal(), other.as_literal()) {
            (_, Some(_), Some(_)) | (Mul | SaturatingMul, Some(0), _) | (Mul | SaturatingMul, _, Some(0)) => {
                self.constant(value)
            }
            (Add, Some(0), _) | (Mul, Some(1), _) => other,
            (Add | Sub, _, Some(0)) | (Mul | DivFloor, _, Some(1)) => self,
            (Min | Max, ..) if self.same(other) => self,
            (Sub, ..) if self.same(other) => self.constant(0),
            _ => {
                let step = Step::Apply(operation, self.recorded(), other.recorded());
                Self { step: Some(self.trace.record(step)), value, ..self }
            }
        }
    }

    pub fn constant(self, value: i128) -> Self {
        self.trace.constant(value)
    }

    /// The value, where no input has a part in it.
    pub fn as_literal(self) -> Option<i128> {
        self.step.is_none().then_some(self.value)
    }

    /// The value, for a message. No condition records this, so it voids the trace.
    pub fn reveal(self) -> i128 {
        self.trace.overflowed.set(true);
        self.value
    }

    /// Whether the two are equal in every launch, as far as their history shows.
    pub fn same(self, other: Self) -> bool {
        self.step == other.step && self.value == other.value
    }

    pub fn le(self, other: Self) -> bool {
        let holds = self.value <= other.value;
        if !(self.same(other) || self.step.is_none() && other.step.is_none()) {
            self.trace.guards.borrow_mut().insert(Guard { left: self.recorded(), right: other.recorded(), holds });
        }
        holds
    }

    pub fn equal(self, other: Self) -> bool {
        self.le(other) && other.le(self)
    }

    pub fn at_most(self, limit: i128) -> bool {
        self.le(self.constant(limit))
    }

    pub fn at_least(self, limit: i128) -> bool {
        self.constant(limit).le(self)
    }

    pub fn equals(self, value: i128) -> bool {
        self.equal(self.constant(value))
    }

    pub fn min(self, other: Self) -> Self {
        self.apply(Operation::Min, other)
    }

    pub fn max(self, other: Self) -> Self {
        self.apply(Operation::Max, other)
    }

    pub fn abs(self) -> Self {
        self.max(-self)
    }

    pub fn gcd(self, other: Self) -> Self {
        self.apply(Operation::Gcd, other)
    }

    /// Exact up to 2^100 in size, which is enough to tell whether a product fits a machine integer.
    pub fn saturating_mul(self, other: Self) -> Self {
        self.apply(Operation::SaturatingMul, other)
    }

    /// `divisor` must be positive, here and in the next two.
    pub fn div_floor(self, divisor: Self) -> Self {
        self.apply(Operation::DivFloor, divisor)
    }

    pub fn div_ceil(self, divisor: Self) -> Self {
        -(-self).div_floor(divisor)
    }

    pub fn is_multiple_of(self, divisor: Self) -> bool {
        (self.div_floor(divisor) * divisor).equal(self)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Num<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.apply(Operation::$name, other)
            }
        }

        impl $name<i128> for Num<'_> {
            type Output = Self;
            fn $method(self, other: i128) -> Self {
                self.apply(Operation::$name, self.constant(other))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul);

impl Neg for Num<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.constant(0) - self
    }
}
