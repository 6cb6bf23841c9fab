//! What it takes for every device to give the same bits.

use crate::ir::{AtomicOp, Kernel, Operand, Stmt, ViewId};
use crate::refusal::Location;
use crate::scalar::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Each device rounds and orders its arithmetic as suits it.
    Ordinary,
    Reproducible,
}

/// What a kernel does with floats that the mode bears on.
#[derive(Clone, Copy, Debug, Default)]
pub struct FloatUsage {
    /// It computes with `f32`.
    pub singles: bool,
    /// An atomic addition, whose order no schedule can fix.
    pub atomic_sum: Option<(ViewId, Location)>,
}

impl FloatUsage {
    pub fn of(kernel: &Kernel) -> Self {
        let (mut usage, tables) = (Self::default(), &kernel.tables);
        let mut note = |operand: Operand| usage.singles |= tables.type_of(operand) == Scalar::F32;
        kernel.blocks().for_each(|block| block.for_each_use(&mut note));
        kernel.walk(|statement| {
            if let Stmt::Atomic { op: AtomicOp::Add | AtomicOp::Sub, access, operand, .. } = statement
                && tables.type_of(*operand).is_float()
            {
                usage.atomic_sum.get_or_insert((access.view, access.location));
            }
        });
        usage
    }
}
