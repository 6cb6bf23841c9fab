//! Statements and blocks.

use super::{Access, AtomicOp, Binary, Fold, Label, LocalId, Op, Operand, PrintId, SiteId, ValueId, ViewId};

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
    /// Zeroes a team's scratch view.
    Scratch(ViewId),
    Region(Region),
    /// Orders the memory accesses of a team's lanes.
    Barrier,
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
    Single,
}

#[derive(Clone, Copy, Debug)]
pub struct RegionAxis {
    pub index: ValueId,
    pub start: Operand,
    pub end: Operand,
    pub inclusive: bool,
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
