//! The outside of a kernel: its space, its captures and its pattern.

use super::reducer::{Folding, operands};
use super::space::{Points, Shape};
use super::team::Level;
use super::{Lowered, Lowering, Value};
use crate::ir::{
    Access, Binary, Block, Compare, End, Finish, Hints, InputId, Kernel, Op, Operand, Pattern, ScanHalf, Stmt, ValueId,
    View, ViewKind,
};
use crate::scalar::Scalar;
use crate::syntax::{self, Capture, Expr, Parallel, Signature, Space, Total, Type};

impl<'d> Lowering<'d> {
    pub(super) fn kernel(&mut self, signature: &'d Signature) -> Lowered<Kernel> {
        let (location, space) = (self.location(), signature.space.bare());
        let (axes, shape) = self.launch_space(space);
        let position = self.tables.new_value(Scalar::U64);
        let counters: Vec<_> = axes.iter().map(|axis| Operand::Value(axis.index)).collect();
        let (mut hints, mut team_size) = (Hints { is_box: matches!(space, Space::Box(..)), ..Hints::default() }, None);
        let index = match space {
            Space::Teams => {
                (self.level, self.team) = (Level::Team, Some(axes[0]));
                (team_size, hints.vector) = (Some(self.input(Scalar::U64)), Some(self.input(Scalar::U64)));
                Value::Team
            }
            Space::List(ty, kind) => self.listed_index(ty, kind, &counters)?,
            _ => self.own_index(&shape, &counters),
        };
        // Each half of a scan computes the index for itself.
        let prologue = std::mem::take(&mut self.statements);
        let index = |this: &mut Self| {
            this.statements.extend_from_slice(&prologue);
            index.clone()
        };
        if let Space::Hinted(_) = signature.space {
            [hints.block, hints.chunk, hints.order] = [(); 3].map(|()| Some(self.input(Scalar::U64)));
            let rank = if let Space::Box(.., rank) = space { rank } else { 0 };
            hints.tile = (0..rank).map(|_| self.input(Scalar::U64)).collect();
        }
        for capture in &signature.captures {
            let value = self.capture(capture)?;
            self.captures.push(value);
        }
        let has_points = (signature.total == Total::OnDevice).then(|| self.input(Scalar::U64));

        let folding = match signature.parallel {
            Parallel::For => None,
            Parallel::Reduce(reducer) => Some(self.unordered_folding(reducer)?),
            Parallel::Scan(reducer) => Some(self.folding(reducer)?),
        };
        let (bodies, empty) =
            (signature.definition.function.bodies, folding.as_ref().map_or(Vec::new(), Folding::empty));
        let body = self.at_points(has_points, &shape, &counters, &empty, |this| {
            let index = index(this);
            let value = this.call_body(&bodies[0], vec![index])?;
            folding.as_ref().map_or(Ok(Vec::new()), |folding| this.contribution(folding, &value, position))
        })?;
        let pattern = match (&folding, signature.parallel) {
            (None, _) => Pattern::For,
            (Some(folding), Parallel::Scan(_)) => {
                let (before, own) = (self.new_accumulator(folding), self.new_accumulator(folding));
                let consume = self.at_points(has_points, &shape, &counters, &[], |this| {
                    let (index, [before, own]) = (index(this), this.scanned(folding, &before, &own, &shape));
                    this.call_body(&bodies[1], vec![index, before, own]).map(|_| Vec::new())
                })?;
                Pattern::Scan(folding.folds.clone(), ScanHalf { before, own, consume })
            }
            (Some(folding), _) => Pattern::Reduce(folding.folds.clone()),
        };
        let last = folding.filter(|_| has_points.is_some()).zip(bodies.last());
        let finish = last.map(|(folding, body)| self.last_closure(&folding, &shape, body)).transpose()?;
        let (combiners, tables) = (std::mem::take(&mut self.combiners), std::mem::take(&mut self.tables));
        Ok(Kernel { location, pattern, axes, position, team_size, body, finish, combiners, hints, tables })
    }

    fn listed_index(&mut self, ty: Scalar, kind: syntax::ViewKind, counters: &[Operand]) -> Lowered {
        let Value::View(view) = self.capture(&Capture::View { element: Type::Scalar(ty), rank: 1, kind })? else {
            return self.untranslatable();
        };
        let access =
            Access { view, indices: counters.to_vec(), byte_offset: Operand::usize(0), location: self.location() };
        Ok(Value::Scalar(self.define(ty, Op::Load(access))))
    }

    /// A block that runs `fill` where the counters stand for a point of the space, and yields `otherwise` elsewhere.
    fn at_points(
        &mut self,
        has_points: Option<InputId>,
        shape: &Shape,
        counters: &[Operand],
        otherwise: &[Operand],
        fill: impl FnOnce(&mut Self) -> Lowered<Vec<Operand>>,
    ) -> Lowered<Block> {
        self.block(|this| {
            let any = has_points.map(|any| this.compare(Compare::Ne, Operand::Input(any), Operand::usize(0)));
            let inside =
                if let Points::Plane(plane) = &shape.points { Some(this.is_in_plane(plane, counters)) } else { None };
            let Some(condition) = any.into_iter().chain(inside).reduce(|a, b| this.binary(Binary::And, a, b)) else {
                return fill(this);
            };
            let then = this.block(fill)?;
            let results: Vec<ValueId> =
                otherwise.iter().map(|it| this.tables.new_value(this.tables.type_of(*it))).collect();
            let (yields, otherwise) =
                (operands(&results), Block { statements: vec![], end: End::Yield(otherwise.into()) });
            this.statements.push(Stmt::If { condition, then, otherwise, results });
            Ok(yields)
        })
    }

    fn last_closure(&mut self, folding: &Folding, shape: &Shape, body: &'static Expr) -> Lowered<Finish> {
        (self.level, self.scans) = (Level::Iteration, true);
        // It runs alone, so it may take whole what the iterations took in parts.
        self.grains.clear();
        let total = self.new_accumulator(folding);
        let body = self.block(|this| {
            let total = this.result(folding, &operands(&total), shape);
            this.call_body(body, vec![total]).map(|_| Vec::new())
        })?;
        Ok(Finish { total, body })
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
