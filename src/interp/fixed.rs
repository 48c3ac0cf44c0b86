//! Shortcuts for fixed point whose scales differ, wherever an `i64` holds the exact result.

use super::lower::{Lowering, NoShortcut, Shortcut, require};
use crate::bytecode::{Operand, Reg, Type};
use crate::num::{NumberType, Overflow};
use crate::runtime::Frame;

/// What is known of an exact result: its scale, and that its magnitude is at most 2 to so many bits.
#[derive(Clone, Copy)]
struct Extent {
    scale: i32,
    bits: u32,
}

impl Extent {
    /// How far to shift left for a finer scale.
    fn shift_to(self, scale: i32) -> u32 {
        scale.abs_diff(self.scale)
    }

    fn product(self, other: Self) -> Self {
        Self { scale: self.scale + other.scale, bits: self.bits + other.bits }
    }

    fn sum(self, other: Self) -> Self {
        let scale = self.scale.max(other.scale);
        Self { scale, bits: (self.bits + self.shift_to(scale)).max(other.bits + other.shift_to(scale)) + 1 }
    }
}

/// Leaves room for a sign, and for what rounding adds.
const MAX_BITS: u32 = 61;

impl Lowering<'_> {
    fn extent(&self, operand: impl Into<Operand>) -> Result<Extent, NoShortcut> {
        let operand = operand.into();
        let (scale, raw) = match *self.site.ty(operand) {
            Type::Number(NumberType::Int(int)) => (0, int),
            Type::Number(NumberType::Fixed(fixed)) => (fixed.scale(), fixed.raw()),
            _ => return Err(NoShortcut),
        };
        require(self.site.words(operand) == 1)
            .map(|()| Extent { scale, bits: raw.width() - u32::from(raw.is_signed()) })
    }

    fn raw(&self, operand: Operand) -> impl Fn(Frame) -> i64 + Copy + use<> {
        let location = self.site.location(operand);
        move |frame| frame.read::<1>(location)[0] as i64
    }

    pub fn fixed_convert(&mut self, dst: Reg, src: Operand) -> Shortcut {
        self.fit_fixed(dst, self.extent(src)?, self.raw(src))
    }

    pub fn fixed_product(&mut self, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        let (extent, a, b) = (self.extent(lhs)?.product(self.extent(rhs)?), self.raw(lhs), self.raw(rhs));
        self.fit_fixed(dst, extent, move |frame| a(frame) * b(frame))
    }

    pub fn fixed_sum(&mut self, dst: Reg, lhs: Operand, rhs: Operand, subtracts: bool) -> Shortcut {
        let b = self.raw(rhs);
        let sign = if subtracts { -1 } else { 1 };
        self.fit_sum(dst, (self.extent(rhs)?, move |frame| b(frame) * sign), lhs)
    }

    pub fn fixed_fma(&mut self, dst: Reg, [lhs, rhs, addend]: [Operand; 3]) -> Shortcut {
        let (extent, a, b) = (self.extent(lhs)?.product(self.extent(rhs)?), self.raw(lhs), self.raw(rhs));
        self.fit_sum(dst, (extent, move |frame| a(frame) * b(frame)), addend)
    }

    fn fit_sum(
        &mut self,
        dst: Reg,
        (extent, term): (Extent, impl Fn(Frame) -> i64 + Copy + 'static),
        addend: Operand,
    ) -> Shortcut {
        let (other, addend) = (self.extent(addend)?, self.raw(addend));
        let sum = extent.sum(other);
        let shifts = [extent, other].map(|it| it.shift_to(sum.scale) as u8);
        self.fit_fixed(dst, sum, move |frame| (term(frame) << shifts[0]) + (addend(frame) << shifts[1]))
    }

    fn fit_fixed(&mut self, dst: Reg, extent: Extent, exact: impl Fn(Frame) -> i64 + Copy + 'static) -> Shortcut {
        let (goal, ty, dst) = (self.extent(dst)?, self.site.int_type(dst), self.site.slot(dst));
        let (left, right) = if goal.scale >= extent.scale {
            (extent.shift_to(goal.scale), 0)
        } else {
            (0, extent.shift_to(goal.scale))
        };
        require(
            extent.bits + left <= MAX_BITS && right <= MAX_BITS && goal.bits < 64 && ty.overflow() != Overflow::Trap,
        )?;
        let bias = |index: usize| {
            if right == 0 { 0 } else { ty.rounding().carrying_bias(right, index & 2 != 0, index & 1 != 0) as i64 }
        };
        let biases: [i64; 4] = std::array::from_fn(bias);
        let max = i64::MAX >> (63 - goal.bits);
        let (min, mask) = (if ty.is_signed() { !max } else { 0 }, (u64::MAX >> (64 - ty.width())) as i64);
        let (left, right, saturates) = (left as u8, right as u8, ty.overflow() == Overflow::Sat);
        let fit = move |value: i64| {
            if saturates { value.max(min).min(max) } else { (value.wrapping_sub(min) & mask).wrapping_add(min) }
        };
        if biases == [0; 4] {
            self.step(move |frame| frame.set(dst, fit(exact(frame) << left >> right) as u64));
        } else {
            self.step(move |frame| {
                let value = exact(frame);
                let bias = biases[usize::from(value < 0) << 1 | (value >> right & 1) as usize];
                frame.set(dst, fit((value + bias) >> right) as u64);
            });
        }
        Ok(())
    }
}
