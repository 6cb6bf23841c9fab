//! Views: their shapes, their lower bounds, their rows, and the checks on their indices.

use super::{Lowered, Lowering, Value};
use crate::ir::{Binary, Failure, Operand, Test, ViewId};
use crate::scalar::Scalar;
use crate::syntax::{Builtin, Checking, ViewMethod};

impl Value {
    /// The view, and the indices along its first axes that taking rows has fixed.
    pub(super) fn as_view(&self) -> Option<(ViewId, &[Operand])> {
        match self {
            Self::View(view) => Some((*view, &[])),
            Self::Row(view, fixed) => Some((*view, fixed)),
            _ => None,
        }
    }
}

impl Lowering<'_> {
    /// Gives a captured view its lower bounds, which are the next inputs.
    pub(super) fn shifted(&mut self, captured: Value) -> Lowered {
        let Value::View(view) = captured else { return self.untranslatable() };
        let rank = self.tables.views[view.0].extents.len();
        self.tables.views[view.0].starts = (0..rank).map(|_| Operand::Input(self.input(Scalar::I64))).collect();
        Ok(captured)
    }

    pub(super) fn view_method(&mut self, method: Builtin, receiver: &Value, arguments: &[Value]) -> Lowered {
        let Some((view, fixed)) = receiver.as_view() else { return self.untranslatable() };
        let declared = &self.tables.views[view.0];
        let (extents, starts) = (declared.extents[fixed.len()..].to_vec(), declared.starts.clone());
        let array = |items: Vec<Operand>| Value::Array(items.into_iter().map(Value::Scalar).collect());
        Ok(match (method, arguments) {
            (Builtin::Shape, []) => array(extents),
            (Builtin::Len, []) => Value::Scalar(
                extents.into_iter().fold(Operand::usize(1), |len, extent| self.binary(Binary::Mul, len, extent)),
            ),
            (Builtin::View(ViewMethod::Start), []) => array(starts),
            (Builtin::View(ViewMethod::End), []) => {
                let ends = starts.into_iter().zip(extents).map(|(start, extent)| {
                    let extent = self.cast(extent, Scalar::I64);
                    self.binary(Binary::Add, start, extent)
                });
                array(ends.collect())
            }
            (Builtin::View(ViewMethod::Row), [Value::Scalar(row)]) => {
                Value::Row(view, self.positions(view, fixed, &[*row], Checking::Always))
            }
            _ => return self.untranslatable(),
        })
    }

    /// Checks `indices` along the axes after the `fixed` ones, and gives the positions from zero along all of them.
    pub(super) fn positions(
        &mut self,
        view: ViewId,
        fixed: &[Operand],
        indices: &[Operand],
        host: Checking,
    ) -> Vec<Operand> {
        let (declared, mut positions) = (self.tables.views[view.0].clone(), fixed.to_vec());
        for (axis, (&index, &extent)) in indices.iter().zip(&declared.extents[fixed.len()..]).enumerate() {
            let check = |this: &mut Self, index, extent| {
                let failure = Failure::Bounds { view: Some(view), axis, index: this.tables.type_of(index) };
                this.check(Test::InBounds { index, extent }, failure, host);
            };
            let mut position = index;
            if let Some(&start) = declared.starts.get(axis) {
                // Otherwise a huge unsigned index would pass for a negative one.
                if self.tables.type_of(index) == Scalar::U64 {
                    check(self, index, Operand::usize(i64::MAX as usize));
                }
                let signed = self.cast(index, Scalar::I64);
                position = self.binary(Binary::Sub, signed, start);
            }
            check(self, position, extent);
            positions.push(position);
        }
        positions
    }
}
