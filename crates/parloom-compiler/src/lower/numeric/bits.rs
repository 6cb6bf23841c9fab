//! The methods that count or move a number's bits.

use crate::ir::{Binary, Compare, Math, Op, Operand};
use crate::lower::{Lowering, Value};
use crate::scalar::Scalar;
use crate::syntax::{BitMethod, ByteOrder};

/// How far each byte in turn lies from the low end.
fn byte_shifts(order: ByteOrder, ty: Scalar) -> impl Iterator<Item = i128> {
    let size = ty.size() as i128;
    (0..size).map(move |byte| 8 * if order == ByteOrder::Little { byte } else { size - 1 - byte })
}

impl Lowering<'_> {
    pub(super) fn bit_method(&mut self, method: BitMethod, operands: &[Operand]) -> Value {
        let (this, count) = (operands[0], operands[operands.len() - 1]);
        let ty = self.tables.type_of(this);
        Value::Scalar(match method {
            BitMethod::Count(function) => self.count_bits(function, this),
            BitMethod::CountInverted(function) => {
                let inverted = self.complement(this);
                self.count_bits(function, inverted)
            }
            BitMethod::RotateLeft => self.rotate(this, count, [Binary::Shl, Binary::Shr]),
            BitMethod::RotateRight => self.rotate(this, count, [Binary::Shr, Binary::Shl]),
            BitMethod::UnboundedShl => self.unbounded_shift(Binary::Shl, this, count, Operand::integer(ty, 0)),
            BitMethod::UnboundedShr => {
                let negative = self.below_zero(this);
                let sign = self.one_of(negative, Operand::integer(ty, -1), Operand::integer(ty, 0));
                self.unbounded_shift(Binary::Shr, this, count, sign)
            }
            BitMethod::ReverseBits => self.reverse_groups(this, 1),
            BitMethod::SwapBytes => self.reverse_groups(this, 8),
            BitMethod::ToBytes(order) => {
                let bits = self.unsigned_bits(this);
                let bytes = byte_shifts(order, ty).map(|shift| {
                    let shifted = self.binary_with(Binary::Shr, bits, shift);
                    Value::Scalar(self.cast(shifted, Scalar::U8))
                });
                return Value::Array(bytes.collect());
            }
            BitMethod::FromBytes(order, to) => {
                let mut bits = Operand::integer(to.unsigned(), 0);
                for (byte, shift) in operands.iter().zip(byte_shifts(order, to)) {
                    let byte = self.cast(*byte, to.unsigned());
                    let placed = self.binary_with(Binary::Shl, byte, shift);
                    bits = self.binary(Binary::Or, bits, placed);
                }
                self.reinterpret(bits, to)
            }
        })
    }

    pub(super) fn count_bits(&mut self, function: Math, integer: Operand) -> Operand {
        self.define(Scalar::U32, Op::Math(function, vec![integer]))
    }

    /// Shifts take their counts modulo the width, so the opposite shift is by `-count`.
    fn rotate(&mut self, integer: Operand, count: Operand, [forth, back]: [Binary; 2]) -> Operand {
        let (bits, rest) = (self.unsigned_bits(integer), self.binary(Binary::Sub, self.number_like(count, 0), count));
        let (kept, carried) = (self.binary(forth, bits, count), self.binary(back, bits, rest));
        let rotated = self.binary(Binary::Or, kept, carried);
        self.cast(rotated, self.tables.type_of(integer))
    }

    fn unbounded_shift(&mut self, op: Binary, integer: Operand, count: Operand, emptied: Operand) -> Operand {
        let within = self.compare_with(Compare::Lt, count, self.tables.type_of(integer).bits().into());
        let shifted = self.binary(op, integer, count);
        self.one_of(within, shifted, emptied)
    }

    /// Reverses the order of the groups of `width` bits, by swapping neighbouring groups of every size from there up.
    fn reverse_groups(&mut self, integer: Operand, mut width: u32) -> Operand {
        let (ty, mut bits) = (self.tables.type_of(integer), self.unsigned_bits(integer));
        while width < ty.bits() {
            // `width` ones, then as many zeros, and so on.
            let mask = ty.unsigned().limits().1 / ((1 << width) + 1);
            let (low, high) =
                (self.binary_with(Binary::And, bits, mask), self.binary_with(Binary::Shr, bits, width.into()));
            let (raised, lowered) =
                (self.binary_with(Binary::Shl, low, width.into()), self.binary_with(Binary::And, high, mask));
            bits = self.binary(Binary::Or, raised, lowered);
            width *= 2;
        }
        self.cast(bits, ty)
    }
}
