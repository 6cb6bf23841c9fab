//! What the macros record about a kernel: a constant tree, and what rustc resolved in it.

mod message;
mod numeric;
mod reducer;
mod resolved;
mod signature;
mod tree;
mod types;

pub use message::*;
pub use numeric::*;
pub use reducer::Reducer;
pub use resolved::*;
pub use signature::*;
pub use tree::*;
pub use types::{Field, Member, Type};
