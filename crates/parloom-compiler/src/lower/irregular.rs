//! The methods of offsets.

use super::value::{END, START};
use super::{Lowered, Lowering, Value};
use crate::ir::{Access, Binary, Failure, Op, Operand, Test, ViewId};
use crate::scalar::Scalar;
use crate::syntax::{Checking, Irregular, Type};

impl Lowering<'_> {
    pub(super) fn irregular(&mut self, method: Irregular, arguments: &[Value]) -> Lowered {
        match (method, arguments) {
            (Irregular::Rows, [Value::View(offsets)]) => Ok(Value::Scalar(self.rows(*offsets))),
            (Irregular::Row, [Value::View(offsets), Value::Scalar(row)]) => self.row(*offsets, *row),
            _ => self.untranslatable(),
        }
    }

    fn rows(&mut self, offsets: ViewId) -> Operand {
        self.binary(Binary::Sub, self.tables.views[offsets.0].extents[0], Operand::usize(1))
    }

    fn row(&mut self, view: ViewId, row: Operand) -> Lowered {
        let Type::Scalar(ty) = self.tables.views[view.0].element else { return self.untranslatable() };
        let (extent, index) = (self.rows(view), self.tables.type_of(row));
        let failure = Failure::Bounds { view: Some(view), axis: 0, index };
        self.check(Test::InBounds { index: row, extent }, failure, Checking::Always);
        let row = self.cast(row, Scalar::U64);
        let ends = [(START, row), (END, self.binary(Binary::Add, row, Operand::usize(1)))].map(|(member, position)| {
            let (indices, byte_offset) = (vec![position], Operand::usize(0));
            let load = Op::Load(Access { view, indices, byte_offset, location: self.location() });
            (member, Value::Scalar(self.define(ty, load)))
        });
        Ok(Value::Record(ends.into()))
    }
}
