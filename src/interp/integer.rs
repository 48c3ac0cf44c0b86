//! Shortcuts for the common operations on integers of one word, and on what can be treated as one. The rest go to their routines.

use super::lower::{Lowering, NoShortcut, Shortcut, Source, require, with_source};
use crate::bytecode::*;
use crate::num::{IntType, NumberType, Overflow, Rounding};
use crate::runtime::{Fault, FaultKind};

/// A way to read a word that gives the true value of some operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Signed,
    Unsigned,
}

/// Expands `$body` with `$wrap` bound to the cheapest function that wraps a word to the type.
macro_rules! with_wrap {
    ($ty:expr, $wrap:ident, $body:expr) => {
        match (64 - $ty.width(), $ty.is_signed()) {
            (0, _) => {
                let $wrap = |word: u64| word;
                $body
            }
            (spare_bits, true) => {
                let $wrap = move |word: u64| ((word << spare_bits) as i64 >> spare_bits) as u64;
                $body
            }
            (spare_bits, false) => {
                let mask = u64::MAX >> spare_bits;
                let $wrap = move |word: u64| word & mask;
                $body
            }
        }
    };
}

/// The bits that a value of the type has.
fn mask(ty: IntType) -> u64 {
    u64::MAX >> (64 - ty.width())
}

/// The least and greatest values of a type that fits an `i64`.
fn range(ty: IntType) -> (i64, i64) {
    let max = (mask(ty) >> u32::from(ty.is_signed())) as i64;
    (if ty.is_signed() { !max } else { 0 }, max)
}

impl Lowering<'_> {
    /// The type of an integer, or of a raw fixed-point one, that takes one word. A bool counts as a `u1`.
    fn word_type(&self, operand: impl Into<Operand>) -> Result<IntType, NoShortcut> {
        let operand = operand.into();
        match *self.site.ty(operand) {
            Type::Number(NumberType::Int(_) | NumberType::Fixed(_)) if self.site.words(operand) == 1 => {
                Ok(self.site.int_type(operand))
            }
            Type::Bool => IntType::new(1, false).ok_or(NoShortcut),
            _ => Err(NoShortcut),
        }
    }

    /// Signed wherever that will do.
    pub fn common_reading(&self, operands: &[Operand]) -> Result<Reading, NoShortcut> {
        let (mut any_signed, mut any_u64) = (false, false);
        for &operand in operands {
            let ty = self.word_type(operand)?;
            any_signed |= ty.is_signed();
            any_u64 |= !ty.is_signed() && ty.width() == 64;
        }
        require(!(any_signed && any_u64))?;
        Ok(if any_u64 { Reading::Unsigned } else { Reading::Signed })
    }

    pub fn map(&mut self, dst: Reg, src: Operand, op: impl Fn(u64) -> u64 + Copy + 'static) {
        let (dst, src) = (self.site.slot(dst), self.slot(src));
        self.step(move |frame| frame.set(dst, op(frame.get(src))));
    }

    pub fn binary(&mut self, dst: Reg, lhs: Operand, rhs: Operand, op: impl Fn(u64, u64) -> u64 + Copy + 'static) {
        let (dst, lhs) = (self.site.slot(dst), self.slot(lhs));
        with_source!(self, rhs, self.step(move |frame| frame.set(dst, op(lhs.read(frame), rhs.read(frame)))))
    }

    fn try_binary(
        &mut self,
        dst: Reg,
        lhs: Operand,
        rhs: Operand,
        op: impl Fn(u64, u64) -> Result<u64, FaultKind> + Copy + 'static,
    ) {
        let (dst, lhs) = (self.site.slot(dst), self.slot(lhs));
        with_source!(self, rhs, {
            self.try_step(move |frame, _| {
                op(lhs.read(frame), rhs.read(frame)).map(|word| frame.set(dst, word)).map_err(Fault::from)
            })
        })
    }

    pub fn arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        let (ty, _, _) = (self.word_type(dst)?, self.word_type(lhs)?, self.word_type(rhs)?);
        if ty.overflow() != Overflow::Wrap {
            return match op {
                ArithmeticOp::Add => self.bounded(dst, lhs, rhs, i64::saturating_add, i64::checked_add),
                ArithmeticOp::Sub => self.bounded(dst, lhs, rhs, i64::saturating_sub, i64::checked_sub),
                ArithmeticOp::Mul => self.bounded(dst, lhs, rhs, i64::saturating_mul, i64::checked_mul),
                _ => Err(NoShortcut),
            };
        }
        with_wrap!(
            ty,
            wrap,
            match op {
                ArithmeticOp::Add => self.binary(dst, lhs, rhs, move |a, b| wrap(a.wrapping_add(b))),
                ArithmeticOp::Sub => self.binary(dst, lhs, rhs, move |a, b| wrap(a.wrapping_sub(b))),
                ArithmeticOp::Mul => self.binary(dst, lhs, rhs, move |a, b| wrap(a.wrapping_mul(b))),
                ArithmeticOp::Div => self.division(dst, lhs, rhs, wrap, i64::wrapping_div, u64::wrapping_div)?,
                ArithmeticOp::Rem => self.division(dst, lhs, rhs, wrap, i64::wrapping_rem, u64::wrapping_rem)?,
                ArithmeticOp::Shl => self.shift_by(dst, lhs, rhs, move |a, count| wrap(a.unbounded_shl(count)))?,
                _ => return Err(NoShortcut),
            }
        );
        Ok(())
    }

    /// Arithmetic on `bigint`s, for as long as each is an `i64`.
    pub fn small_bigint(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        require([dst.into(), lhs, rhs].iter().all(|&operand| self.site.ty(operand).is_bigint()))?;
        let (dst, lhs, rhs) = (self.site.slot(dst), self.site.location(lhs), self.site.location(rhs));
        let truncates = self.site.number_types()[0] == NumberType::BigInt(Rounding::TowardZero);
        self.step_or_routine(move |frame| {
            let ([0, a], [0, b]) = (frame.read(lhs), frame.read(rhs)) else { return None };
            let (a, b) = (a as i64, b as i64);
            let small = match op {
                ArithmeticOp::Add => a.checked_add(b),
                ArithmeticOp::Sub => a.checked_sub(b),
                ArithmeticOp::Mul => a.checked_mul(b),
                ArithmeticOp::Div if truncates => a.checked_div(b),
                ArithmeticOp::Rem if truncates => a.checked_rem(b),
                _ => None,
            };
            small.map(|small| frame.write(dst, [0, small as u64]))
        });
        Ok(())
    }

    /// Saturating or trapping arithmetic, where an `i64` holds the operands and the result's whole range.
    fn bounded(
        &mut self,
        dst: Reg,
        lhs: Operand,
        rhs: Operand,
        saturating: impl Fn(i64, i64) -> i64 + Copy + 'static,
        checked: impl Fn(i64, i64) -> Option<i64> + Copy + 'static,
    ) -> Shortcut {
        require(self.common_reading(&[dst.into(), lhs, rhs])? == Reading::Signed)?;
        let ty = self.word_type(dst)?;
        let (min, max) = range(ty);
        if ty.overflow() == Overflow::Sat {
            self.binary(dst, lhs, rhs, move |a, b| saturating(a as i64, b as i64).max(min).min(max) as u64);
        } else {
            self.try_binary(dst, lhs, rhs, move |a, b| match checked(a as i64, b as i64) {
                Some(exact) if min <= exact && exact <= max => Ok(exact as u64),
                _ => Err(FaultKind::Overflow),
            });
        }
        Ok(())
    }

    /// An `i128` holds the exact result, but for the product of two `u64`s.
    pub fn checked(&mut self, op: ArithmeticOp, dst: Reg, overflowed: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        let (ty, signed) = (self.word_type(dst)?, [self.word_type(lhs)?.is_signed(), self.word_type(rhs)?.is_signed()]);
        let count = self.site.constant_word(rhs).filter(|&count| count < 64);
        require(matches!(
            (op, count),
            (ArithmeticOp::Add | ArithmeticOp::Sub | ArithmeticOp::Mul, _) | (ArithmeticOp::Shl, Some(_))
        ))?;
        let (dst, overflowed, lhs) = (self.site.slot(dst), self.site.slot(overflowed), self.slot(lhs));
        let value = |word: u64, signed: bool| if signed { i128::from(word as i64) } else { word.into() };
        with_source!(
            self,
            rhs,
            with_wrap!(
                ty,
                wrap,
                self.step(move |frame| {
                    let (a, b) = (value(lhs.read(frame), signed[0]), value(rhs.read(frame), signed[1]));
                    let (exact, is_huge) = match op {
                        ArithmeticOp::Add => (a + b, false),
                        ArithmeticOp::Sub => (a - b, false),
                        ArithmeticOp::Mul => a.overflowing_mul(b),
                        _ => (a << b, false),
                    };
                    let wrapped = wrap(exact as u64);
                    frame.set(dst, wrapped);
                    frame.set(overflowed, (is_huge || value(wrapped, ty.is_signed()) != exact).into());
                })
            )
        );
        Ok(())
    }

    fn division(
        &mut self,
        dst: Reg,
        lhs: Operand,
        rhs: Operand,
        wrap: impl Fn(u64) -> u64 + Copy + 'static,
        signed: impl Fn(i64, i64) -> i64 + Copy + 'static,
        unsigned: impl Fn(u64, u64) -> u64 + Copy + 'static,
    ) -> Shortcut {
        require(self.word_type(dst)?.rounding() == Rounding::TowardZero)?;
        let nonzero = |divisor| if divisor == 0 { Err(FaultKind::DivisionByZero) } else { Ok(divisor) };
        match self.common_reading(&[lhs, rhs])? {
            Reading::Signed => {
                self.try_binary(dst, lhs, rhs, move |a, b| Ok(wrap(signed(a as i64, nonzero(b)? as i64) as u64)))
            }
            Reading::Unsigned => self.try_binary(dst, lhs, rhs, move |a, b| Ok(wrap(unsigned(a, nonzero(b)?)))),
        }
        Ok(())
    }

    fn shift_by(
        &mut self,
        dst: Reg,
        src: Operand,
        count: Operand,
        shift: impl Fn(u64, u32) -> u64 + Copy + 'static,
    ) -> Shortcut {
        let is_signed = self.word_type(count)?.is_signed();
        match self.site.constant_word(count) {
            // The remainder changes nothing, but tells the compiler that the count is small.
            Some(count @ ..64) => self.map(dst, src, move |word| shift(word, count as u32 % 64)),
            _ => self.try_binary(dst, src, count, move |word, count| match count {
                ..64 => Ok(shift(word, count as u32)),
                _ if is_signed && (count as i64) < 0 => Err(FaultKind::NegativeShift),
                _ => Ok(shift(word, 64)),
            }),
        }
        Ok(())
    }

    pub fn shift(&mut self, op: ShiftOp, dst: Reg, src: Operand, count: Operand) -> Shortcut {
        let ty = self.word_type(dst)?;
        match op {
            ShiftOp::Right if ty.is_signed() => {
                self.shift_by(dst, src, count, |word, count| (word as i64).unbounded_shr(count) as u64)
            }
            ShiftOp::Right => self.shift_by(dst, src, count, u64::unbounded_shr),
            ShiftOp::RotateLeft | ShiftOp::RotateRight => {
                let count = self.site.constant_word(count).filter(|&count| 0 < count && count < ty.width().into());
                let (count, mask) = (count.ok_or(NoShortcut)? as u32, mask(ty));
                let left = if op == ShiftOp::RotateLeft { count } else { ty.width() - count };
                let right = ty.width() - left;
                with_wrap!(ty, wrap, self.map(dst, src, move |word| wrap(word << left | (word & mask) >> right)));
                Ok(())
            }
        }
    }

    pub fn convert(&mut self, dst: Reg, src: Operand) -> Shortcut {
        let ty = self.word_type(dst)?;

        if ty.overflow() != Overflow::Wrap {
            return self.bounded(dst, src, src, |word, _| word, |word, _| Some(word));
        }
        with_wrap!(ty, wrap, self.map(dst, src, wrap));
        Ok(())
    }

    pub fn bitcast(&mut self, dst: Reg, src: Operand) -> Shortcut {
        require(self.site.words(dst) == 1)?;
        let ty = self.site.int_type(dst);
        with_wrap!(ty, wrap, self.map(dst, src, wrap));
        Ok(())
    }

    pub fn unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) -> Shortcut {
        let (ty, is_signed) = (self.word_type(dst)?, self.word_type(src)?.is_signed());
        require(ty.overflow() == Overflow::Wrap)?;
        with_wrap!(
            ty,
            wrap,
            match op {
                UnaryOp::Neg => self.map(dst, src, move |word| wrap(word.wrapping_neg())),
                UnaryOp::Abs if is_signed => self.map(dst, src, move |word| wrap((word as i64).unsigned_abs())),
                _ => return Err(NoShortcut),
            }
        );
        Ok(())
    }

    pub fn extreme(&mut self, op: ExtremeOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        match (op.takes_lesser(), self.common_reading(&[lhs])?) {
            (true, Reading::Signed) => self.binary(dst, lhs, rhs, |a, b| (a as i64).min(b as i64) as u64),
            (false, Reading::Signed) => self.binary(dst, lhs, rhs, |a, b| (a as i64).max(b as i64) as u64),
            (true, Reading::Unsigned) => self.binary(dst, lhs, rhs, u64::min),
            (false, Reading::Unsigned) => self.binary(dst, lhs, rhs, u64::max),
        }
        Ok(())
    }

    pub fn bitwise(&mut self, op: BitwiseOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        self.word_type(dst)?;
        match op {
            BitwiseOp::And => self.binary(dst, lhs, rhs, |a, b| a & b),
            BitwiseOp::Or => self.binary(dst, lhs, rhs, |a, b| a | b),
            BitwiseOp::Xor => self.binary(dst, lhs, rhs, |a, b| a ^ b),
            BitwiseOp::AndNot => self.binary(dst, lhs, rhs, |a, b| a & !b),
        }
        Ok(())
    }

    pub fn permute(&mut self, op: PermuteOp, dst: Reg, src: Operand) -> Shortcut {
        let ty = self.word_type(dst)?;
        require(op == PermuteOp::Not)?;
        let flipped = if ty.is_signed() { u64::MAX } else { mask(ty) };
        self.map(dst, src, move |word| word ^ flipped);
        Ok(())
    }

    pub fn count(&mut self, op: CountOp, dst: Reg, src: Operand) -> Shortcut {
        let ty = self.word_type(src)?;
        let (width, mask) = (ty.width(), mask(ty));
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
    fn field_position(&self, low_bit: Operand, field: IntType, whole: IntType) -> Result<u64, NoShortcut> {
        self.site.constant_word(low_bit).filter(|&at| at <= (whole.width() - field.width()).into()).ok_or(NoShortcut)
    }

    pub fn extract(&mut self, dst: Reg, src: Operand, low_bit: Operand) -> Shortcut {
        let ty = self.word_type(dst)?;
        let low_bit = self.field_position(low_bit, ty, self.word_type(src)?)?;
        with_wrap!(ty, wrap, self.map(dst, src, move |word| wrap(word >> low_bit)));
        Ok(())
    }

    pub fn insert(&mut self, dst: Reg, src: Operand, field: Operand, low_bit: Operand) -> Shortcut {
        let (ty, field_type) = (self.word_type(dst)?, self.word_type(field)?);
        let low_bit = self.field_position(low_bit, field_type, ty)?;
        let mask = mask(field_type) << low_bit;
        with_wrap!(
            ty,
            wrap,
            self.binary(dst, src, field, move |word, field| wrap(word & !mask | field << low_bit & mask))
        );
        Ok(())
    }

    pub fn concat(&mut self, dst: Reg, high: Operand, low: Operand) -> Shortcut {
        let (ty, low_type) = (self.word_type(dst)?, self.word_type(low)?);
        let (low_bits, mask) = (low_type.width(), mask(low_type));
        with_wrap!(ty, wrap, self.binary(dst, high, low, move |high, low| wrap(high << low_bits | low & mask)));
        Ok(())
    }
}
