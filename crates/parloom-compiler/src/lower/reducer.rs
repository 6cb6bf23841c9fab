//! Between the values that users see and the accumulators that devices fold.

use super::space::Points;
use super::{Lowered, Lowering, Value};
use crate::ir::{Binary, Compare, Fold, FoldOp, Operand, ValueId, accumulator_identity};
use crate::scalar::Scalar;
use crate::syntax::{Member, Reducer};

/// What turns a position back into an index.
pub(super) struct Shape {
    /// The start and length of each axis.
    pub axes: Vec<(Operand, Operand)>,
    /// Whether an index is an array.
    pub boxed: bool,
    pub points: Points,
}

pub(super) fn folds(reducer: Reducer) -> Vec<Fold> {
    match reducer {
        Reducer::Sum(ty) => vec![Fold { op: FoldOp::Sum, ty }],
        Reducer::Min(ty) => vec![Fold { op: FoldOp::Min, ty }],
        Reducer::Max(ty) => vec![Fold { op: FoldOp::Max, ty }],
        Reducer::MinLoc(ty) => vec![Fold { op: FoldOp::MinLoc, ty }],
        Reducer::Tuple(_) | Reducer::Record(_) => {
            parts(reducer).into_iter().flat_map(|(_, part)| folds(part)).collect()
        }
    }
}

/// The reducer of each field, in the accumulator's order. A reducer of scalars has none.
fn parts(reducer: Reducer) -> Vec<(Member, Reducer)> {
    match reducer {
        Reducer::Tuple(parts) => (0..).map(Member::Index).zip(parts.iter().copied()).collect(),
        Reducer::Record(parts) => parts.to_vec(),
        Reducer::Sum(_) | Reducer::Min(_) | Reducer::Max(_) | Reducer::MinLoc(_) => Vec::new(),
    }
}

fn next(accumulator: &mut impl Iterator<Item = ValueId>) -> Operand {
    Operand::Value(accumulator.next().expect("the accumulator was made for this reducer"))
}

/// The value that one iteration turned into `accumulator`.
pub(super) fn contributed(reducer: Reducer, accumulator: &mut impl Iterator<Item = ValueId>) -> Value {
    if let Reducer::Tuple(_) | Reducer::Record(_) = reducer {
        let fields = parts(reducer).into_iter().map(|(member, part)| (member, contributed(part, accumulator)));
        return Value::Record(fields.collect());
    }
    let value = next(accumulator);
    if let Reducer::MinLoc(_) = reducer {
        next(accumulator);
    }
    Value::Scalar(value)
}

impl Lowering<'_> {
    pub(super) fn new_accumulator(&mut self, folds: &[Fold]) -> Vec<ValueId> {
        accumulator_identity(folds).map(|scalar| self.tables.new_value(scalar.ty)).collect()
    }

    /// The accumulator of one iteration's value.
    pub(super) fn contribution(&self, reducer: Reducer, value: &Value, position: ValueId) -> Lowered<Vec<Operand>> {
        let mut accumulator = Vec::new();
        match reducer {
            Reducer::Tuple(_) | Reducer::Record(_) => {
                for (member, part) in parts(reducer) {
                    let Some(field) = value.field(member) else { return self.untranslatable() };
                    accumulator.extend(self.contribution(part, field, position)?);
                }
            }
            Reducer::MinLoc(_) => accumulator.extend(self.data(value)?.into_iter().chain([Operand::Value(position)])),
            Reducer::Sum(_) | Reducer::Min(_) | Reducer::Max(_) => accumulator.extend(self.data(value)?),
        }
        Ok(accumulator)
    }

    /// The result that `accumulator` stands for.
    pub(super) fn finish(
        &mut self,
        reducer: Reducer,
        accumulator: &mut impl Iterator<Item = ValueId>,
        shape: &Shape,
    ) -> Value {
        match reducer {
            Reducer::Tuple(_) | Reducer::Record(_) => Value::Record(
                parts(reducer)
                    .into_iter()
                    .map(|(member, part)| (member, self.finish(part, accumulator, shape)))
                    .collect(),
            ),
            Reducer::MinLoc(_) => {
                let (value, position) = (next(accumulator), next(accumulator));
                let found = self.compare(Compare::Ne, position, Operand::integer(Scalar::U64, -1));
                Value::option(found, Value::tuple([Value::Scalar(value), self.index_at(position, shape)]))
            }
            Reducer::Sum(_) | Reducer::Min(_) | Reducer::Max(_) => Value::Scalar(next(accumulator)),
        }
    }

    fn index_at(&mut self, mut position: Operand, shape: &Shape) -> Value {
        let mut indices = Vec::new();
        for (axis, &(start, len)) in shape.axes.iter().enumerate().rev() {
            let mut step = position;
            if axis > 0 {
                let len = self.binary(Binary::Max, len, Operand::usize(1));
                step = self.binary(Binary::Rem, position, len);
                position = self.binary(Binary::Div, position, len);
            }
            let step = self.cast(step, self.tables.type_of(start));
            indices.insert(0, self.binary(Binary::Add, start, step));
        }
        self.index_of(shape, &indices)
    }
}
