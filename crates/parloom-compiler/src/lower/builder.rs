//! Appends statements to the open block.

use super::{Lowered, Lowering, Stop, Value};
use crate::ir::{Binary, Block, Compare, End, Failure, Op, Operand, Site, SiteId, Stmt, Test};
use crate::scalar::{Constant, Scalar};
use crate::syntax::Checking;

impl Lowering<'_> {
    /// Lowers `fill` into a block of its own, which yields what `fill` returns.
    pub(super) fn block(&mut self, fill: impl FnOnce(&mut Self) -> Lowered<Vec<Operand>>) -> Lowered<Block> {
        let (outer, writes) = (std::mem::take(&mut self.statements), self.aliases.writes.clone());
        let outcome = fill(self);
        let statements = std::mem::replace(&mut self.statements, outer);
        match outcome {
            Ok(yields) => Ok(Block { statements, end: End::Yield(yields) }),
            Err(Stop::Diverged(end)) => {
                self.aliases.writes = writes;
                Ok(Block { statements, end })
            }
            Err(refused) => Err(refused),
        }
    }

    /// A block that yields the scalars of a value, and that value unless control never gets there.
    pub(super) fn value_block(&mut self, fill: impl FnOnce(&mut Self) -> Lowered) -> Lowered<(Block, Option<Value>)> {
        let mut result = None;
        let block = self.block(|this| {
            let value = fill(this)?;
            this.data(result.insert(value))
        })?;
        Ok((block, result))
    }

    /// The scalars of a value that holds nothing else.
    pub(super) fn data(&self, value: &Value) -> Lowered<Vec<Operand>> {
        match value.scalars() {
            Some(scalars) => Ok(scalars),
            None => self.refuse("this needs plain numbers; write `*` before a `&mut`"),
        }
    }

    pub(super) fn define(&mut self, ty: Scalar, op: Op) -> Operand {
        let value = self.tables.new_value(ty);
        self.statements.push(Stmt::Let(value, op));
        Operand::Value(value)
    }

    /// The wrapping operation, with no check.
    pub(super) fn binary(&mut self, op: Binary, left: Operand, right: Operand) -> Operand {
        let ty = self.tables.type_of(left);
        if let Some(exact) = left.as_integer().zip(right.as_integer()).and_then(|(left, right)| op.exact(left, right)) {
            return Operand::integer(ty, exact);
        }
        match (op, left.as_integer(), right.as_integer()) {
            (Binary::Add, Some(0), _) | (Binary::Mul, Some(1), _) => right,
            (Binary::Add | Binary::Sub, _, Some(0)) | (Binary::Mul, _, Some(1)) => left,
            _ => self.define(ty, Op::Binary(op, left, right)),
        }
    }

    pub(super) fn compare(&mut self, op: Compare, left: Operand, right: Operand) -> Operand {
        self.define(Scalar::Bool, Op::Compare(op, left, right))
    }

    pub(super) fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        self.define(self.tables.type_of(then), Op::Select { condition, then, otherwise })
    }

    pub(super) fn cast(&mut self, operand: Operand, to: Scalar) -> Operand {
        // So that generic code can write its constants as doubles on a device that has none.
        if let (Operand::Constant(Constant { ty: Scalar::F64, word }), Scalar::F32) = (operand, to) {
            return Operand::Constant(Constant::float(to, f64::from_bits(word)));
        }
        match operand.as_integer() {
            _ if self.tables.type_of(operand) == to => operand,
            Some(value) if to.is_integer() => Operand::integer(to, value),
            _ => self.define(to, Op::Cast(operand)),
        }
    }

    pub(super) fn check(&mut self, test: Test, failure: Failure, host: Checking) {
        self.tables.sites.push(Site { location: self.location(), failure, host });
        self.statements.push(Stmt::Check(SiteId(self.tables.sites.len() - 1), test));
    }

    /// A check that Rust makes with a panic.
    pub(super) fn require(&mut self, test: Test, message: &'static str) {
        self.check(test, Failure::Panic(message), Checking::Always);
    }
}
