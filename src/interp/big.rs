//! Work on `bigint`s, for as long as each is an `i64`.

use super::compare::Answers;
use super::lower::{Lowering, NoShortcut, Shortcut, require};
use crate::bytecode::{ArithmeticOp, BitwiseOp, Operand, Reg};
use crate::num::{NumberType, Rounding};
use crate::runtime::{Frame, Location, Slot};

/// A `bigint`, or an integer that an `i64` holds.
#[derive(Clone, Copy)]
struct Small {
    location: Location,
    is_big: bool,
}

impl Small {
    #[inline(always)]
    fn get(self, frame: Frame) -> Option<i64> {
        if !self.is_big {
            return Some(frame.read::<1>(self.location)[0] as i64);
        }
        let [limbs, small] = frame.read(self.location);
        (limbs == 0).then_some(small as i64)
    }
}

impl Lowering<'_> {
    fn small(&self, operand: Operand) -> Shortcut<Small> {
        let is_big = self.site.ty(operand).is_bigint();
        require(is_big || self.extent(operand).is_ok_and(|extent| extent.scale == 0 && extent.fits_i64()))?;
        Ok(Small { location: self.site.location(operand), is_big })
    }

    fn on_small(
        &mut self,
        dst: Reg,
        lhs: Operand,
        rhs: Operand,
        op: impl Fn(i64, i64) -> Option<i64> + Copy + 'static,
    ) -> Shortcut {
        let (dst, lhs, rhs) = (self.site.slot(dst), self.small(lhs)?, self.small(rhs)?);
        self.attempt_on_task(dst, move |frame, _| {
            frame.set(dst.word(1), op(lhs.get(frame)?, rhs.get(frame)?)? as u64);
            Some(0)
        });
        Ok(())
    }

    pub fn big_arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        let truncates = self.site.number_type(dst) == NumberType::BigInt(Rounding::TowardZero);
        match op {
            ArithmeticOp::Add => self.on_small(dst, lhs, rhs, i64::checked_add),
            ArithmeticOp::Sub => self.on_small(dst, lhs, rhs, i64::checked_sub),
            ArithmeticOp::Mul => self.on_small(dst, lhs, rhs, i64::checked_mul),
            ArithmeticOp::Div if truncates => self.on_small(dst, lhs, rhs, i64::checked_div),
            ArithmeticOp::Rem if truncates => self.on_small(dst, lhs, rhs, i64::checked_rem),
            _ => Err(NoShortcut),
        }
    }

    pub fn big_bitwise(&mut self, op: BitwiseOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        self.on_small(dst, lhs, rhs, move |a, b| match op {
            BitwiseOp::And => Some(a & b),
            BitwiseOp::Or => Some(a | b),
            BitwiseOp::Xor => Some(a ^ b),
            BitwiseOp::AndNot => Some(a & !b),
        })
    }

    pub fn big_shift_right(&mut self, dst: Reg, src: Operand, count: Operand) -> Shortcut {
        self.on_small(dst, src, count, |value, count| (count >= 0).then(|| value >> count.min(63)))
    }

    pub fn big_compare(&mut self, answers: Answers, dst: Slot, lhs: Operand, rhs: Operand) -> Shortcut {
        let (lhs, rhs) = (self.small(lhs)?, self.small(rhs)?);
        self.attempt_on_task(dst, move |frame, _| Some(answers.on(lhs.get(frame)?, rhs.get(frame)?)));
        Ok(())
    }
}
