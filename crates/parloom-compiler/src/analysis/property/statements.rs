//! Random statements. Most accesses are owned or miss it narrowly, because that is where a wrong proof would show.

use fastrand::Rng;

use super::Feature;
use super::frame::Names;
use crate::ir::{
    Binary, Block, Compare, End, Holder, Label, Op, Operand, Region, RegionAxis, RegionKind, Stmt, Tables, Test, View,
    ViewId, ViewKind,
};
use crate::scalar::Scalar;
use crate::syntax::{Placement, ScratchKind, Type};

/// What is in force at one point of the body.
#[derive(Clone, Default)]
pub(super) struct Context {
    /// The integers that can be named.
    pub values: Vec<Operand>,
    /// The integers that together tell the iterations and trips apart.
    pub counters: Vec<Operand>,
    /// The indices of earlier accesses, by view.
    pub accesses: Vec<(ViewId, Vec<Operand>)>,
    written: Vec<ViewId>,
    labels: Vec<Label>,
    /// Every lane of a team runs this code, so it cannot write.
    team_level: bool,
    regions: usize,
    /// One that was taken around the code in hand.
    pub token: Option<Operand>,
    /// The second array of offsets or of unique indices is the usual one.
    pub swapped: bool,
    /// Loads take the place of stores.
    only_reads: bool,
    depth: usize,
}

pub(super) struct Generator<'a> {
    pub rng: Rng,
    pub tables: &'a mut Tables,
    pub names: &'a Names,
    pub features: Vec<Feature>,
    pub statements: Vec<Stmt>,
    pub context: Context,
    /// A kernel that only reads is never refused, so it may be far more tangled.
    pub writes: bool,
    /// A load of the same element comes before each store, as in `+=`.
    compound: bool,
}

impl<'a> Generator<'a> {
    pub fn new(mut rng: Rng, tables: &'a mut Tables, names: &'a Names, space: Feature) -> Self {
        let (style, team_level) = (rng.u8(..4), space == Feature::Teams);
        let (writes, compound) = (style > 0, style == 1);
        let context = Context { written: names.written.clone(), team_level, ..Context::default() };
        Self { rng, tables, names, features: vec![space], statements: Vec::new(), context, writes, compound }
    }

    pub fn body(&mut self, prologue: &[Stmt], indices: &[Operand]) -> Block {
        self.block(|this| {
            this.statements.extend_from_slice(prologue);
            for index in indices {
                let index = this.cast(*index, this.names.ty);
                this.count_with(index);
            }
            if this.context.team_level && this.rng.u8(..3) == 0 {
                this.scratch();
            }
            this.context.token = (this.context.team_level && this.rng.u8(..6) == 0).then(|| this.token());
            this.some_statements()
        })
    }

    pub fn block(&mut self, fill: impl FnOnce(&mut Self) -> End) -> Block {
        let outer = (std::mem::take(&mut self.statements), self.context.clone());
        self.context.depth += 1;
        let end = fill(self);
        self.context = outer.1;
        Block { statements: std::mem::replace(&mut self.statements, outer.0), end }
    }

    pub fn token(&mut self) -> Operand {
        let holder =
            if self.context.team_level { Holder::Team } else { Holder::Iteration { depth: self.context.regions } };
        self.define(Scalar::U64, Op::Token { count: self.names.tokens, holder })
    }

    fn count_with(&mut self, counter: Operand) {
        self.context.counters.push(counter);
        self.context.values.push(counter);
    }

    fn some_statements(&mut self) -> End {
        for _ in 0..self.rng.usize(1..=if self.writes { 2 } else { 3 }) {
            self.statement();
        }
        End::Yield(Vec::new())
    }

    fn statement(&mut self) {
        let nests = self.context.depth < 4 && self.rng.usize(..=self.context.depth) < 2;
        match self.rng.u8(..16) {
            _ if self.context.team_level && self.rng.u8(..3) > 0 => self.region(),
            0..6 if self.context.regions == 1 => {
                self.features.push(Feature::NestedRegions);
                self.region();
            }
            0..2 if nests => self.branch(),
            2..4 if nests => self.counted_loop(),
            4..7 if nests => self.row(),
            7 if nests => self.scope(),
            13..15 if nests => self.twice(),
            15 if nests => self.one_colour(),
            8..11 if !self.context.labels.is_empty() => self.early_exit(),
            11 if nests => self.assertion(),
            _ if self.writes && !self.context.team_level => self.update(),
            11..13 => {
                let condition = self.condition(2);
                self.may_panic(Test::Holds(condition));
            }
            _ => {
                let (view, index) = (self.names.read, self.integer(3));
                self.load(view, vec![index]);
            }
        }
    }

    /// A store, and perhaps some accesses near it.
    fn update(&mut self) {
        let view = self.any(&self.context.written.clone());
        for number in 0..self.rng.usize(1..=2) {
            let indices = self.indices(view);
            let stores = number == 0 || self.rng.u8(..4) == 0;
            let access = self.access(view, indices);
            if stores && !self.context.only_reads {
                if self.compound {
                    self.define(self.names.ty, Op::Load(access.clone()));
                }
                self.statements.push(Stmt::Store(access, self.constant(0)));
            } else {
                let value = self.define(self.names.ty, Op::Load(access));
                self.context.values.extend((!stores && self.rng.bool()).then_some(value));
            }
        }
    }

    pub fn when(&mut self, condition: Operand, then: Block, otherwise: Block) {
        self.statements.push(Stmt::If { condition, then, otherwise, results: Vec::new() });
    }

    fn branch(&mut self) {
        let (condition, two_arms) = (self.condition(2), self.rng.bool());
        let then = self.block(Self::some_statements);
        let otherwise = if two_arms { self.block(Self::some_statements) } else { Block::of(Vec::new()) };
        self.when(condition, then, otherwise);
    }

    fn twice(&mut self) {
        let counter = self.any(&self.context.counters.clone());
        let op = self.any(&[Compare::Eq, Compare::Eq, Compare::Eq, Compare::Ne, Compare::Lt, Compare::Gt]);
        let limit = match self.rng.u8(..3) {
            0 => self.fixed(),
            1 => self.any(&self.context.counters.clone()),
            _ => {
                let loaded = self.loaded();
                let small = self.binary(Binary::And, loaded, self.constant(7));
                self.binary(Binary::Mul, small, self.constant(2))
            }
        };
        let condition = self.define(Scalar::Bool, Op::Compare(op, counter, limit));
        self.under_and_after(condition, Self::some_statements);
    }

    /// The same statements under a condition and then without it, perhaps only reading or with the other validated
    /// arrays. Whatever outlives the branch, or takes one access for another, is then put to use.
    fn under_and_after(&mut self, condition: Operand, fill: impl Fn(&mut Self) -> End) {
        let (change, same_choices) = (self.rng.u8(..3), self.rng.clone());
        let then = self.block(&fill);
        self.when(condition, then, Block::of(Vec::new()));
        self.rng = same_choices;
        let again = self.block(|this| {
            this.context.swapped ^= change == 0;
            this.context.only_reads |= change == 1;
            fill(this)
        });
        self.statements.extend(again.statements);
    }

    fn loaded(&mut self) -> Operand {
        self.load(self.names.read, vec![self.constant(0)])
    }

    /// `if (i + j) % 2 == parity`, or nearly so.
    fn one_colour(&mut self) {
        let counters = self.context.counters.clone();
        let sum = counters.into_iter().reduce(|sum, counter| self.binary(Binary::Add, sum, counter));
        let colours = if self.rng.bool() { self.constant(2) } else { self.fixed() };
        let colour = self.binary(Binary::Rem, sum.expect("a space has an axis"), colours);
        let op = self.any(&[Compare::Eq, Compare::Eq, Compare::Le]);
        let wanted = if self.rng.bool() { self.constant(1) } else { self.integer(0) };
        let condition = self.define(Scalar::Bool, Op::Compare(op, colour, wanted));
        let then = self.block(Self::some_statements);
        self.when(condition, then, Block::of(Vec::new()));
    }

    fn early_exit(&mut self) {
        let (condition, label) = (self.condition(1), self.any(&self.context.labels.clone()));
        self.when(condition, Block { statements: Vec::new(), end: End::Break(label) }, Block::of(Vec::new()));
    }

    /// `assert!`, which every build makes, and a statement that may rely on it.
    fn assertion(&mut self) {
        let condition = self.condition(1);
        let panic = self.block(|this| {
            this.may_panic(Test::Holds(Operand::bool(false)));
            End::Unreachable
        });
        self.when(condition, Block::of(Vec::new()), panic);
        self.statement();
    }

    fn scope(&mut self) {
        let label = self.tables.new_label();
        let mut body = self.block(|this| {
            this.context.labels.push(label);
            this.early_exit();
            this.some_statements()
        });
        if self.rng.u8(..3) == 0 {
            body = Block { statements: vec![Stmt::Loop(body)], end: End::Unreachable };
        }
        self.statements.push(Stmt::Scope(label, body));
        self.statement();
    }

    fn short_range(&mut self) -> RegionAxis {
        let start = if self.rng.u8(..3) > 0 { self.constant(0) } else { self.integer(1) };
        let len = if self.rng.u8(..4) > 0 { self.fixed() } else { self.integer(1) };
        let end = self.binary(Binary::Add, start, len);
        self.range(start, end)
    }

    fn range(&mut self, start: Operand, end: Operand) -> RegionAxis {
        RegionAxis { index: self.tables.new_value(self.names.ty), start, end, inclusive: self.rng.u8(..8) == 0 }
    }

    fn for_loop(&mut self, axis: RegionAxis, enter: impl FnOnce(&mut Self, Operand)) {
        let RegionAxis { index, start, end, inclusive } = axis;
        let body = self.block(|this| {
            enter(this, Operand::Value(index));
            this.some_statements()
        });
        self.statements.push(Stmt::For { index, start, end, inclusive, body });
    }

    fn counted_loop(&mut self) {
        let axis = self.short_range();
        self.for_loop(axis, Self::count_with);
    }

    /// The two offsets around the row that a counter names, or nearly so. The row's entry takes that counter's place.
    fn row_bounds(&mut self) -> (usize, [Operand; 2]) {
        self.features.push(Feature::Offsets);
        let place = self.rng.usize(..self.context.counters.len());
        let mut row = self.twisted(self.context.counters[place]);
        let mut rows = self.constant(1);
        match self.rng.u8(..8) {
            0..2 => {
                let pitch = self.fixed();
                (row, rows) =
                    (self.binary(Binary::Mul, row, pitch), if self.rng.bool() { pitch } else { self.fixed() });
            }
            2 => rows = self.constant(2),
            _ => {}
        }
        let next = self.binary(Binary::Add, row, rows);
        let bounds = [row, next].map(|position| {
            let view = self.names.offsets[usize::from((self.rng.u8(..10) == 0) != self.context.swapped)];
            self.load(view, vec![position])
        });
        (place, bounds)
    }

    fn enter_row(&mut self, place: usize, entry: Operand) {
        self.context.counters[place] = entry;
        self.context.values.push(entry);
        self.context.accesses.retain(|_| self.rng.u8(..4) == 0);
    }

    fn row(&mut self) {
        if self.rng.u8(..3) == 0 {
            return self.guarded_entry();
        }
        let (place, [start, end]) = self.row_bounds();
        match self.rng.u8(..3) {
            0 => {
                let len = self.binary(Binary::Sub, end, start);
                let axis = self.range(self.constant(0), len);
                self.for_loop(axis, |this, step| {
                    let last = this.binary(Binary::Sub, end, this.constant(1));
                    let (op, from) = this.any(&[(Binary::Add, start), (Binary::Sub, last), (Binary::Sub, end)]);
                    let entry = this.binary(op, from, step);
                    this.enter_row(place, entry);
                });
            }
            _ => {
                let axis = self.range(start, end);
                self.for_loop(axis, |this, entry| this.enter_row(place, entry));
            }
        }
    }

    /// `if start <= cursor && cursor < end`, where the cursor is loaded before the offsets or after them.
    fn guarded_entry(&mut self) {
        let early = self.rng.bool().then(|| self.loaded());
        let (place, [start, end]) = self.row_bounds();
        let cursor = early.unwrap_or_else(|| self.loaded());
        let above = self.define(Scalar::Bool, Op::Compare(Compare::Le, start, cursor));
        let condition = self.short_circuit(Binary::And, above, |this| {
            let below = this.any(&[Compare::Lt, Compare::Lt, Compare::Le]);
            this.define(Scalar::Bool, Op::Compare(below, cursor, end))
        });
        let fill = |this: &mut Self| {
            this.enter_row(place, cursor);
            this.some_statements()
        };
        if self.rng.bool() {
            return self.under_and_after(condition, fill);
        }
        let then = self.block(fill);
        self.when(condition, then, Block::of(Vec::new()));
    }

    fn region(&mut self) {
        let (mut axes, mut row) = (Vec::new(), None);
        if self.rng.u8(..4) == 0 {
            let (place, [start, end]) = self.row_bounds();
            (axes, row) = (vec![self.range(start, end)], Some(place));
        } else {
            axes.extend((0..self.any(&[0, 1, 1, 1, 2])).map(|_| self.short_range()));
        }
        let body = self.block(|this| {
            (this.context.team_level, this.context.labels) = (false, Vec::new());
            this.context.regions += 1;
            if this.rng.u8(..12) == 0 {
                this.context.token = Some(this.token());
            }
            for index in axes.iter().map(|axis| Operand::Value(axis.index)) {
                match row {
                    Some(place) => this.enter_row(place, index),
                    None => this.count_with(index),
                }
            }
            this.some_statements();
            End::Yield(Vec::from_iter(axes.is_empty().then(|| this.integer(1))))
        });
        let results: Vec<_> = body.yields().iter().map(|_| self.tables.new_value(self.names.ty)).collect();
        self.context.values.extend(results.iter().copied().map(Operand::Value));
        let kind = if axes.is_empty() { RegionKind::Single } else { RegionKind::ForEach };
        let position = self.tables.new_value(Scalar::U64);
        self.statements.push(Stmt::Region(Region { kind, axes, position, body, results }));
    }

    fn scratch(&mut self) {
        let (extents, strides) = (vec![Operand::usize(self.rng.usize(4..40))], vec![Operand::usize(1)]);
        self.tables.views.push(View {
            kind: ViewKind::Scratch(ScratchKind::Zeroed),
            starts: Vec::new(),
            element: Type::Scalar(self.names.ty),
            extents,
            strides,
        });
        let view = ViewId(self.tables.views.len() - 1);
        self.statements.push(Stmt::Scratch(view, Placement::OnChip));
        self.context.written.push(view);
    }
}
