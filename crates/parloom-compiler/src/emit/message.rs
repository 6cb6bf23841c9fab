//! What a kernel leaves for the host to put into words: failures, and what it prints.

use super::expression::c_type;
use super::{Emitter, Memory, Parameter, put};
use crate::ir::{Failure, Operand, PrintId, SiteId, Test};
use crate::scalar::Scalar;
use crate::syntax::MESSAGE_WORDS;

/// The words of the record that a failure leaves: the launch's serial number, the site, and then a bad index and its
/// extent, or the arguments of a panic. The serial number is written last, and is never zero.
pub const FAULT_WORDS: usize = 2 + MESSAGE_WORDS;

/// The words that a queue's log has for entries, after the one that counts how many were asked for.
///
/// An entry is the launch's serial number above a [`PrintId`], and then its arguments. A zero ends a full log.
pub const LOG_WORDS: usize = 1 << 20;

impl Emitter<'_> {
    /// The names of the control words, the fault record and the serial number.
    pub(super) fn fault_channels(&mut self) -> [String; 3] {
        self.need_helper(include_str!("c/fault.h").into());
        [self.memory(Memory::Control), self.memory(Memory::Fault), self.parameter(Parameter::Serial, "u64")]
    }

    /// For a bounds check on a view with lower bounds: what was tested, and the extent and start of its axis.
    pub(super) fn shifted_details(&self, site: SiteId, test: Test) -> Option<[Operand; 3]> {
        let (Failure::Bounds { view, axis, .. }, Test::InBounds { index, .. }) =
            (self.kernel.tables.sites[site.0].failure, test)
        else {
            return None;
        };
        let view = &self.kernel.tables.views[view?.0];
        view.starts.get(axis).map(|start| [index, view.extents[axis], *start])
    }

    pub(super) fn raise(&mut self, site: SiteId, arguments: &[Operand]) {
        let [control, record, serial] = self.fault_channels();
        put!(self, "if (pl_fails_first({control})) {{");
        for (position, argument) in arguments.iter().enumerate() {
            put!(self, "{record}[{}] = {};", 2 + position, self.word(*argument));
        }
        put!(self, "pl_seal({record}, {serial}, {});", site.0);
        put!(self, "}}");
    }

    pub(super) fn print(&mut self, print: PrintId, arguments: &[Operand]) {
        self.need_helper(include_str!("c/log.h").into());
        let (log, serial) = (self.memory(Memory::Log), self.parameter(Parameter::Serial, "u64"));
        let entry = self.fresh_name("entry");
        put!(self, "const u32 {entry} = pl_log({log}, {}u, {LOG_WORDS}u);", 1 + arguments.len());
        put!(self, "if ({entry} != 0) {{");
        put!(self, "{log}[{entry}] = {serial} << 32 | {};", print.0);
        for (position, argument) in arguments.iter().enumerate() {
            put!(self, "{log}[{entry} + {}] = {};", 1 + position, self.word(*argument));
        }
        put!(self, "}}");
    }

    fn word(&mut self, operand: Operand) -> String {
        match self.kernel.tables.type_of(operand) {
            ty if ty.is_float() => format!("pl_bits_{}({})", c_type(ty), self.operand(operand)),
            _ => self.operand_as(operand, Scalar::U64),
        }
    }
}
