//! Statements and blocks.

use super::{Access, AtomicOp, Binary, Fold, Label, LocalId, Op, Operand, PrintId, SiteId, ValueId, ViewId};
use crate::scalar::Scalar;
use crate::syntax::Placement;

/// A value is visible from its statement to the end of its block.
#[derive(Clone, Debug)]
pub struct Block {
    pub statements: Vec<Stmt>,
    pub end: End,
}

#[derive(Clone, Debug)]
pub enum End {
    Yield(Vec<Operand>),
    /// Leaves the enclosing [`Stmt::Scope`] with this label.
    Break(Label),
    Unreachable,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Let(ValueId, Op),
    SetLocal {
        local: LocalId,
        index: Operand,
        value: Operand,
    },
    Store(Access, Operand),
    /// `result` is `None` where nothing reads the old value. A load ignores `operand`.
    Atomic {
        result: Option<ValueId>,
        op: AtomicOp,
        access: Access,
        operand: Operand,
    },
    Exchange(Exchange),
    /// Orders atomic operations for the whole device.
    Fence,
    /// Records an error and abandons the iteration unless the test passes.
    Check(SiteId, Test),
    /// Records an error with the arguments of its message. A check that always fails follows.
    Raise(SiteId, Vec<Operand>),
    Print(PrintId, Vec<Operand>),
    If {
        condition: Operand,
        then: Block,
        otherwise: Block,
        results: Vec<ValueId>,
    },
    For {
        index: ValueId,
        start: Operand,
        end: Operand,
        inclusive: bool,
        body: Block,
    },
    Loop(Block),
    Scope(Label, Block),
    /// Takes a team's scratch view, and zeroes it if its kind says so.
    Scratch(ViewId, Placement),
    Region(Region),
    /// Orders the memory accesses of the lanes that run this code together.
    Barrier,
}

/// Reads the scalars of a cell and may replace them, in one step.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub access: Access,
    /// The type of each, and its offset in bytes from `access`.
    pub parts: Vec<(Scalar, usize)>,
    /// The bits that the cell must hold to be replaced. With none, any will do.
    pub expected: Vec<Operand>,
    /// With none, the cell is only read.
    pub given: Vec<Operand>,
    pub results: Vec<ValueId>,
}

#[derive(Clone, Copy, Debug)]
pub enum Test {
    InBounds {
        index: Operand,
        extent: Operand,
    },
    /// For `Add`, `Sub` and `Mul`.
    NoOverflow(Binary, Operand, Operand),
    Holds(Operand),
}

/// Work that a team's lanes share out.
#[derive(Clone, Debug)]
pub struct Region {
    pub kind: RegionKind,
    pub axes: Vec<RegionAxis>,
    /// The iteration's number, counted in row-major order from zero.
    pub position: ValueId,
    pub body: Block,
    /// Every lane receives these.
    pub results: Vec<ValueId>,
}

#[derive(Clone, Debug)]
pub enum RegionKind {
    ForEach,
    Reduce(Vec<Fold>),
    Scan(Vec<Fold>, ScanHalf),
    Single,
}

/// `consume` runs once `before`, the fold of all earlier iterations, is known. `own` is what the body yielded.
#[derive(Clone, Debug)]
pub struct ScanHalf {
    pub before: Vec<ValueId>,
    pub own: Vec<ValueId>,
    pub consume: Block,
}

#[derive(Clone, Copy, Debug)]
pub struct RegionAxis {
    pub index: ValueId,
    pub start: Operand,
    pub end: Operand,
    pub inclusive: bool,
}

impl Region {
    pub fn folds(&self) -> &[Fold] {
        if let RegionKind::Reduce(folds) | RegionKind::Scan(folds, _) = &self.kind { folds } else { &[] }
    }

    pub fn can_fail(&self) -> bool {
        self.body.can_fail() || matches!(&self.kind, RegionKind::Scan(_, half) if half.consume.can_fail())
    }

    /// Whether several lanes can run each iteration, and share out the regions in it.
    pub fn shares_further(&self) -> bool {
        !matches!(self.kind, RegionKind::Scan(..)) && self.body.contains(|inner| matches!(inner, Stmt::Region(_)))
    }
}

impl Block {
    /// A block that runs to its end and yields nothing.
    pub fn of(statements: Vec<Stmt>) -> Self {
        Self { statements, end: End::Yield(Vec::new()) }
    }

    pub fn yields(&self) -> &[Operand] {
        if let End::Yield(operands) = &self.end { operands } else { &[] }
    }
}
