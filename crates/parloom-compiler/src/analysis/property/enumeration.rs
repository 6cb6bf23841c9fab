//! Runs every iteration of a launch, holds each claim against what happens, and compares every pair of accesses.
//!
//! It allows whatever some device or build might do: a load from a plain view gives anything, and only a bounds check,
//! a `panic!` or a division by zero abandons an iteration, because the host may be built without the other checks.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fastrand::Rng;

use super::Claims;
use super::launch::{Launch, Reach, number};
use crate::ir::{
    Access, Binary, Block, Compare, End, Failure, Holder, InputId, Kernel, Label, LocalId, Math, Op, Operand, Region,
    RegionAxis, SiteId, Stmt, Test, ValueId, ViewId, ViewKind,
};
use crate::scalar::{Constant, Scalar};

/// A longer loop makes only this many trips at its start, and its last one.
const MAX_TRIPS: i128 = 9;

#[derive(Debug)]
#[expect(dead_code, reason = "the fields are there to be printed")]
pub(super) enum Violation {
    Race { view: ViewId, element: Vec<i128>, threads: Box<[Thread; 2]> },
    DroppedCheckFails(SiteId, Thread),
    NotNarrow(Operand, i128),
    WrongOutcome(ValueId, Thread),
    WrongLayout(ViewId),
    StaleProof,
    ProofMissesItsOwnLaunch,
}

/// Who makes an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Thread {
    iteration: usize,
    /// For each region that is running, from the outermost: how many had been begun before it, and its iteration.
    lanes: [Option<(usize, usize)>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Touch {
    thread: Thread,
    writes: bool,
    /// The token among the indices. Two holders of one token take turns.
    token: Option<Held>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Held {
    token: i128,
    /// Teams number their tokens in another way than threads do.
    by_team: bool,
    holder: Thread,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub race: Option<Violation>,
    /// How many threads wrote an element that ownership covers.
    pub writers: usize,
    pub passed_a_dropped_check: bool,
    pub failed_a_check: bool,
    pub reach: Reach,
}

/// Why a block did not run to its end.
enum Exit {
    Break(Label),
    Abandon,
    Violation(Violation),
}

struct Machine<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch,
    claims: &'a Claims<'a>,
    rng: Rng,
    values: Vec<i128>,
    locals: BTreeMap<LocalId, i128>,
    tokens: HashMap<Operand, Held>,
    thread: Thread,
    regions: usize,
    touches: BTreeMap<(ViewId, Vec<i128>), BTreeSet<Touch>>,
    outcome: Outcome,
}

pub(super) fn enumerate(kernel: &Kernel, launch: &Launch, claims: &Claims<'_>) -> Result<Outcome, Violation> {
    let (rng, values) = (Rng::with_seed(launch.salt), vec![0; kernel.tables.values.len()]);
    let (locals, tokens, thread, regions, touches, outcome) = Default::default();
    let mut machine =
        Machine { kernel, launch, claims, rng, values, locals, tokens, thread, regions, touches, outcome };
    machine.check_inputs()?;
    let counters = kernel.axes.iter().map(|axis| {
        let [start, len] = [axis.start, axis.len].map(|input| machine.get(Operand::Input(input)));
        (axis.index, (start..start + len).collect())
    });
    for (iteration, point) in points(counters.collect()).into_iter().enumerate() {
        machine.thread = Thread { iteration, lanes: [None; 2] };
        if let Err(Exit::Violation(violation)) = machine.run(&point, kernel.blocks()) {
            return Err(violation);
        }
    }
    let touches = machine.touches.values().flatten();
    let writers: BTreeSet<_> = touches.filter(|touch| touch.writes).map(|touch| touch.thread).collect();
    Ok(Outcome { race: machine.race(), writers: writers.len(), ..machine.outcome })
}

/// Every way to give each counter one of its values.
fn points(counters: Vec<(ValueId, Vec<i128>)>) -> Vec<Vec<(ValueId, i128)>> {
    counters.iter().fold(vec![Vec::new()], |points, (counter, values)| {
        points.iter().flat_map(|point| values.iter().map(|value| [point, &[(*counter, *value)][..]].concat())).collect()
    })
}

fn wrapped(ty: Scalar, exact: i128) -> i128 {
    ty.integer_of(Constant::integer(ty, exact).word)
}

/// Right modulo 2^128, and so outside the type wherever the exact result is.
fn exact(op: Binary, ty: Scalar, left: i128, right: i128) -> Option<i128> {
    let count = right.rem_euclid(ty.bits().into());
    match op {
        Binary::Mul => Some(left.wrapping_mul(right)),
        Binary::Shl => Some(left << count),
        Binary::Shr => Some(left >> count),
        _ => op.exact(left, right),
    }
}

impl Machine<'_> {
    fn get(&self, operand: Operand) -> i128 {
        match operand {
            Operand::Constant(constant) => constant.ty.integer_of(constant.word),
            Operand::Input(input) => self.kernel.tables.inputs[input.0].integer_of(self.launch.inputs[input.0]),
            Operand::Value(value) => self.values[value.0],
        }
    }

    fn set(&mut self, value: ValueId, exact: i128) -> Result<(), Exit> {
        self.values[value.0] = wrapped(self.kernel.tables.values[value.0], exact);
        let is_narrow = i32::try_from(exact).is_ok() && self.values[value.0] == exact;
        if self.claims.facts.narrow_values[value.0] && !is_narrow {
            return Err(Exit::Violation(Violation::NotNarrow(Operand::Value(value), exact)));
        }
        if self.claims.decided.contains(&(value, exact == 0)) {
            return Err(Exit::Violation(Violation::WrongOutcome(value, self.thread)));
        }
        Ok(())
    }

    fn check_inputs(&self) -> Result<(), Violation> {
        let facts = self.claims.facts;
        let narrow = (0..facts.narrow_inputs.len()).filter(|input| facts.narrow_inputs[*input]);
        for input in narrow.map(|input| Operand::Input(InputId(input))) {
            i32::try_from(self.get(input)).map_err(|_| Violation::NotNarrow(input, self.get(input)))?;
        }
        for (id, (view, facts)) in self.kernel.tables.views.iter().zip(&facts.views).enumerate() {
            let axes = || view.extents.iter().zip(&view.strides).map(|(a, b)| (self.get(*a), self.get(*b)));
            let last_offset: i128 = axes().map(|(extent, stride)| (extent - 1) * stride).sum();
            let too_far = axes().all(|(extent, _)| extent > 0) && last_offset > i32::MAX.into();
            let strided = axes().next_back().is_some_and(|(extent, stride)| extent > 1 && stride != 1);
            if facts.narrow_offsets && too_far || facts.unit_stride && strided {
                return Err(Violation::WrongLayout(ViewId(id)));
            }
        }
        Ok(())
    }

    fn run<'k>(&mut self, point: &[(ValueId, i128)], blocks: impl IntoIterator<Item = &'k Block>) -> Result<(), Exit> {
        point.iter().try_for_each(|(counter, value)| self.set(*counter, *value))?;
        blocks.into_iter().try_for_each(|block| self.block(block))
    }

    fn block(&mut self, block: &Block) -> Result<(), Exit> {
        block.statements.iter().try_for_each(|statement| self.statement(statement))?;
        match block.end {
            End::Yield(_) => Ok(()),
            End::Break(label) => Err(Exit::Break(label)),
            End::Unreachable => Err(Exit::Abandon),
        }
    }

    fn statement(&mut self, statement: &Stmt) -> Result<(), Exit> {
        match *statement {
            Stmt::Let(value, ref op) => {
                let exact = self.operation(value, op).ok_or(Exit::Abandon)?;
                self.set(value, exact)?;
            }
            Stmt::SetLocal { local, value, .. } => {
                self.locals.insert(local, self.get(value));
            }
            Stmt::Store(ref access, _) => self.touch(access, true),
            Stmt::Check(site, test) => self.check(site, test)?,
            Stmt::If { condition, ref then, ref otherwise, ref results } => {
                let arm = if self.get(condition) != 0 { then } else { otherwise };
                self.block(arm)?;
                self.receive(results, arm)?;
            }
            Stmt::For { index, start, end, inclusive, ref body } => {
                let trips = self.trips(RegionAxis { index, start, end, inclusive });
                trips.into_iter().try_for_each(|trip| self.run(&[(index, trip)], [body]))?;
            }
            Stmt::Loop(ref body) => return (0..3).try_for_each(|_| self.block(body)).and(Err(Exit::Abandon)),
            Stmt::Scope(label, ref body) => match self.block(body) {
                Err(Exit::Break(target)) if target == label => {}
                outcome => outcome?,
            },
            Stmt::Region(ref region) => {
                self.region(region)?;
                self.receive(&region.results, &region.body)?;
            }
            Stmt::Scratch(..) => {}
            _ => unreachable!("no random kernel holds {statement:?}"),
        }
        Ok(())
    }

    fn receive(&mut self, results: &[ValueId], block: &Block) -> Result<(), Exit> {
        results.iter().zip(block.yields()).try_for_each(|(result, value)| self.set(*result, self.get(*value)))
    }

    fn trips(&self, axis: RegionAxis) -> Vec<i128> {
        let (start, end) = (self.get(axis.start), self.get(axis.end) + i128::from(axis.inclusive));
        (start..end.min(start + MAX_TRIPS)).chain((end > start + MAX_TRIPS).then_some(end - 1)).collect()
    }

    /// The other lanes go on when one fails, and the team stops after them.
    fn region(&mut self, region: &Region) -> Result<(), Exit> {
        let mut outcome = Ok(());
        self.regions += 1;
        let (number, depth) = (self.regions, self.thread.lanes.iter().flatten().count());
        let lanes = points(region.axes.iter().map(|axis| (axis.index, self.trips(*axis))).collect());
        for (lane, point) in lanes.iter().enumerate() {
            self.thread.lanes[depth] = Some((number, lane));
            match self.run(point, [&region.body]) {
                Err(Exit::Abandon) => outcome = Err(Exit::Abandon),
                other => other?,
            }
        }
        self.thread.lanes[depth] = None;
        outcome
    }

    /// The result before it wraps, or `None` for a division by zero.
    fn operation(&mut self, value: ValueId, op: &Op) -> Option<i128> {
        let ty = self.kernel.tables.values[value.0];
        Some(match *op {
            Op::Binary(op, left, right) => exact(op, ty, self.get(left), self.get(right))?,
            Op::Compare(op, left, right) => {
                let order = self.get(left).cmp(&self.get(right));
                i128::from(match op {
                    Compare::Eq => order.is_eq(),
                    Compare::Ne => order.is_ne(),
                    Compare::Lt => order.is_lt(),
                    Compare::Le => order.is_le(),
                    Compare::Gt => order.is_gt(),
                    Compare::Ge => order.is_ge(),
                })
            }
            Op::Unary(_, condition) if ty == Scalar::Bool => 1 - self.get(condition),
            Op::Cast(operand) => self.get(operand),
            Op::Select { condition, then, otherwise } => {
                self.get(if self.get(condition) != 0 { then } else { otherwise })
            }
            Op::Pick { index, ref choices } => self.get(choices[self.get(index) as usize]),
            Op::Math(count, ref operands) => {
                let of = self.kernel.tables.type_of(operands[0]);
                let word = wrapped(of.unsigned(), self.get(operands[0])) as u64;
                i128::from(match count {
                    Math::CountOnes => word.count_ones(),
                    Math::LeadingZeros => word.leading_zeros() + of.bits() - 64,
                    _ => word.trailing_zeros().min(of.bits()),
                })
            }
            Op::GetLocal { local, .. } => self.locals[&local],
            Op::Token { count, holder } => {
                let token = self.rng.i128(0..self.get(Operand::Input(count)));
                let held = Held { token, by_team: holder == Holder::Team, holder: self.thread };
                self.tokens.insert(Operand::Value(value), held);
                token
            }
            Op::Load(ref access) => {
                self.touch(access, false);
                match self.launch.tables.get(&access.view) {
                    Some(table) => table[self.get(access.indices[0]) as usize],
                    None => number(ty, 0..10, &mut self.rng),
                }
            }
            _ => unreachable!("no random kernel holds {op:?}"),
        })
    }

    fn check(&mut self, site: SiteId, test: Test) -> Result<(), Exit> {
        let (tables, dropped) = (&self.kernel.tables, self.claims.facts.proven[site.0]);
        let failure = tables.sites[site.0].failure;
        let passes = match test {
            Test::Holds(condition) => self.get(condition) != 0,
            Test::NoOverflow(op, left, right) => {
                let ty = tables.type_of(left);
                op.exact(self.get(left), self.get(right)).is_some_and(|exact| wrapped(ty, exact) == exact)
            }
            Test::InBounds { index, extent } => {
                let index = self.get(index);
                if let (Failure::Bounds { view: Some(view), .. }, Operand::Input(extent)) = (failure, extent)
                    && !self.launch.tables.contains_key(&view)
                {
                    self.outcome.reach.entry(extent).and_modify(|most| *most = index.max(*most)).or_insert(index);
                }
                (0..self.get(extent)).contains(&index)
            }
        };
        if dropped && !passes {
            return Err(Exit::Violation(Violation::DroppedCheckFails(site, self.thread)));
        }
        if let Failure::Bounds { .. } = failure {
            self.outcome.passed_a_dropped_check |= dropped;
            self.outcome.failed_a_check |= !passes;
            return if passes { Ok(()) } else { Err(Exit::Abandon) };
        }
        Ok(())
    }

    fn touch(&mut self, access: &Access, writes: bool) {
        if matches!(self.kernel.tables.views[access.view.0].kind, ViewKind::Plain | ViewKind::Scratch(_)) {
            let token = access.indices.iter().find_map(|index| self.tokens.get(index).copied());
            let element = access.indices.iter().map(|index| self.get(*index)).collect();
            let touch = Touch { thread: self.thread, writes, token };
            self.touches.entry((access.view, element)).or_default().insert(touch);
        }
    }

    fn race(&self) -> Option<Violation> {
        self.touches.iter().find_map(|((view, element), touches)| {
            let shared_by_teams = !self.kernel.tables.views[view.0].kind.is_scratch();
            let concurrent = |a: Thread, b: Thread| match a.lanes.iter().zip(b.lanes).find(|(a, b)| **a != *b) {
                _ if a.iteration != b.iteration => shared_by_teams,
                Some((Some(a), Some(b))) => a.0 == b.0,
                _ => false,
            };
            let take_turns =
                |(a, b): (Held, Held)| (a.token, a.by_team) == (b.token, b.by_team) && a.holder != b.holder;
            let mut pairs = touches.iter().filter(|a| a.writes).flat_map(|a| touches.iter().map(move |b| (a, b)));
            let (a, b) =
                pairs.find(|(a, b)| concurrent(a.thread, b.thread) && !a.token.zip(b.token).is_some_and(take_turns))?;
            Some(Violation::Race { view: *view, element: element.clone(), threads: Box::new([a.thread, b.thread]) })
        })
    }
}
