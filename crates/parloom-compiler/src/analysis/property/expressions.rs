//! Random integers, conditions and indices, with the checks that lowering would put before them.

use super::Feature;
use super::statements::Generator;
use crate::ir::{
    Access, Binary, Block, Compare, End, Failure, Local, Math, Op, Operand, Site, SiteId, Stmt, Test, Unary, ViewId,
};
use crate::refusal::Location;
use crate::scalar::Scalar;
use crate::syntax::Checking;

const NOWHERE: Location = Location { file: "random", line: 0 };

impl Generator<'_> {
    pub(super) fn any<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub(super) fn define(&mut self, ty: Scalar, op: Op) -> Operand {
        let value = self.tables.new_value(ty);
        self.statements.push(Stmt::Let(value, op));
        Operand::Value(value)
    }

    fn check(&mut self, test: Test, failure: Failure) {
        self.tables.sites.push(Site { location: NOWHERE, failure, host: Checking::Always });
        self.statements.push(Stmt::Check(SiteId(self.tables.sites.len() - 1), test));
    }

    pub(super) fn may_panic(&mut self, test: Test) {
        self.check(test, Failure::Panic("random"));
    }

    pub(super) fn access(&mut self, view: ViewId, indices: Vec<Operand>) -> Access {
        for (axis, &index) in indices.iter().enumerate() {
            let extent = self.tables.views[view.0].extents[axis];
            let failure = Failure::Bounds { view: Some(view), axis, index: self.tables.type_of(index) };
            self.check(Test::InBounds { index, extent }, failure);
        }
        self.context.accesses.push((view, indices.clone()));
        Access { view, indices, byte_offset: Operand::usize(0), location: NOWHERE }
    }

    pub(super) fn load(&mut self, view: ViewId, indices: Vec<Operand>) -> Operand {
        let access = self.access(view, indices);
        let value = self.define(self.names.ty, Op::Load(access));
        self.context.values.extend(self.rng.bool().then_some(value));
        value
    }

    pub(super) fn cast(&mut self, operand: Operand, to: Scalar) -> Operand {
        if self.tables.type_of(operand) == to { operand } else { self.define(to, Op::Cast(operand)) }
    }

    pub(super) fn binary(&mut self, op: Binary, left: Operand, right: Operand) -> Operand {
        match op {
            Binary::Add | Binary::Sub | Binary::Mul => self.may_panic(Test::NoOverflow(op, left, right)),
            Binary::Div | Binary::Rem => {
                let divides = self.define(Scalar::Bool, Op::Compare(Compare::Ne, right, self.constant(0)));
                self.may_panic(Test::Holds(divides));
            }
            Binary::Shl | Binary::Shr => {
                self.may_panic(Test::InBounds { index: right, extent: self.constant(self.names.ty.bits().into()) });
            }
            _ => {}
        }
        self.define(self.names.ty, Op::Binary(op, left, right))
    }

    pub(super) fn constant(&self, value: i128) -> Operand {
        Operand::integer(self.names.ty, value)
    }

    /// A parameter, or a small constant.
    pub(super) fn fixed(&mut self) -> Operand {
        let small = self.any(&[0, 1, 1, 2, 2, 2, 3, 3, 4, 5, 7, 8]);
        if self.rng.bool() { self.constant(small) } else { Operand::Input(self.any(&self.names.parameters)) }
    }

    pub(super) fn integer(&mut self, depth: u32) -> Operand {
        if depth == 0 || self.rng.u8(..4) == 0 {
            return if self.rng.u8(..4) == 0 { self.fixed() } else { self.any(&self.context.values.clone()) };
        }
        let operand = self.integer(depth - 1);
        let value = self.function_of(operand, depth - 1);
        self.context.values.push(value);
        value
    }

    fn function_of(&mut self, operand: Operand, depth: u32) -> Operand {
        use Binary::{Add, And, Div, Max, Min, Mul, Or, Rem, Shl, Shr, Sub, Xor};
        let ty = self.names.ty;
        let other = if self.rng.bool() { self.fixed() } else { self.integer(depth) };
        match self.rng.u8(..20) {
            0 => {
                let through = self.any(&[Scalar::U8, Scalar::I8, Scalar::I32, Scalar::U32, Scalar::U64]);
                let converted = self.cast(operand, through);
                self.cast(converted, ty)
            }
            1 => {
                let condition = self.condition(depth);
                self.define(ty, Op::Select { condition, then: operand, otherwise: other })
            }
            2..4 => {
                let condition = self.condition(depth);
                self.choose(ty, condition, |this| this.function_of(operand, 0), |_| other)
            }
            4..6 => {
                let [a, b] = [self.names.offsets, self.names.unique];
                let view = self.any(&[a[0], a[0], a[1], b[0], b[1], self.names.read]);
                self.load(view, vec![operand])
            }
            6 if self.rng.bool() => {
                let count = self.any(&[Math::CountOnes, Math::LeadingZeros, Math::TrailingZeros]);
                let count = self.define(Scalar::U32, Op::Math(count, vec![operand]));
                self.cast(count, ty)
            }
            6 => {
                let index = self.binary(And, operand, self.constant(1));
                self.define(ty, Op::Pick { index, choices: vec![operand, other] })
            }
            7 if self.rng.bool() => self.reassigned(operand, other),
            _ => {
                let op = self
                    .any(&[Add, Add, Add, Sub, Sub, Mul, Mul, Div, Div, Rem, Rem, And, Or, Xor, Shl, Shr, Min, Max]);
                if self.rng.u8(..6) == 0 { self.binary(op, other, operand) } else { self.binary(op, operand, other) }
            }
        }
    }

    /// `let mut k = first; if .. { k = second }; k`
    fn reassigned(&mut self, first: Operand, second: Operand) -> Operand {
        let (local, index) = (self.tables.new_local(Local { ty: self.names.ty, len: 1 }), Operand::usize(0));
        self.statements.push(Stmt::SetLocal { local, index, value: first });
        let condition = self.condition(0);
        self.when(condition, Block::of(vec![Stmt::SetLocal { local, index, value: second }]), Block::of(Vec::new()));
        self.define(self.names.ty, Op::GetLocal { local, index })
    }

    /// An `if` that gives a value.
    fn choose(
        &mut self,
        ty: Scalar,
        condition: Operand,
        then: impl FnOnce(&mut Self) -> Operand,
        otherwise: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let then = self.block(|this| End::Yield(vec![then(this)]));
        let otherwise = self.block(|this| End::Yield(vec![otherwise(this)]));
        let result = self.tables.new_value(ty);
        self.statements.push(Stmt::If { condition, then, otherwise, results: vec![result] });
        Operand::Value(result)
    }

    pub(super) fn short_circuit(
        &mut self,
        op: Binary,
        left: Operand,
        right: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        match op {
            Binary::And => self.choose(Scalar::Bool, left, right, |_| Operand::bool(false)),
            _ => self.choose(Scalar::Bool, left, |_| Operand::bool(true), right),
        }
    }

    pub(super) fn condition(&mut self, depth: u32) -> Operand {
        use Compare::{Eq, Ge, Gt, Le, Lt, Ne};
        if depth == 0 || self.rng.bool() {
            let (op, left) = (self.any(&[Eq, Ne, Lt, Le, Gt, Ge]), self.integer(depth));
            let right = if self.rng.u8(..3) > 0 { self.fixed() } else { self.integer(depth) };
            return self.define(Scalar::Bool, Op::Compare(op, left, right));
        }
        let (op, left) = (self.any(&[Binary::And, Binary::Or]), self.condition(depth - 1));
        match self.rng.u8(..4) {
            0 => self.define(Scalar::Bool, Op::Unary(Unary::Not, left)),
            1 => {
                let right = self.condition(depth - 1);
                self.define(Scalar::Bool, Op::Binary(op, left, right))
            }
            _ => self.short_circuit(op, left, |this| this.condition(depth - 1)),
        }
    }

    /// Mostly the counter itself, or something else that differs wherever it does.
    pub(super) fn twisted(&mut self, counter: Operand) -> Operand {
        match self.rng.u8(..14) {
            0 => self.function_of(counter, 0),
            1..3 => {
                self.features.push(Feature::Unique);
                let position = self.twisted(counter);
                let view = self.names.unique[usize::from((self.rng.u8(..6) == 0) != self.context.swapped)];
                self.load(view, vec![position])
            }
            3 => {
                let [divisor, pitch] = [self.fixed(), self.fixed()];
                let [quotient, remainder] = [Binary::Div, Binary::Rem].map(|op| self.binary(op, counter, divisor));
                let high = self.binary(Binary::Mul, quotient, pitch);
                self.binary(Binary::Add, high, remainder)
            }
            4 => self.shifted(counter),
            _ => counter,
        }
    }

    /// A neighbour, which may wrap round as on a torus.
    fn shifted(&mut self, index: Operand) -> Operand {
        let distance = if self.rng.bool() { self.constant(1) } else { self.fixed() };
        let op = self.any(&[Binary::Add, Binary::Add, Binary::Sub]);
        let (index, period) = (self.binary(op, index, distance), self.fixed());
        if self.rng.u8(..5) == 0 { self.binary(Binary::Rem, index, period) } else { index }
    }

    /// The indices of an earlier access, perhaps moved a little, or new ones with the counters as their digits.
    pub(super) fn indices(&mut self, view: ViewId) -> Vec<Operand> {
        let rank = self.tables.views[view.0].extents.len();
        let earlier = self.context.accesses.iter().rev().find(|(other, _)| *other == view);
        if let Some(mut indices) = earlier.map(|(_, indices)| indices.clone()).filter(|_| self.rng.u8(..4) > 0) {
            for _ in 0..self.any(&[0, 1, 1, 1, 2]) {
                let axis = self.rng.usize(..rank);
                let index = self.cast(indices[axis], self.names.ty);
                indices[axis] = self.shifted(index);
            }
            return indices;
        }
        let mut indices = vec![None; rank];
        for (number, counter) in self.context.counters.clone().into_iter().enumerate() {
            if self.rng.u8(..12) > 0 {
                let axis = if self.rng.u8(..6) > 0 { number % rank } else { self.rng.usize(..rank) };
                let digit = self.twisted(counter);
                indices[axis] = Some(self.append(indices[axis], digit));
            }
        }
        let mut indices: Vec<_> = indices.into_iter().map(|index| self.finished(index)).collect();
        if self.rng.u8(..if self.context.token.is_some() { 3 } else { 24 }) == 0 {
            self.features.push(Feature::Tokens);
            let held = self.context.token.filter(|_| self.rng.u8(..4) > 0);
            indices[self.rng.usize(..rank)] = held.unwrap_or_else(|| self.token());
        }
        indices
    }

    fn append(&mut self, index: Option<Operand>, digit: Operand) -> Operand {
        let Some(index) = index else { return digit };
        let pitch = self.fixed();
        let scaled = self.binary(Binary::Mul, index, pitch);
        self.binary(Binary::Add, scaled, digit)
    }

    fn finished(&mut self, index: Option<Operand>) -> Operand {
        let last_digit = self.fixed();
        match index {
            Some(index) if self.rng.u8(..4) > 0 => index,
            _ => self.append(index, last_digit),
        }
    }
}
