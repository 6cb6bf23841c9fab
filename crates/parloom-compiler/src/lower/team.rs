//! Teams, and the rules that let team-level code run once on a CPU and once a lane on a GPU.

use super::reducer::{self, Shape};
use super::space::Points;
use super::value::Bounds;
use super::{Lowered, Lowering, Stop, Value};
use crate::ir::{Binary, End, LocalId, Operand, Region, RegionAxis, RegionKind, Stmt, View, ViewKind};
use crate::scalar::Scalar;
use crate::syntax::{Builtin, Reducer, Type};

/// Who runs the code being lowered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    /// One thread, in a kernel without teams.
    Iteration,
    /// Every lane of a team, in step.
    Team,
    /// One lane of a team. Locals before `first_local` belong to the whole team.
    Region { first_local: LocalId },
}

impl Lowering<'_> {
    pub(super) fn forbid_at_team_level(&self) -> Lowered<()> {
        if self.level == Level::Team {
            return self.refuse(
                "every lane of the team runs this line, so it cannot write, print, use atomics or take a token; \
                 move it into `team.single` or `team.for_each`",
            );
        }
        Ok(())
    }

    pub(super) fn team_method(&mut self, method: Builtin, arguments: &[Value]) -> Lowered {
        let Some(team) = self.team else { return self.untranslatable() };
        match (method, arguments) {
            (Builtin::TeamIndex, []) => Ok(Value::Scalar(Operand::Value(team.index))),
            (Builtin::TeamCount, []) => Ok(Value::Scalar(Operand::Input(team.len))),
            _ if self.level != Level::Team => self.refuse(
                "this needs the whole team, so it cannot stand inside `for_each`, `reduce` or `single`; \
                 move it out, or use a plain loop",
            ),
            (Builtin::TeamScratch(element), [shape]) => self.scratch(element, shape),
            (Builtin::TeamForEach, [space, closure]) => self.shared_loop(None, space, closure),
            (Builtin::TeamReduce(reducer), [space, _, closure]) => self.shared_loop(Some(reducer), space, closure),
            (Builtin::TeamSingle, [closure]) => self.single(closure),
            _ => self.untranslatable(),
        }
    }

    fn scratch(&mut self, element: Type, shape: &Value) -> Lowered {
        if self.in_loop() {
            return self.refuse("scratch is taken inside a loop; take it once, before the loop");
        }
        let extents = self.data(shape)?;
        let mut strides = vec![Operand::usize(1); extents.len()];
        for axis in (1..extents.len()).rev() {
            strides[axis - 1] = self.binary(Binary::Mul, strides[axis], extents[axis]);
        }
        let view = self.new_view(View { kind: ViewKind::Scratch, element, extents, strides, starts: Vec::new() });
        self.statements.push(Stmt::Scratch(view));
        Ok(Value::View(view))
    }

    fn in_region<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> T {
        self.level = Level::Region { first_local: LocalId(self.tables.locals.len()) };
        let result = fill(self);
        self.level = Level::Team;
        result
    }

    fn single(&mut self, closure: &Value) -> Lowered {
        let position = self.tables.new_value(Scalar::U64);
        let (body, value) = self.in_region(|this| this.value_block(|this| this.call_closure(closure, Vec::new())))?;
        let mut results = Vec::new();
        let value = value.map(|like| self.fresh(&like, &mut results));
        self.statements.push(Stmt::Region(Region {
            kind: RegionKind::Single,
            axes: Vec::new(),
            position,
            body,
            results,
        }));
        value.ok_or(Stop::Diverged(End::Unreachable))
    }

    fn shared_loop(&mut self, reducer: Option<Reducer>, space: &Value, closure: &Value) -> Lowered {
        let (ranges, boxed) = match space {
            Value::Array(ranges) => (ranges.as_slice(), true),
            range => (std::slice::from_ref(range), false),
        };
        let (bounds, points) = match ranges.iter().map(Value::as_range).collect::<Option<Vec<_>>>() {
            Some(bounds) => (bounds, Points::Counters),
            None => {
                let axes = ranges.iter().map(|range| self.stepped_axis(range)).collect::<Lowered<Vec<_>>>()?;
                let (bounds, progressions) = axes.into_iter().unzip();
                (bounds, Points::Stepped(progressions))
            }
        };
        let axes: Vec<_> = bounds
            .iter()
            .map(|&Bounds { start, end, inclusive }| RegionAxis {
                index: self.tables.new_value(self.tables.type_of(start)),
                start,
                end,
                inclusive,
            })
            .collect();
        let lengths = bounds.iter().map(|bounds| (bounds.start, self.len_of(*bounds))).collect();
        let shape = Shape { axes: lengths, boxed, points };
        let counters: Vec<_> = axes.iter().map(|axis| Operand::Value(axis.index)).collect();
        let position = self.tables.new_value(Scalar::U64);
        let body = self.in_region(|this| {
            this.block(|this| {
                let index = this.index_of(&shape, &counters);
                let value = this.call_closure(closure, vec![index])?;
                reducer.map_or(Ok(Vec::new()), |reducer| this.contribution(reducer, &value, position))
            })
        })?;
        let folds = reducer.map(reducer::folds);
        let results = self.new_accumulator(folds.as_deref().unwrap_or_default());
        let kind = folds.map_or(RegionKind::ForEach, RegionKind::Reduce);
        self.statements.push(Stmt::Region(Region { kind, axes, position, body, results: results.clone() }));

        let Some(reducer) = reducer else { return Ok(Value::UNIT) };
        Ok(self.finish(reducer, &mut results.into_iter(), &shape))
    }
}
