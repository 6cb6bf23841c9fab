//! Between the values that users see and the accumulators that devices fold.

use super::space::Shape;
use super::team::Level;
use super::{Lowered, Lowering, Value};
use crate::ir::{
    COMBINER_FAILED, Combiner, Compare, Fold, FoldOp, MAX_ACCUMULATOR_WORDS, Operand, Stmt, Test, ValueId,
    accumulator_identity, accumulator_words,
};
use crate::scalar::Scalar;
use crate::syntax::{Callee, Checking, Member, Reducer, Type};

/// A reducer, and the folds that it comes to.
pub(super) struct Folding {
    reducer: Reducer,
    pub folds: Vec<Fold>,
    /// The last fold says whether a combiner has failed.
    fallible: bool,
}

type Scalars<'a> = &'a mut dyn Iterator<Item = Operand>;

fn next(accumulator: Scalars<'_>) -> Operand {
    accumulator.next().expect("the accumulator was made for this reducer")
}

pub(super) fn operands(values: &[ValueId]) -> Vec<Operand> {
    values.iter().copied().map(Operand::Value).collect()
}

impl Folding {
    /// The accumulator of an iteration that does not run.
    pub fn empty(&self) -> Vec<Operand> {
        accumulator_identity(&self.folds).map(Operand::Constant).collect()
    }
}

/// The value that one iteration turned into `accumulator`.
fn contributed(reducer: Reducer, accumulator: Scalars<'_>) -> Value {
    match reducer {
        Reducer::Each(_, ty) | Reducer::Custom { ty, .. } => Value::of_type(&ty, 0, &mut |_, _| next(accumulator)),
        Reducer::Located(..) => Value::Scalar((next(accumulator), next(accumulator)).0),
        Reducer::Tuple(parts) => Value::tuple(parts.iter().map(|part| contributed(*part, accumulator))),
        Reducer::Shared(parts) => parts.iter().fold(Value::UNIT, |_, part| contributed(*part, accumulator)),
        Reducer::Segmented(inner) => Value::tuple([Value::Scalar(next(accumulator)), contributed(*inner, accumulator)]),
        Reducer::Unreset(inner) => contributed(*inner, accumulator),
    }
}

impl Lowering<'_> {
    /// For a reduction, which takes its values in any order.
    pub(super) fn unordered_folding(&mut self, reducer: Reducer) -> Lowered<Folding> {
        if !reducer.commutes() {
            return self.refuse(
                "this reducer needs its values in order, which a reduction does not keep; scan them, and take the \
                 total or each segment's last result",
            );
        }
        self.folding(reducer)
    }

    pub(super) fn folding(&mut self, reducer: Reducer) -> Lowered<Folding> {
        let (mut folds, known) = (Vec::new(), self.combiners.len());
        self.add_folds(reducer, &mut folds)?;
        let fallible = self.combiners[known..].iter().any(|combiner| combiner.body.can_fail());
        folds.extend(fallible.then_some(Fold { op: FoldOp::Or, ty: Scalar::Bool }));
        if accumulator_words(&folds) > MAX_ACCUMULATOR_WORDS {
            return self.refuse(
                "its reducers hold more than 512 bytes, counting 4 for a smaller number; \
                 add into the bins of an `atomic()` view, or give each result a team",
            );
        }
        Ok(Folding { reducer, folds, fallible })
    }

    fn add_folds(&mut self, reducer: Reducer, folds: &mut Vec<Fold>) -> Lowered<()> {
        match reducer {
            Reducer::Each(op, ty) => folds.extend(self.scalar_types(&ty)?.into_iter().map(|ty| Fold { op, ty })),
            Reducer::Located(op, ty) => folds.push(Fold { op, ty }),
            Reducer::Tuple(parts) | Reducer::Shared(parts) => {
                parts.iter().try_for_each(|part| self.add_folds(*part, folds))?;
            }
            Reducer::Segmented(inner) => {
                let first = folds.len();
                self.add_folds(*inner, folds)?;
                folds.insert(first, Fold { op: FoldOp::Segment { folds: folds.len() - first }, ty: Scalar::Bool });
            }
            Reducer::Unreset(inner) => self.add_folds(*inner, folds)?,
            Reducer::Custom { ty, describe, .. } => {
                let ((callee, identity), types) = (describe(), self.scalar_types(&ty)?);
                // Frames borrow their definitions. A kernel is lowered once, and kept for good in any case.
                let combiner = self.combiner(&ty, Box::leak(Box::new(callee)))?;
                let fold = |(ty, identity)| Fold { op: FoldOp::Custom { combiner, identity }, ty };
                folds.extend(types.into_iter().zip(identity).map(fold));
            }
        }
        Ok(())
    }

    fn scalar_types(&self, ty: &Type) -> Lowered<Vec<Scalar>> {
        self.limit_scalars(ty.scalars())?;
        Ok(self.data(&Value::zeroed(ty))?.into_iter().map(|zero| self.tables.type_of(zero)).collect())
    }

    fn combiner(&mut self, ty: &Type, callee: &'static Callee) -> Lowered<usize> {
        let (mut earlier, mut later) = (Vec::new(), Vec::new());
        let arguments = [&mut earlier, &mut later].map(|scalars| self.fresh(&Value::zeroed(ty), scalars));
        let outer = std::mem::replace(&mut self.level, Level::Iteration);
        let body = self.block(|this| {
            let combined = this.apply(callee, arguments.into(), Checking::Always)?;
            this.scalars_as(&combined, ty)
        })?;
        self.level = outer;
        if body.contains(Stmt::has_effect) {
            return self.refuse("a reducer's `combine` cannot print, because devices call it as often as suits them");
        }
        self.combiners.push(Combiner { earlier, later, body });
        Ok(self.combiners.len() - 1)
    }

    pub(super) fn new_accumulator(&mut self, folding: &Folding) -> Vec<ValueId> {
        accumulator_identity(&folding.folds).map(|scalar| self.tables.new_value(scalar.ty)).collect()
    }

    /// The accumulator of one iteration's value.
    pub(super) fn contribution(&self, folding: &Folding, value: &Value, position: ValueId) -> Lowered<Vec<Operand>> {
        let mut accumulator = Vec::new();
        self.contribute(folding.reducer, value, position, &mut accumulator)?;
        accumulator.extend(folding.fallible.then_some(Operand::bool(false)));
        Ok(accumulator)
    }

    fn contribute(&self, reducer: Reducer, value: &Value, position: ValueId, into: &mut Vec<Operand>) -> Lowered<()> {
        let item = |index| value.field(Member::Index(index)).map_or_else(|| self.untranslatable(), Ok);
        match reducer {
            Reducer::Each(_, ty) | Reducer::Custom { ty, .. } => into.extend(self.scalars_as(value, &ty)?),
            Reducer::Located(..) => into.extend(self.data(value)?.into_iter().chain([Operand::Value(position)])),
            Reducer::Tuple(parts) => {
                (0..).zip(parts).try_for_each(|(index, part)| self.contribute(*part, item(index)?, position, into))?;
            }
            Reducer::Shared(parts) => {
                parts.iter().try_for_each(|part| self.contribute(*part, value, position, into))?
            }
            Reducer::Segmented(inner) => {
                into.extend(self.data(item(0)?)?);
                self.contribute(*inner, item(1)?, position, into)?;
            }
            Reducer::Unreset(inner) => self.contribute(*inner, value, position, into)?,
        }
        Ok(())
    }

    /// What the second half of a scan receives: the result of all before it, and its own value.
    pub(super) fn scanned(
        &mut self,
        folding: &Folding,
        before: &[ValueId],
        own: &[ValueId],
        shape: &Shape,
    ) -> [Value; 2] {
        let (mut before, own, empty) = (operands(before), operands(own), folding.empty());
        let resets = !matches!(folding.reducer, Reducer::Unreset(_));
        for (number, fold) in folding.folds.iter().enumerate().filter(|_| resets) {
            let FoldOp::Segment { folds } = fold.op else { continue };
            let scalars_before = |fold: usize| accumulator_identity(&folding.folds[..fold]).count();
            for scalar in scalars_before(number + 1)..scalars_before(number + 1 + folds) {
                before[scalar] = self.select(own[scalars_before(number)], empty[scalar], before[scalar]);
            }
        }
        [self.result(folding, &before, shape), contributed(folding.reducer, &mut own.into_iter())]
    }

    /// The result that `accumulator` stands for.
    pub(super) fn result(&mut self, folding: &Folding, accumulator: &[Operand], shape: &Shape) -> Value {
        if let Some(&failed) = accumulator.last().filter(|_| folding.fallible) {
            let sound = self.compare(Compare::Eq, failed, Operand::bool(false));
            self.require(Test::Holds(sound), COMBINER_FAILED);
        }
        self.finish(folding.reducer, &mut accumulator.iter().copied(), shape)
    }

    fn finish(&mut self, reducer: Reducer, accumulator: Scalars<'_>, shape: &Shape) -> Value {
        match reducer {
            Reducer::Each(..) | Reducer::Custom { .. } => contributed(reducer, accumulator),
            Reducer::Located(..) => {
                let (value, position) = (next(accumulator), next(accumulator));
                let found = self.compare(Compare::Ne, position, Operand::integer(Scalar::U64, -1));
                Value::option(found, Value::tuple([Value::Scalar(value), self.location_at(position, shape)]))
            }
            Reducer::Tuple(parts) | Reducer::Shared(parts) => {
                Value::tuple(parts.iter().map(|part| self.finish(*part, accumulator, shape)).collect::<Vec<_>>())
            }
            Reducer::Segmented(inner) => {
                next(accumulator);
                self.finish(*inner, accumulator, shape)
            }
            Reducer::Unreset(inner) => self.finish(*inner, accumulator, shape),
        }
    }
}
