//! Gives each effect of a region's iteration to one lane, where several lanes run that iteration together.
//!
//! Those lanes compute the same values, so any of them may write. The others receive what an atomic gave it.

use crate::ir::{Block, End, Operand, Region, RegionKind, Stmt, Tables};
use crate::scalar::Scalar;

pub(crate) fn elect_one_lane(body: &mut Block, tables: &mut Tables) {
    for statement in &mut body.statements {
        if statement.has_effect() {
            let mut inner = std::mem::replace(statement, Stmt::Barrier);
            let renamed = inner.defined_mut().into_iter().map(|value| {
                let own = tables.new_value(tables.values[value.0]);
                (std::mem::replace(value, own), Operand::Value(own))
            });
            let (results, yields) = renamed.unzip();
            let (body, position) =
                (Block { statements: vec![inner], end: End::Yield(yields) }, tables.new_value(Scalar::U64));
            *statement = Stmt::Region(Region { kind: RegionKind::Single, axes: Vec::new(), position, body, results });
        } else if !matches!(statement, Stmt::Region(_)) {
            statement.blocks_mut().into_iter().for_each(|block| elect_one_lane(block, tables));
        }
    }
}
