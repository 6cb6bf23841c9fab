//! What the macros record about a kernel: a constant tree, and what rustc resolved in it.

mod numeric;
mod resolved;
mod signature;
mod tree;
mod types;

pub use numeric::*;
pub use resolved::{Builtin, Callee, Definition, Resolved};
pub use signature::*;
pub use tree::{Arm, Checking, Expr, Function, Node, Operator, Pattern, Receiver, Slot, Statement, Variable};
pub use types::{Field, Member, Type};
