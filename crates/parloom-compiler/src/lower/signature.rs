//! The outside of a kernel: its space, its captures and its pattern.

use super::team::Level;
use super::{Lowered, Lowering, Value, reducer};
use crate::ir::{InputId, Kernel, Operand, Pattern, View, ViewKind};
use crate::scalar::Scalar;
use crate::syntax::{self, Capture, Parallel, Signature, Space, Type};

impl<'d> Lowering<'d> {
    pub(super) fn kernel(&mut self, signature: &'d Signature) -> Lowered<Kernel> {
        let location = self.location();
        let (axes, shape) = self.launch_space(signature.space);
        let position = self.tables.new_value(Scalar::U64);
        let counters: Vec<_> = axes.iter().map(|axis| Operand::Value(axis.index)).collect();
        let (index, team_size) = match signature.space {
            Space::Teams => {
                (self.level, self.team) = (Level::Team, Some(axes[0]));
                (Value::Team, Some(self.input(Scalar::U64)))
            }
            _ => (self.own_index(&shape, &counters), None),
        };
        // Each half of a scan computes the index for itself.
        let prologue = std::mem::take(&mut self.statements);
        for capture in &signature.captures {
            let value = self.capture(capture)?;
            self.captures.push(value);
        }

        let bodies = signature.definition.function.bodies;
        let body = self.block(|this| {
            this.statements.clone_from(&prologue);
            let value = this.call_body(&bodies[0], vec![index.clone()])?;
            match signature.parallel {
                Parallel::For => Ok(Vec::new()),
                Parallel::Reduce(reducer) | Parallel::Scan(reducer) => this.contribution(reducer, &value, position),
            }
        })?;
        let pattern = match signature.parallel {
            Parallel::For => Pattern::For,
            Parallel::Reduce(reducer) => Pattern::Reduce(reducer::folds(reducer)),
            Parallel::Scan(reducer) => {
                let folds = reducer::folds(reducer);
                let (before, own) = (self.new_accumulator(&folds), self.new_accumulator(&folds));
                let consume = self.block(|this| {
                    this.statements = prologue;
                    let before = this.finish(reducer, &mut before.iter().copied(), &shape);
                    let own = reducer::contributed(reducer, &mut own.iter().copied());
                    this.call_body(&bodies[1], vec![index, before, own]).map(|_| Vec::new())
                })?;
                Pattern::Scan { folds, before, own, consume }
            }
        };
        Ok(Kernel { location, pattern, axes, position, team_size, body, tables: std::mem::take(&mut self.tables) })
    }

    fn capture(&mut self, capture: &Capture) -> Lowered {
        Ok(match capture {
            Capture::Value(ty) => {
                self.limit_scalars(ty.scalars())?;
                Value::of_type(ty, 0, &mut |ty, _| Operand::Input(self.input(ty)))
            }
            Capture::Constant(ty, words) => self.constant(ty, words)?,
            Capture::View { element, rank, kind } => {
                let mut per_axis = || (0..*rank).map(|_| Operand::Input(self.input(Scalar::U64))).collect();
                let (extents, strides) = (per_axis(), per_axis());
                let kind = match (*kind, *element) {
                    (syntax::ViewKind::Atomic, _) => ViewKind::Atomic { aliased: self.input(Scalar::U64) },
                    (syntax::ViewKind::Validated(promise), Type::Scalar(ty)) => {
                        ViewKind::Validated { promise, least: self.input(ty), most: self.input(ty) }
                    }
                    (syntax::ViewKind::Unsafe, _) => ViewKind::Unsafe,
                    _ => ViewKind::Plain,
                };
                Value::View(self.new_view(View { kind, element: *element, extents, strides, starts: Vec::new() }))
            }
            Capture::Shifted(view) => self.capture(view).and_then(|view| self.shifted(view))?,
            Capture::Tokens => Value::Tokens(self.input(Scalar::U64)),
            Capture::Record(fields) => {
                let fields = fields.iter().map(|(member, field)| Ok((*member, self.capture(field)?)));
                Value::Record(fields.collect::<Lowered<_>>()?)
            }
            Capture::Array(items) => Value::Array(items.iter().map(|item| self.capture(item)).collect::<Lowered<_>>()?),
        })
    }

    pub(super) fn input(&mut self, ty: Scalar) -> InputId {
        self.tables.inputs.push(ty);
        InputId(self.tables.inputs.len() - 1)
    }
}
