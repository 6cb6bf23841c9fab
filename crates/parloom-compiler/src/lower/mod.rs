//! From the tree to the IR: inlines every call, and splits every aggregate into scalars.
//!
//! The host runs rustc's build of the same tokens on the strength of proofs made from this IR, so operands are
//! evaluated here in exactly Rust's order.

mod builder;
mod call;
mod control;
mod expr;
mod numeric;
mod pattern;
mod place;
mod reducer;
mod team;
mod value;

use std::collections::HashMap;

use crate::ir::{Axis, InputId, Kernel, Operand, Pattern, Stmt, Tables, View, ViewId, ViewKind};
use crate::passes;
use crate::refusal::{Location, Refusal};
use crate::scalar::{Constant, Scalar};
use crate::syntax::{Capture, Checking, Definition, Parallel, Resolved, Signature, Slot, Space, Type, Variable};
use control::Exit;
use place::Place;
use team::Level;
use value::Value;

/// The most scalars in one value. Each becomes a register or a kernel parameter.
const MAX_SCALARS: usize = 4096;

/// Why lowering an expression gave no value.
enum Stop {
    /// Control left it. The open block's end says where to.
    Diverged(crate::ir::End),
    Refused(Refusal),
}

type Lowered<T = Value> = Result<T, Stop>;

/// One inlined call of a function.
struct Frame<'d> {
    definition: &'d Definition,
    variables: HashMap<Variable, Place>,
    host: Checking,
}

struct Lowering<'d> {
    tables: Tables,
    /// The open block.
    statements: Vec<Stmt>,
    frames: Vec<Frame<'d>>,
    frame: usize,
    line: u32,
    captures: Vec<Value>,
    /// The scopes that `break`, `continue` and `return` can leave, innermost last.
    exits: Vec<Exit>,
    level: Level,
    /// The team's index and the number of teams.
    team: Option<Axis>,
    held_tokens: Vec<InputId>,
    /// A scan's grid covers its whole space, so there may be more threads than tokens.
    scans: bool,
}

/// Builds the IR of a kernel.
pub fn lower(signature: &Signature) -> Result<Kernel, Refusal> {
    let definition = &signature.definition;
    let mut lowering = Lowering {
        tables: Tables::default(),
        statements: Vec::new(),
        frames: vec![Frame { definition, variables: HashMap::new(), host: Checking::UnlessProven }],
        frame: 0,
        line: definition.function.line,
        captures: Vec::new(),
        exits: Vec::new(),
        level: Level::Iteration,
        team: None,
        held_tokens: Vec::new(),
        scans: matches!(signature.parallel, Parallel::Scan(_)),
    };
    match lowering.kernel(signature) {
        Ok(mut kernel) => {
            passes::remove_dead_code(&mut kernel);
            Ok(kernel)
        }
        Err(Stop::Refused(refusal)) => Err(refusal),
        Err(Stop::Diverged(_)) => unreachable!("every body is lowered inside a block"),
    }
}

impl<'d> Lowering<'d> {
    fn kernel(&mut self, signature: &'d Signature) -> Lowered<Kernel> {
        let location = self.location();
        let (ty, rank) = match signature.space {
            Space::Range(ty) => (ty, 1),
            Space::Box(ty, rank) => (ty, rank),
            Space::Teams => (Scalar::U64, 1),
        };
        let axes: Vec<_> = (0..rank)
            .map(|_| Axis { index: self.tables.new_value(ty), start: self.input(ty), len: self.input(Scalar::U64) })
            .collect();
        let position = self.tables.new_value(Scalar::U64);
        let mut indices = axes.iter().map(|axis| Value::Scalar(Operand::Value(axis.index)));
        let (index, team_size) = match signature.space {
            Space::Range(_) => (indices.next().expect("a range has one axis"), None),
            Space::Box(..) => (Value::Array(indices.collect()), None),
            Space::Teams => {
                (self.level, self.team) = (Level::Team, Some(axes[0]));
                (Value::Team, Some(self.input(Scalar::U64)))
            }
        };
        for capture in &signature.captures {
            let value = self.capture(capture)?;
            self.captures.push(value);
        }

        let bodies = signature.definition.function.bodies;
        let body = self.block(|this| {
            let value = this.call_body(&bodies[0], vec![index.clone()])?;
            match signature.parallel {
                Parallel::For => Ok(Vec::new()),
                Parallel::Reduce(reducer) | Parallel::Scan(reducer) => this.contribution(reducer, &value, position),
            }
        })?;
        let pattern = match signature.parallel {
            Parallel::For => Pattern::For,
            Parallel::Reduce(reducer) => Pattern::Reduce(reducer::folds(reducer)),
            Parallel::Scan(reducer) => {
                let folds = reducer::folds(reducer);
                let (before, own) = (self.new_accumulator(&folds), self.new_accumulator(&folds));
                let consume = self.block(|this| {
                    let shape = reducer::Shape {
                        axes: axes.iter().map(|axis| (Operand::Input(axis.start), Operand::Input(axis.len))).collect(),
                        boxed: matches!(signature.space, Space::Box(..)),
                    };
                    let before = this.finish(reducer, &mut before.iter().copied(), &shape);
                    let own = reducer::contributed(reducer, &mut own.iter().copied());
                    this.call_body(&bodies[1], vec![index, before, own]).map(|_| Vec::new())
                })?;
                Pattern::Scan { folds, before, own, consume }
            }
        };
        Ok(Kernel { location, pattern, axes, position, team_size, body, tables: std::mem::take(&mut self.tables) })
    }

    fn capture(&mut self, capture: &Capture) -> Lowered {
        Ok(match capture {
            Capture::Value(ty) => {
                self.limit_scalars(ty.scalars())?;
                Value::of_type(ty, 0, &mut |ty, _| Operand::Input(self.input(ty)))
            }
            Capture::Constant(ty, words) => self.constant(ty, words)?,
            Capture::View { element, rank, atomic } => {
                let mut per_axis = || (0..*rank).map(|_| Operand::Input(self.input(Scalar::U64))).collect();
                let (extents, strides) = (per_axis(), per_axis());
                let kind =
                    if *atomic { ViewKind::Atomic { aliased: self.input(Scalar::U64) } } else { ViewKind::Plain };
                Value::View(self.new_view(View { kind, element: *element, extents, strides }))
            }
            Capture::Tokens => Value::Tokens(self.input(Scalar::U64)),
        })
    }

    fn constant(&self, ty: &Type, words: &[u64]) -> Lowered {
        self.limit_scalars(words.len())?;
        let mut words = words.iter();
        let mut next = |ty, _| Operand::Constant(Constant { ty, word: *words.next().expect("a word for each scalar") });
        Ok(Value::of_type(ty, 0, &mut next))
    }

    fn limit_scalars(&self, count: usize) -> Lowered<()> {
        if count > MAX_SCALARS {
            return self.refuse("a kernel value holds more than 4,096 numbers; keep them in an `Array` instead");
        }
        Ok(())
    }

    fn input(&mut self, ty: Scalar) -> InputId {
        self.tables.inputs.push(ty);
        InputId(self.tables.inputs.len() - 1)
    }

    fn new_view(&mut self, view: View) -> ViewId {
        self.tables.views.push(view);
        ViewId(self.tables.views.len() - 1)
    }

    fn resolved(&self, slot: Slot) -> &'d Resolved {
        &self.frames[self.frame].definition.resolved[slot as usize]
    }

    fn location(&self) -> Location {
        Location { file: self.frames[self.frame].definition.function.file, line: self.line }
    }

    fn refuse<T>(&self, reason: &'static str) -> Lowered<T> {
        Err(Stop::Refused(Refusal::Rule { location: self.location(), reason }))
    }

    /// For what rustc accepts but the compiler has no translation of.
    fn untranslatable<T>(&self) -> Lowered<T> {
        self.refuse("this use of a value cannot be translated; work on plain numbers, structs and arrays here")
    }
}
