//! What the macros record about a kernel: a constant tree, and what rustc resolved in it.

mod resolved;
mod tree;
mod types;

pub use resolved::{Builtin, Callee, Definition, Numeric, Resolved};
pub use tree::{Arm, Checking, Expr, Function, Node, Operator, Pattern, Receiver, Slot, Statement, Variable};
pub use types::{Capture, Field, Member, Parallel, Reducer, Signature, Space, Type};
