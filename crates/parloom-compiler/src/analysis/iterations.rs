//! The variables that count loops and parallel iterations.

use super::affine::{Affine, Interval};
use super::bounds::Fact;
use super::ownership::Iterations;
use super::ranges::{GUESSED_TRIPS, I32, Ranges};
use super::trace::Num;
use crate::ir::{Operand, Region, RegionAxis, RegionKind, ValueId};
use crate::scalar::Scalar;

impl<'t> Ranges<'_, 't> {
    pub(super) fn launch_iterations(&mut self) {
        let (kernel, trace) = (self.kernel, self.trace);
        let coloured = kernel.axes.first().and_then(|axis| self.checkerboard(axis.index));
        self.launch = coloured.unwrap_or(Iterations { first: self.bounds.next_var(), rank: kernel.axes.len() });
        for axis in &kernel.axes {
            let low = trace.input(axis.start, kernel.tables.inputs[axis.start.0]);
            let index = self.bounds.new_var(Interval { low, high: low + trace.input(axis.len, Scalar::U64) - 1 });
            self.define(axis.index, index);
        }
    }

    /// Gives the region's work.
    pub(super) fn team_region(&mut self, region: &Region) -> Num<'t> {
        self.settle_bounds(&region.axes);
        let counters = Iterations { first: self.bounds.next_var(), rank: region.axes.len() };
        let (mut trips, mut most) = (self.trace.constant(1), self.trace.constant(1));
        for (axis, var) in region.axes.iter().zip(counters.vars()) {
            trips = trips.saturating_mul(self.counter(*axis));
            let steps = self.bounds.range(&self.bounds.form_of(var)).high + 1;
            most = most.saturating_mul(steps.max(self.trace.constant(1)));
        }
        self.facts.narrow_values[region.position.0] = most.at_most(super::MAX_NARROW_COUNT);
        match self.regions.len() {
            0 => self.widest_region = self.widest_region.max(trips),
            1 => self.widest_nested = self.widest_nested.max(trips),
            _ => {}
        }
        let is_trusted = self.kernel.tables.disjoint_regions.contains(&region.position);
        self.regions.push(if is_trusted { Iterations { rank: 0, ..counters } } else { counters });
        let mut work = self.nested(&region.body).0;
        if let RegionKind::Scan(_, half) = &region.kind {
            work = work + self.nested(&half.consume).0;
        }
        self.regions.pop();
        work.saturating_mul(trips)
    }

    /// Defines a loop's index as its start plus a new variable, and gives an estimate of its trips.
    pub(super) fn counter(&mut self, RegionAxis { index, start, end, inclusive }: RegionAxis) -> Num<'t> {
        let start = self.form(start);
        let last_step = self.form(end).minus(&start).offset(i128::from(inclusive) - 1);
        let (low, high) = (self.trace.constant(0), self.bounds.range(&last_step).high);
        let step = self.bounds.new_var(Interval { low, high });
        if last_step.as_fixed().is_none() {
            self.bounds.assume(last_step.minus(&step));
        }
        let form = start.plus(&step);
        self.facts.narrow_values[index.0] = self.bounds.always_within(&form, (I32.0, I32.1 - 1));
        self.lookups.consider(&form);
        self.forms.insert(Operand::Value(index), form);
        let trips = (high + 1).max(low);
        if last_step.as_fixed().is_some() { trips } else { trips.min(self.trace.constant(GUESSED_TRIPS)) }
    }

    /// Gives the bounds their variables now, so that those of the counters come next and in one run.
    fn settle_bounds(&mut self, axes: &[RegionAxis]) {
        for axis in axes {
            self.form(axis.start);
            self.form(axis.end);
        }
    }

    /// Where `counter` counts a checkerboard's points, their indices tell the iterations apart in its stead.
    fn checkerboard(&mut self, counter: ValueId) -> Option<Iterations> {
        let board = self.kernel.tables.checkerboards.iter().find(|board| board.counter == counter)?;
        self.settle_bounds(&board.axes);
        let mut even: Affine<'t> = self.form(board.parity).negated();
        let iterations = Iterations { first: self.bounds.next_var(), rank: board.axes.len() };
        for axis in &board.axes {
            self.counter(*axis);
            self.given.insert(axis.index);
            even = even.plus(&self.form(Operand::Value(axis.index)));
        }
        let (two, range) = (self.trace.constant(2), self.bounds.range(&even));
        let half = self.bounds.new_var(Interval { low: range.low.div_floor(two), high: range.high.div_floor(two) });
        self.bounds.facts.push(Fact::Zero(even.minus(&half.scaled(two))));
        Some(iterations)
    }
}
