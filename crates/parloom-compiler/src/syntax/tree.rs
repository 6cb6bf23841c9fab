//! The untyped tree. It is a Rust constant, which costs rustc far less than code that builds one.

use super::{Member, Stream};
use crate::ir::{Binary, Compare, Unary};

pub type Node = &'static Expr;

/// A binding, numbered within its function.
pub type Variable = u32;

/// An index into [`super::Definition::resolved`].
pub type Slot = u32;

/// A kernel's closures, or a `#[portable]` function.
#[derive(Debug)]
pub struct Function {
    pub file: &'static str,
    pub line: u32,
    /// Whether integer overflow is an error in the crate that holds the function.
    pub overflow_checks: bool,
    pub receiver: Receiver,
    pub origin: Origin,
    /// Each is an [`Expr::Closure`]. A scan has two, and everything else one.
    pub bodies: &'static [Expr],
}

/// How a method takes `self`. A shared reference reads like the value: nothing can change behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    Value,
    Mutable,
}

/// Whose code a function is. A failure inside the library's, or under `#[track_caller]`, is reported at the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    User,
    Library,
}

/// Whether the host's proven variant skips the bounds checks of an access, or of those inside a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checking {
    UnlessProven,
    Always,
}

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Arithmetic(Binary),
    Compare(Compare),
}

#[derive(Debug)]
pub enum Expr {
    /// A literal or a named constant.
    Constant(Slot),
    Variable(Variable),
    Capture(u32),
    Unary {
        op: Unary,
        slot: Slot,
        operand: Node,
        line: u32,
    },
    Binary {
        op: Operator,
        slot: Slot,
        left: Node,
        right: Node,
        line: u32,
    },
    And(Node, Node),
    Or(Node, Node),
    Cast {
        operand: Node,
        to: Slot,
    },
    Assign {
        place: Node,
        value: Node,
        line: u32,
    },
    Update {
        op: Binary,
        slot: Slot,
        place: Node,
        value: Node,
        line: u32,
    },
    Field {
        base: Node,
        member: Member,
    },
    Index {
        base: Node,
        index: Node,
        checking: Checking,
        line: u32,
    },
    BorrowMut(Node),
    Deref(Node),
    Tuple(&'static [Expr]),
    Array(&'static [Expr]),
    /// `[element; len]`, where `len` is a constant.
    Repeat {
        element: Node,
        len: Slot,
    },
    /// A struct, or a variant of an enum.
    Construct {
        constructor: Slot,
        fields: &'static [(Member, Expr)],
        rest: Option<Node>,
    },
    Range {
        start: Node,
        end: Node,
        inclusive: bool,
    },
    Some(Node),
    /// `None`, with the type that it would hold. Library code leaves that to the `Some` that it meets.
    None(Option<Slot>),
    /// A function, or with `method` a method whose receiver is the first argument.
    Call {
        callee: Slot,
        method: bool,
        arguments: &'static [Expr],
        checking: Checking,
        line: u32,
    },
    CallClosure {
        closure: Node,
        arguments: &'static [Expr],
    },
    Closure {
        parameters: &'static [Pattern],
        body: Node,
    },
    Block {
        label: Option<u32>,
        statements: &'static [Statement],
        value: Option<Node>,
    },
    If {
        condition: Node,
        then: Node,
        otherwise: Option<Node>,
    },
    Match {
        scrutinee: Node,
        arms: &'static [Arm],
    },
    For {
        label: u32,
        pattern: &'static Pattern,
        items: Node,
        body: Node,
    },
    Loop {
        label: u32,
        body: Node,
    },
    Break {
        label: u32,
        value: Option<Node>,
    },
    Continue {
        label: u32,
    },
    Return(Option<Node>),
    /// Prints, or with no stream panics.
    Message {
        stream: Option<Stream>,
        format: Slot,
        arguments: Node,
        line: u32,
    },
}

#[derive(Debug)]
pub enum Statement {
    Let {
        pattern: Pattern,
        value: Expr,
    },
    /// `let x;`
    Declare(Variable),
    Expr(Expr),
}

#[derive(Debug)]
pub struct Arm {
    /// Tried in order, each with the guard.
    pub alternatives: &'static [Pattern],
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Debug)]
pub enum Pattern {
    Wild,
    Bind {
        variable: Variable,
        mode: Binding,
    },
    /// `name @ pattern`
    Both(&'static [Pattern; 2]),
    /// `&pattern` or `&mut pattern`
    Deref(&'static Pattern),
    /// A tuple, a struct or a variant.
    Record {
        variant: Variant,
        fields: &'static [(Member, Pattern)],
    },
    /// `rest` takes the items between the others.
    Array {
        first: &'static [Pattern],
        rest: Option<&'static Pattern>,
        last: &'static [Pattern],
    },
    Equal(Bound),
    Range {
        start: Option<Bound>,
        end: Option<Bound>,
        inclusive: bool,
    },
    /// Alternatives, none of which binds.
    Or(&'static [Pattern]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A bare name, which borrows once the pattern has looked through a `&mut`.
    Plain,
    /// `mut name`
    Mutable,
    /// `ref name`
    Ref,
    /// `ref mut name`
    RefMut,
}

#[derive(Clone, Copy, Debug)]
pub enum Variant {
    /// The pattern cannot fail, so its type has one form.
    Only,
    None,
    Some,
    Constructor(Slot),
}

/// A literal or a constant in a pattern. A literal takes the type of what it is matched with.
#[derive(Clone, Copy, Debug)]
pub enum Bound {
    Integer(i128),
    Float(f32, f64),
    Constant(Slot),
}
