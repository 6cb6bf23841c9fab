//! Atomic loads, swaps and compare-and-swaps of whole values.

use super::atomic::bits_of;
use super::expression::c_type;
use super::memory::stored_type;
use super::{Emitter, put};
use crate::ir::{AtomicOp, Exchange, Operand};
use crate::scalar::Scalar;

impl Emitter<'_> {
    pub(super) fn exchange(&mut self, exchange: &Exchange) {
        let Exchange { access, expected, given, results, .. } = exchange;
        let [(ty, offset)] = exchange.parts[..] else { return self.locked_exchange(exchange) };
        let (bits, bytes, space) = (ty.unsigned(), self.cell_bytes(access), self.address_space(access.view));
        let cell = format!("({space} {}*)({bytes} + {offset})", c_type(bits));
        let mut word = |operand: &Operand| format!("({}){}", c_type(bits), bits_of(ty, &self.operand(*operand)));
        let old = match (expected.first().map(&mut word), given.first().map(&mut word)) {
            (Some(expected), Some(given)) => {
                format!("{}({cell}, {expected}, {given})", self.swap_if(bits, space))
            }
            (_, Some(given)) => self.atomic_call(AtomicOp::Swap, bits, space, &cell, &given),
            (_, None) => self.atomic_call(AtomicOp::Load, bits, space, &cell, ""),
        };
        let convert = if ty.is_float() { format!("pl_from_bits_{}", c_type(ty)) } else { format!("({})", c_type(ty)) };
        self.define(results[0], &format!("{convert}({old})"));
    }

    /// The function that compares and swaps the unsigned type `bits`, and gives what it found.
    pub(super) fn swap_if(&mut self, bits: Scalar, space: &str) -> String {
        self.needs.wide_atomics |= bits.size() == 8;
        if bits.size() >= 4 {
            return format!("pl_swap_if_{}", c_type(bits));
        }
        self.need_helper(include_str!("c/narrow_swap.h").replace('$', &bits.bits().to_string()).replace('@', space));
        format!("pl_swap_if_{}_{space}", c_type(bits))
    }

    fn locked_exchange(&mut self, Exchange { access, parts, expected, given, results }: &Exchange) {
        self.needs.locks = true;
        self.need_helper(include_str!("c/locks.h").into());
        let cell = self.fresh_name("cell");
        put!(self, "u8* const {cell} = {};", self.cell_bytes(access));
        let places = parts.iter().map(|(ty, offset)| format!("*(volatile {}*)({cell} + {offset})", stored_type(*ty)));
        let places: Vec<_> = places.collect();
        results.iter().for_each(|result| self.declare_variable(*result));
        // Were the flag not volatile, the work could move behind the loop, where lanes in step would wait for ever.
        put!(self, "for (volatile bool done = false; !done;) {{");
        put!(self, "if (pl_swap_if_u32(pl_lock_of({cell}), 0u, 1u) == 0) {{");
        put!(self, "pl_fence();");
        results.iter().zip(&places).for_each(|(result, place)| put!(self, "v{} = {place};", result.0));
        let matches = results.iter().zip(expected).zip(parts).map(|((old, expected), (ty, _))| {
            format!("{} == {}", bits_of(*ty, &format!("v{}", old.0)), bits_of(*ty, &self.operand(*expected)))
        });
        let matches = matches.reduce(|all, one| format!("{all} && {one}"));
        put!(self, "if ({}) {{", matches.as_deref().unwrap_or("true"));
        places.iter().zip(given).for_each(|(place, given)| put!(self, "{place} = {};", self.operand(*given)));
        put!(self, "}}");
        put!(self, "pl_fence();");
        put!(self, "atomicExch(pl_lock_of({cell}), 0u);");
        put!(self, "done = true;");
        put!(self, "}}");
        put!(self, "}}");
    }
}
