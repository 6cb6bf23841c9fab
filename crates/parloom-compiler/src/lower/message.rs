//! `panic!` and `println!`.

use super::{Lowered, Lowering, Stop, Value};
use crate::ir::{End, Failure, Operand, PrintId, SiteId, Stmt, Test};
use crate::syntax::{Checking, Node, Resolved, Slot, Stream};

impl Lowering<'_> {
    pub(super) fn message(&mut self, stream: Option<Stream>, format: Slot, arguments: Node, line: u32) -> Lowered {
        let Resolved::Format(format) = *self.resolved(format) else { unreachable!("the slot holds a format") };
        let arguments = self.expr(arguments)?;
        self.line = line;
        let arguments = self.scalars_as(&arguments, format.arguments)?;
        if let Some(stream) = stream {
            self.forbid_at_team_level()?;
            self.statements.push(Stmt::Print(PrintId(self.tables.prints.len()), arguments));
            self.tables.prints.push((stream, format));
            return Ok(Value::UNIT);
        }
        if !arguments.is_empty() {
            self.statements.push(Stmt::Raise(SiteId(self.tables.sites.len()), arguments));
        }
        self.check(Test::Holds(Operand::bool(false)), Failure::Raised(format), Checking::Always);
        Err(Stop::Diverged(End::Unreachable))
    }
}
