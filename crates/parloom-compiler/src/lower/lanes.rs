//! Values of which each lane of a team has its own.
//!
//! They are plain scalars that differ between lanes. The schedule gives such a team a thread for each lane, so a region
//! over the lanes runs each iteration on the thread that holds its value. The analyses take team-level values to be the
//! same in every lane, so a region reads these only through [`Op::Own`].

use super::value::{END, START};
use super::{Lowered, Lowering, Value};
use crate::ir::{Binary, Compare, Failure, Local, LocalId, Op, Operand, Stmt, Test};
use crate::scalar::{Constant, Scalar};
use crate::syntax::{Checking, LaneMethod, MAX_LANES, Member, TOO_MANY_LANES};

const LEN: Member = Member::Index(0);
const VALUES: Member = Member::Index(1);

/// The variables in which a region's iterations leave their values, and the shape of one.
type Kept = Option<(Vec<LocalId>, Value)>;

fn first(len: Operand) -> Value {
    Value::Record(vec![(START, Value::Scalar(Operand::usize(0))), (END, Value::Scalar(len))])
}

impl Lowering<'_> {
    pub(super) fn lanes(&mut self, len: &Value, closure: &Value) -> Lowered {
        self.require_team_level()?;
        let len = self.data(len)?[0];
        let fits = self.compare(Compare::Le, len, Operand::usize(MAX_LANES));
        self.require(Test::Holds(fits), TOO_MANY_LANES);
        self.spread(len, &mut |this, lane| this.call_closure(closure, lane))
    }

    pub(super) fn lane_method(&mut self, method: LaneMethod, lanes: &Value, arguments: &[Value]) -> Lowered {
        let (len, values) = self.lanes_of(lanes)?;
        if !matches!(method, LaneMethod::Len) {
            self.require_team_level()?;
        }
        match (method, arguments) {
            (LaneMethod::Len, []) => Ok(Value::Scalar(len)),
            (LaneMethod::Map, [closure]) => self.spread(len, &mut |this, _| {
                let own = this.own(values);
                this.call_closure(closure, vec![own])
            }),
            (LaneMethod::Enumerate, []) => {
                self.spread(len, &mut |this, lane| Ok(Value::tuple(lane.into_iter().chain([this.own(values)]))))
            }
            (LaneMethod::Zip, [other]) => {
                let (other_len, others) = self.lanes_of(other)?;
                let len = self.binary(Binary::Min, len, other_len);
                Ok(Value::tuple([Value::Scalar(len), Value::tuple([values.clone(), others.clone()])]))
            }
            (LaneMethod::ForEach, [closure]) => {
                let body = &mut |this: &mut Self, mut arguments: Vec<Value>| {
                    arguments.push(this.own(values));
                    this.call_closure(closure, arguments)
                };
                self.for_each(&first(len), body).map(|()| Value::UNIT)
            }
            (LaneMethod::Get, [lane]) => {
                let lane = self.existing(lane, len)?;
                Ok(self.shuffled(values, lane))
            }
            (LaneMethod::Shuffle, [closure]) => {
                let sources = self.spread(len, &mut |this, lane| {
                    let source = this.call_closure(closure, lane)?;
                    this.existing(&source, len).map(Value::Scalar)
                })?;
                let source = self.data(self.lanes_of(&sources)?.1)?[0];
                Ok(Value::tuple([Value::Scalar(len), self.shuffled(values, source)]))
            }
            (LaneMethod::Ballot, []) => {
                // Lanes beyond the last hold zeros after any region.
                let votes = self.spread(len, &mut |this, _| Ok(this.own(values)))?;
                let vote = self.data(self.lanes_of(&votes)?.1)?[0];
                Ok(Value::Scalar(self.define(Scalar::U64, Op::Ballot(vote))))
            }
            (LaneMethod::Reduce(reducer), [_]) => {
                self.reduce(reducer, &first(len), &mut |this, _| Ok(this.own(values)))
            }
            (LaneMethod::Scan(reducer), [_]) => self.keeping(len, |this, kept| {
                let keep = &mut |this: &mut Self, halves: Vec<Value>| this.keep(&halves[1], kept);
                this.scan(reducer, &first(len), &mut |this, _| Ok(this.own(values)), keep).map(drop)
            }),
            _ => self.untranslatable(),
        }
    }

    fn lanes_of<'v>(&self, lanes: &'v Value) -> Lowered<(Operand, &'v Value)> {
        lanes.field(LEN).and_then(Value::as_scalar).zip(lanes.field(VALUES)).map_or_else(|| self.untranslatable(), Ok)
    }

    fn existing(&mut self, lane: &Value, len: Operand) -> Lowered<Operand> {
        let (index, failure) = (self.data(lane)?[0], Failure::Bounds { view: None, axis: 0, index: Scalar::U64 });
        self.check(Test::InBounds { index, extent: len }, failure, Checking::Always);
        Ok(index)
    }

    fn own(&mut self, values: &Value) -> Value {
        values.map(&mut |value| self.define(self.tables.type_of(value), Op::Own(value)))
    }

    fn shuffled(&mut self, values: &Value, lane: Operand) -> Value {
        values.map(&mut |value| self.define(self.tables.type_of(value), Op::Shuffle { value, lane }))
    }

    /// Gives each of `len` lanes the value that `make` gives for its number.
    fn spread(&mut self, len: Operand, make: &mut dyn FnMut(&mut Self, Vec<Value>) -> Lowered) -> Lowered {
        self.keeping(len, |this, kept| {
            this.for_each(&first(len), &mut |this, lane| make(this, lane).and_then(|value| this.keep(&value, kept)))
        })
    }

    fn keep(&mut self, value: &Value, kept: &mut Kept) -> Lowered {
        let mut locals = Vec::new();
        for value in self.data(value)? {
            let local = self.tables.new_local(Local { ty: self.tables.type_of(value), len: 1 });
            self.statements.push(Stmt::SetLocal { local, index: Operand::usize(0), value });
            locals.push(local);
        }
        *kept = Some((locals, value.clone()));
        Ok(Value::UNIT)
    }

    /// The lanes that hold what the iterations of a region keep.
    fn keeping(&mut self, len: Operand, region: impl FnOnce(&mut Self, &mut Kept) -> Lowered<()>) -> Lowered {
        let (start, index, mut kept) = (self.statements.len(), Operand::usize(0), None);
        region(self, &mut kept)?;
        let Some((locals, like)) = kept else { return self.refuse("this closure never gives a lane its value") };
        let zeros = locals.iter().map(|&local| {
            let value = Operand::Constant(Constant { ty: self.tables.locals[local.0].ty, word: 0 });
            Stmt::SetLocal { local, index, value }
        });
        self.statements.splice(start..start, zeros);
        let mut locals = locals.into_iter();
        let values = like.map(&mut |operand| {
            let local = locals.next().expect("each scalar has a variable");
            self.define(self.tables.type_of(operand), Op::GetLocal { local, index })
        });
        Ok(Value::tuple([Value::Scalar(len), values]))
    }
}
