//! The typed IR: structured control flow over scalar values that are each assigned once.
//!
//! Helpers are inlined and aggregates split by the time a kernel is in this form. No operation fails:
//! integers wrap, and whatever Rust would check is an explicit [`Stmt::Check`] before it.

mod fold;
mod op;
mod order;
mod statement;
mod walk;

pub use fold::{
    COMBINER_FAILED, Combiner, Fold, FoldOp, MAX_ACCUMULATOR_WORDS, accumulator_identity, accumulator_words,
};
pub use op::{Access, AtomicOp, Binary, Compare, Holder, Math, Op, Operand, Unary};
pub use order::Order;
pub use statement::{Block, End, Exchange, Region, RegionAxis, RegionKind, ScanHalf, Stmt, Test};

use crate::refusal::Location;
use crate::scalar::Scalar;
use crate::syntax::{Checking, Format, Promise, ScratchKind, Stream, Type};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub usize);
    )*};
}

ids! {
    /// A scalar that is assigned once.
    ValueId,
    /// A word that the launch supplies.
    InputId,
    /// A mutable variable.
    LocalId,
    ViewId,
    /// A check that can fail.
    SiteId,
    PrintId,
    /// A scope that can be left early.
    Label,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub location: Location,
    pub pattern: Pattern,
    pub axes: Vec<Axis>,
    /// The iteration's number, counted in row-major order from zero.
    pub position: ValueId,
    /// The size hint, where each iteration is a team.
    pub team_size: Option<InputId>,
    /// One iteration. In a reduction or scan it yields an accumulator.
    pub body: Block,
    pub finish: Option<Finish>,
    pub combiners: Vec<Combiner>,
    pub hints: Hints,
    pub tables: Tables,
}

/// What one thread does with the total, once every iteration has ended.
#[derive(Clone, Debug)]
pub struct Finish {
    pub total: Vec<ValueId>,
    pub body: Block,
}

/// How a launch may suggest its own layout. Each input is 0 where it does not.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// The axes are those of a box, which may be nested in any order.
    pub is_box: bool,
    pub block: Option<InputId>,
    pub vector: Option<InputId>,
    /// The iterations that a CPU's thread takes at a time.
    pub chunk: Option<InputId>,
    /// An [`Order`], plus one.
    pub order: Option<InputId>,
    /// By axis.
    pub tile: Vec<InputId>,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    For,
    Reduce(Vec<Fold>),
    Scan(Vec<Fold>, ScanHalf),
}

#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub index: ValueId,
    pub start: InputId,
    pub len: InputId,
}

/// What the analyses may take for granted about indices that are computed from `counter`: they lie in the box, their sum
/// has the parity, and no two values of the counter give one point.
#[derive(Clone, Debug)]
pub struct Checkerboard {
    /// The one axis of the kernel.
    pub counter: ValueId,
    pub axes: Vec<RegionAxis>,
    pub parity: Operand,
}

/// What the ids stand for.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    pub inputs: Vec<Scalar>,
    pub values: Vec<Scalar>,
    pub locals: Vec<Local>,
    /// The captured views in order, then scratch.
    pub views: Vec<View>,
    pub sites: Vec<Site>,
    /// What the kernel may print, and where.
    pub prints: Vec<(Stream, Format)>,
    pub labels: usize,
    pub checkerboards: Vec<Checkerboard>,
    /// The positions of the regions whose iterations are not checked against each other.
    pub disjoint_regions: Vec<ValueId>,
}

/// A variable, or one field across a local array.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub ty: Scalar,
    pub len: usize,
}

#[derive(Clone, Debug)]
pub struct View {
    pub kind: ViewKind,
    pub element: Type,
    pub extents: Vec<Operand>,
    pub strides: Vec<Operand>,
    /// The user's first index along each axis, or none. Accesses count from zero all the same.
    pub starts: Vec<Operand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewKind {
    Plain,
    /// `aliased` is not zero where another atomic view of the launch may share elements with this one.
    Atomic {
        aliased: InputId,
    },
    /// Integers of rank 1 that never change, all from `least` to `most`.
    Validated {
        promise: Promise,
        least: InputId,
        most: InputId,
    },
    /// Exempt from ownership, so nothing may assume that one thread alone touches an element.
    Unsafe,
    Scratch(ScratchKind),
}

impl ViewKind {
    pub fn is_scratch(self) -> bool {
        matches!(self, Self::Scratch(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub location: Location,
    pub failure: Failure,
    pub host: Checking,
}

/// What it means when a check fails.
#[derive(Clone, Copy, Debug)]
pub enum Failure {
    /// `view` is `None` for a local array.
    Bounds {
        view: Option<ViewId>,
        axis: usize,
        index: Scalar,
    },
    Panic(&'static str),
    /// A `panic!` of the kernel's own.
    Raised(Format),
}

impl Tables {
    pub fn type_of(&self, operand: Operand) -> Scalar {
        match operand {
            Operand::Constant(constant) => constant.ty,
            Operand::Input(input) => self.inputs[input.0],
            Operand::Value(value) => self.values[value.0],
        }
    }

    pub fn new_value(&mut self, ty: Scalar) -> ValueId {
        self.values.push(ty);
        ValueId(self.values.len() - 1)
    }

    pub fn new_local(&mut self, local: Local) -> LocalId {
        self.locals.push(local);
        LocalId(self.locals.len() - 1)
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }
}

impl Kernel {
    /// The body, and a scan's second half.
    pub fn iteration_blocks(&self) -> impl Iterator<Item = &Block> {
        let consume = if let Pattern::Scan(_, half) = &self.pattern { Some(&half.consume) } else { None };
        std::iter::once(&self.body).chain(consume)
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let combiners = self.combiners.iter().map(|combiner| &combiner.body);
        self.iteration_blocks().chain(self.finish.iter().map(|finish| &finish.body)).chain(combiners)
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let consume = if let Pattern::Scan(_, half) = &mut self.pattern { Some(&mut half.consume) } else { None };
        let combiners = self.combiners.iter_mut().map(|combiner| &mut combiner.body);
        [Some(&mut self.body), consume, self.finish.as_mut().map(|finish| &mut finish.body)]
            .into_iter()
            .flatten()
            .chain(combiners)
    }

    /// Visits every statement, outer ones first.
    pub fn walk<'k>(&'k self, mut visit: impl FnMut(&'k Stmt)) {
        self.blocks().for_each(|block| block.walk(&mut visit));
    }

    pub fn uses_doubles(&self) -> bool {
        let mut uses = self.folds().iter().any(|fold| fold.ty == Scalar::F64);
        let is_double = |operand| self.tables.type_of(operand) == Scalar::F64;
        self.blocks().for_each(|block| block.for_each_use(&mut |operand| uses |= is_double(operand)));
        self.walk(|statement| uses |= statement.defined().into_iter().any(|value| is_double(Operand::Value(*value))));
        uses
    }

    /// Whether the host waits for a total.
    pub fn returns_total(&self) -> bool {
        !matches!(self.pattern, Pattern::For) && self.finish.is_none()
    }

    pub fn folds(&self) -> &[Fold] {
        match &self.pattern {
            Pattern::For => &[],
            Pattern::Reduce(folds) | Pattern::Scan(folds, _) => folds,
        }
    }
}
