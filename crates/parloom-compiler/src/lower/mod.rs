//! From the tree to the IR: inlines every call, and splits every aggregate into scalars.
//!
//! The host runs rustc's build of the same tokens on the strength of proofs made from this IR, so operands are
//! evaluated here in exactly Rust's order.

mod alias;
mod array;
mod atomic;
mod builder;
mod call;
mod control;
mod equality;
mod expr;
mod irregular;
mod join;
mod lanes;
mod message;
mod numeric;
mod pattern;
mod place;
mod reducer;
mod sequence;
mod signature;
mod space;
mod storage;
mod team;
mod value;
mod view;
mod wavefront;

use std::collections::HashMap;

use crate::ir::{Axis, Combiner, InputId, Kernel, Operand, Stmt, Tables, View, ViewId};
use crate::passes;
use crate::refusal::{Location, Refusal};
use crate::scalar::Constant;
use crate::syntax::{Checking, Definition, Parallel, Resolved, Signature, Slot, Type, Variable};
use alias::{Aliases, Time};
use atomic::Grain;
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

/// One inlined call of a function or closure.
struct Frame<'d> {
    definition: &'d Definition,
    variables: HashMap<Variable, Place>,
    /// The frame that a closure was made in, and when.
    parent: Option<(usize, Time)>,
    host: Checking,
    /// The user's call, where this is the library's code.
    caller: Option<Location>,
}

impl<'d> Frame<'d> {
    fn of(definition: &'d Definition, host: Checking) -> Self {
        Self { definition, variables: HashMap::new(), parent: None, host, caller: None }
    }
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
    aliases: Aliases,
    level: Level,
    /// The team's index and the number of teams.
    team: Option<Axis>,
    held_tokens: Vec<InputId>,
    /// How atomic operations have taken each type of element.
    grains: Vec<(Type, Grain)>,
    /// A scan's threads wait for each other, so they cannot take turns with tokens.
    scans: bool,
    assumes_disjoint: bool,
    combiners: Vec<Combiner>,
}

/// Builds the IR of a kernel.
pub fn lower(signature: &Signature) -> Result<Kernel, Refusal> {
    let definition = &signature.definition;
    let mut lowering = Lowering {
        tables: Tables::default(),
        statements: Vec::new(),
        frames: vec![Frame::of(definition, Checking::UnlessProven)],
        frame: 0,
        line: definition.function.line,
        captures: Vec::new(),
        exits: Vec::new(),
        aliases: Aliases::default(),
        level: Level::Iteration,
        team: None,
        held_tokens: Vec::new(),
        grains: Vec::new(),
        scans: matches!(signature.parallel, Parallel::Scan(_)),
        assumes_disjoint: false,
        combiners: Vec::new(),
    };
    match lowering.kernel(signature) {
        Ok(mut kernel) => {
            passes::remove_dead_code(&mut kernel);
            passes::move_locked_scratch(&mut kernel.body);
            Ok(kernel)
        }
        Err(Stop::Refused(refusal)) => Err(refusal),
        Err(Stop::Diverged(_)) => unreachable!("every body is lowered inside a block"),
    }
}

impl<'d> Lowering<'d> {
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

    fn new_view(&mut self, view: View) -> ViewId {
        self.tables.views.push(view);
        ViewId(self.tables.views.len() - 1)
    }

    fn resolved(&self, slot: Slot) -> &'d Resolved {
        &self.frames[self.frame].definition.resolved[slot as usize]
    }

    fn location(&self) -> Location {
        let frame = &self.frames[self.frame];
        frame.caller.unwrap_or(Location { file: frame.definition.function.file, line: self.line })
    }

    fn refuse<T>(&self, reason: &'static str) -> Lowered<T> {
        Err(Stop::Refused(Refusal::Rule { location: self.location(), reason }))
    }

    /// For what rustc accepts but the compiler has no translation of.
    fn untranslatable<T>(&self) -> Lowered<T> {
        self.refuse("this use of a value cannot be translated; work on plain numbers, structs and arrays here")
    }
}
