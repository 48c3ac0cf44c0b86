//! Logic, shifts, counts and fields, on integers of one word.

use super::arithmetic::Wrap;
use super::lower::{Lowering, NoShortcut, Shortcut, require};
use super::value::{Input, Operator, operators};
use crate::bytecode::*;
use crate::num::IntType;
use crate::runtime::Slot;

operators! {
    And, commutes: true, |a, b| a & b;
    Or, commutes: true, |a, b| a | b;
    Xor, commutes: true, |a, b| a ^ b;
    /// A count is below 64.
    ShiftLeft, commutes: false, |word, count| word << (count % 64);
    /// Also for an unsigned type that leaves the top bit clear.
    ShiftRight, commutes: false, |word, count| (word as i64 >> (count % 64)) as u64;
    ShiftRightUnsigned, commutes: false, |word, count| word >> (count % 64);
}

impl Lowering<'_> {
    pub fn bitwise(&mut self, op: BitwiseOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        self.word_type(dst)?;
        let (slot, a, b) = (self.site.slot(dst), self.input(lhs), self.input(rhs));
        match (op, b) {
            (BitwiseOp::And, _) => self.binary(And, slot, a, b),
            (BitwiseOp::Or, _) => self.binary(Or, slot, a, b),
            (BitwiseOp::Xor, _) => self.binary(Xor, slot, a, b),
            (BitwiseOp::AndNot, Input::Constant(b)) => self.binary(And, slot, a, Input::Constant(!b)),
            (BitwiseOp::AndNot, _) => self.combine(dst, lhs, rhs, |a, b| a & !b),
        }
        Ok(())
    }

    pub fn shift(&mut self, op: ShiftOp, dst: Reg, src: Operand, count: Operand) -> Shortcut {
        let ty = self.word_type(dst)?;
        match op {
            ShiftOp::Right if self.extent(dst)?.fits_i64() => self.shift_right(ShiftRight, dst, src, count),
            ShiftOp::Right => self.shift_right(ShiftRightUnsigned, dst, src, count),
            ShiftOp::RotateLeft | ShiftOp::RotateRight => self.rotate(op == ShiftOp::RotateLeft, ty, dst, src, count),
        }
    }

    fn shift_right(&mut self, op: impl Operator, dst: Reg, src: Operand, count: Operand) -> Shortcut {
        let dst = self.site.slot(dst);
        match self.site.constant_word(count) {
            Some(count @ ..64) => self.binary(op, dst, self.input(src), Input::Constant(count)),
            _ => self.shift_by_variable(op, dst, src, count)?,
        }
        Ok(())
    }

    /// The routine takes a count that is negative, or longer than a word.
    pub fn shift_by_variable(&mut self, op: impl Operator, dst: Slot, src: Operand, count: Operand) -> Shortcut {
        self.word_type(count)?;
        let count = self.site.location(count);
        self.attempt(dst, src, move |word, frame| match frame.read(count) {
            [count @ ..64] => Some(op.apply(word, count)),
            _ => None,
        });
        Ok(())
    }

    fn rotate(&mut self, is_left: bool, ty: IntType, dst: Reg, src: Operand, count: Operand) -> Shortcut {
        let (counts, wrap, width) = (self.extent(count)?, Wrap::to(ty), u64::from(ty.width()));
        let rotate = move |word: u64, count| {
            let left = if is_left { count } else { width - count };
            wrap.on(word.wrapping_shl(left as u32) | (word & wrap.mask).wrapping_shr((width - left) as u32))
        };
        if counts.least == counts.greatest {
            let count = counts.least.rem_euclid(width.into()) as u64;
            self.map(dst, src, move |word| rotate(word, count));
        } else {
            let count = self.site.location(count);
            self.attempt(self.site.slot(dst), src, move |word, frame| match frame.read(count) {
                [count] if count <= width => Some(rotate(word, count)),
                _ => None,
            });
        }
        Ok(())
    }

    pub fn bitcast(&mut self, dst: Reg, src: Operand) -> Shortcut {
        require(self.site.words(dst) == 1)?;
        let (ty, from) = (self.site.int_type(dst), self.site.int_type(src));
        let (dst, src) = (self.site.slot(dst), self.input(src));
        if (ty.width(), ty.is_signed()) == (from.width(), from.is_signed()) {
            self.assign_word(dst, src);
        } else {
            self.wrap_word(ty, dst, src);
        }
        Ok(())
    }

    pub fn permute(&mut self, op: PermuteOp, dst: Reg, src: Operand) -> Shortcut {
        let ty = self.word_type(dst)?;
        let (wrap, spare_bits) = (Wrap::to(ty), 64 - ty.width());
        match op {
            PermuteOp::Not => self.binary(Xor, self.site.slot(dst), self.input(src), Input::Constant(wrap.on(!0))),
            PermuteOp::ReverseBits => self.map(dst, src, move |word| wrap.on(word.reverse_bits() >> spare_bits)),
            PermuteOp::SwapBytes => self.map(dst, src, move |word| wrap.on(word.swap_bytes() >> spare_bits)),
        }
        Ok(())
    }

    pub fn count(&mut self, op: CountOp, dst: Reg, src: Operand) -> Shortcut {
        let ty = self.word_type(src)?;
        let (width, mask) = (ty.width(), Wrap::to(ty).mask);
        match op {
            CountOp::LeadingZeros => {
                self.map(dst, src, move |word| ((word & mask).leading_zeros() + width - 64).into())
            }
            CountOp::TrailingZeros => self.map(dst, src, move |word| word.trailing_zeros().min(width).into()),
            CountOp::Ones => self.map(dst, src, move |word| (word & mask).count_ones().into()),
            CountOp::Length | CountOp::Log2 => return Err(NoShortcut),
        }
        Ok(())
    }

    /// Where a field starts, if that is a constant and all of it is inside the whole.
    fn field_position(&self, low_bit: Operand, field: IntType, whole: IntType) -> Shortcut<u64> {
        self.site.constant_word(low_bit).filter(|&at| at <= (whole.width() - field.width()).into()).ok_or(NoShortcut)
    }

    pub fn extract(&mut self, dst: Reg, src: Operand, low_bit: Operand) -> Shortcut {
        let (ty, dst) = (self.word_type(dst)?, self.site.slot(dst));
        let low_bit = self.field_position(low_bit, ty, self.word_type(src)?)?;
        self.binary(ShiftRight, dst, self.input(src), Input::Constant(low_bit));
        self.wrap_word(ty, dst, Input::Slot(dst));
        Ok(())
    }

    pub fn insert(&mut self, dst: Reg, src: Operand, field: Operand, low_bit: Operand) -> Shortcut {
        let (ty, field_type) = (self.word_type(dst)?, self.word_type(field)?);
        let low_bit = self.field_position(low_bit, field_type, ty)?;
        let (wrap, mask) = (Wrap::to(ty), Wrap::to(field_type).mask << low_bit);
        self.combine(dst, src, field, move |word, field| wrap.on(word & !mask | field << low_bit & mask));
        Ok(())
    }

    pub fn concat(&mut self, dst: Reg, high: Operand, low: Operand) -> Shortcut {
        let (wrap, low_type) = (Wrap::to(self.word_type(dst)?), self.word_type(low)?);
        let (low_bits, mask) = (low_type.width(), Wrap::to(low_type).mask);
        self.combine(dst, high, low, move |high, low| wrap.on(high << low_bits | low & mask));
        Ok(())
    }
}
