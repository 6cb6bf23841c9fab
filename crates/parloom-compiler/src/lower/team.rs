//! Teams, and the rules that let team-level code run once on a CPU and once a lane on a GPU.

use super::reducer::{Folding, operands};
use super::space::{Points, Shape};
use super::value::Bounds;
use super::{Lowered, Lowering, Stop, Value};
use crate::ir::{
    Binary, Block, End, Holder, LocalId, Operand, Region, RegionAxis, RegionKind, ScanHalf, Stmt, ValueId, View,
    ViewKind,
};
use crate::scalar::Scalar;
use crate::syntax::{Placement, Reducer, ScratchKind, TeamMethod, Type};

/// Who runs the code being lowered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    /// One thread, outside any team.
    Iteration,
    /// Every lane of a team, in step.
    Team,
    /// One iteration of `depth` nested regions. Locals before `first_local` belong to the code around them.
    Region { first_local: LocalId, depth: usize },
}

/// The space of a region that is being lowered.
pub(super) struct Loop {
    axes: Vec<RegionAxis>,
    shape: Shape,
    position: ValueId,
}

/// Gives an iteration's value from its index.
pub(super) type Body<'a, 'd> = &'a mut dyn FnMut(&mut Lowering<'d>, Vec<Value>) -> Lowered;

impl<'d> Lowering<'d> {
    pub(super) fn forbid_at_team_level(&self) -> Lowered<()> {
        if self.level == Level::Team {
            return self.refuse(
                "every lane of the team runs this line, so it cannot write, print or use atomics; \
                 move it into `team.single` or `team.for_each`",
            );
        }
        Ok(())
    }

    pub(super) fn require_team_level(&self) -> Lowered<()> {
        if self.level != Level::Team {
            return self
                .refuse("this needs the whole team, so it cannot stand in one of the team's closures; move it out");
        }
        Ok(())
    }

    pub(super) fn holder(&self) -> Holder {
        match self.level {
            Level::Iteration => Holder::Iteration { depth: 0 },
            Level::Team => Holder::Team,
            Level::Region { depth, .. } => Holder::Iteration { depth },
        }
    }

    pub(super) fn team_method(&mut self, method: TeamMethod, arguments: &[Value]) -> Lowered {
        let Some(team) = self.team else { return self.untranslatable() };
        let calling = |closure: &Value| {
            let closure = closure.clone();
            move |this: &mut Self, arguments| this.call_closure(&closure, arguments)
        };
        match (method, arguments) {
            (TeamMethod::Index, []) => Ok(Value::Scalar(Operand::Value(team.index))),
            (TeamMethod::Count, []) => Ok(Value::Scalar(Operand::Input(team.len))),
            (TeamMethod::Scratch(element, placement, kind), [shape]) => self.scratch(element, placement, kind, shape),
            (TeamMethod::ForEach, [space, body]) => self.for_each(space, &mut calling(body)).map(|()| Value::UNIT),
            (TeamMethod::Reduce(reducer), [space, _, value]) => self.reduce(reducer, space, &mut calling(value)),
            (TeamMethod::Scan(reducer), [space, _, value, body]) => {
                self.scan(reducer, space, &mut calling(value), &mut calling(body))
            }
            (TeamMethod::Single, [closure]) => self.single(closure),
            (TeamMethod::Lanes, [len, value]) => self.lanes(len, value),
            (TeamMethod::AssumeDisjoint, [closure]) => {
                let outer = std::mem::replace(&mut self.assumes_disjoint, true);
                let result = self.call_closure(closure, Vec::new());
                self.assumes_disjoint = outer;
                result
            }
            _ => self.untranslatable(),
        }
    }

    fn scratch(&mut self, element: Type, placement: Placement, kind: ScratchKind, shape: &Value) -> Lowered {
        self.require_team_level()?;
        if self.in_loop() {
            return self.refuse("scratch is taken inside a loop; take it once, before the loop");
        }
        let extents = self.data(shape)?;
        let mut strides = vec![Operand::usize(1); extents.len()];
        for axis in (1..extents.len()).rev() {
            strides[axis - 1] = self.binary(Binary::Mul, strides[axis], extents[axis]);
        }
        let kind = ViewKind::Scratch(kind);
        let view = self.new_view(View { kind, element, extents, strides, starts: Vec::new() });
        self.statements.push(Stmt::Scratch(view, placement));
        Ok(Value::View(view))
    }

    fn in_region<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> T {
        let depth = if let Level::Region { depth, .. } = self.level { depth + 1 } else { 1 };
        let inner = Level::Region { first_local: LocalId(self.tables.locals.len()), depth };
        let outer = std::mem::replace(&mut self.level, inner);
        // The promise is for a loop itself, and not for any that its iterations run.
        let assumed = std::mem::take(&mut self.assumes_disjoint);
        let result = fill(self);
        (self.level, self.assumes_disjoint) = (outer, assumed);
        result
    }

    fn single(&mut self, closure: &Value) -> Lowered {
        let position = self.tables.new_value(Scalar::U64);
        let (body, value) = self.in_region(|this| this.value_block(|this| this.call_closure(closure, Vec::new())))?;
        let mut results = Vec::new();
        let value = value.map(|like| self.fresh(&like, &mut results));
        let region = Region { kind: RegionKind::Single, axes: Vec::new(), position, body, results };
        self.statements.push(Stmt::Region(region));
        value.ok_or(Stop::Diverged(End::Unreachable))
    }

    pub(super) fn for_each(&mut self, space: &Value, body: Body<'_, 'd>) -> Lowered<()> {
        let over = self.shared_loop(space)?;
        let body = self.iteration_of(&over, |this, index| body(this, vec![index]).map(|_| Vec::new()))?;
        let Loop { axes, position, .. } = over;
        self.statements.push(Stmt::Region(Region { kind: RegionKind::ForEach, axes, position, body, results: vec![] }));
        Ok(())
    }

    pub(super) fn reduce(&mut self, reducer: Reducer, space: &Value, value: Body<'_, 'd>) -> Lowered {
        let (over, folding) = (self.shared_loop(space)?, self.unordered_folding(reducer)?);
        let body = self.contributing(&over, &folding, value)?;
        Ok(self.folded(over, RegionKind::Reduce(folding.folds.clone()), body, &folding))
    }

    pub(super) fn scan(&mut self, reducer: Reducer, space: &Value, value: Body<'_, 'd>, then: Body<'_, 'd>) -> Lowered {
        let (over, folding) = (self.shared_loop(space)?, self.folding(reducer)?);
        let outer = std::mem::replace(&mut self.scans, true);
        let body = self.contributing(&over, &folding, value)?;
        let (before, own) = (self.new_accumulator(&folding), self.new_accumulator(&folding));
        let consume = self.iteration_of(&over, |this, index| {
            let [before, own] = this.scanned(&folding, &before, &own, &over.shape);
            then(this, vec![index, before, own]).map(|_| Vec::new())
        })?;
        self.scans = outer;
        let kind = RegionKind::Scan(folding.folds.clone(), ScanHalf { before, own, consume });
        Ok(self.folded(over, kind, body, &folding))
    }

    fn contributing(&mut self, over: &Loop, folding: &Folding, value: Body<'_, 'd>) -> Lowered<Block> {
        self.iteration_of(over, |this, index| {
            let value = value(this, vec![index])?;
            this.contribution(folding, &value, over.position)
        })
    }

    fn folded(
        &mut self,
        Loop { axes, shape, position }: Loop,
        kind: RegionKind,
        body: Block,
        folding: &Folding,
    ) -> Value {
        let results = self.new_accumulator(folding);
        let total = operands(&results);
        self.statements.push(Stmt::Region(Region { kind, axes, position, body, results }));
        self.result(folding, &total, &shape)
    }

    fn iteration_of(
        &mut self,
        over: &Loop,
        fill: impl FnOnce(&mut Self, Value) -> Lowered<Vec<Operand>>,
    ) -> Lowered<Block> {
        let counters: Vec<_> = over.axes.iter().map(|axis| Operand::Value(axis.index)).collect();
        self.in_region(|this| {
            this.block(|this| {
                let index = this.index_of(&over.shape, &counters);
                fill(this, index)
            })
        })
    }

    fn shared_loop(&mut self, space: &Value) -> Lowered<Loop> {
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
        let axis = |&Bounds { start, end, inclusive }| {
            let index = self.tables.new_value(self.tables.type_of(start));
            RegionAxis { index, start, end, inclusive }
        };
        let axes = bounds.iter().map(axis).collect();
        let lengths = bounds.iter().map(|bounds| (bounds.start, self.len_of(*bounds))).collect();
        let position = self.tables.new_value(Scalar::U64);
        self.tables.disjoint_regions.extend(self.assumes_disjoint.then_some(position));
        Ok(Loop { axes, shape: Shape { axes: lengths, boxed, points }, position })
    }
}
