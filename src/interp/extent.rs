//! The range and the scale of an integer or a fixed-point number of one word, and of exact results on those.

use super::lower::{Lowering, NoShortcut, Shortcut, require};
use crate::bytecode::{Operand, Type};
use crate::num::{IntType, NumberType};

/// A way to read a word that gives the true value of some operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Signed,
    Unsigned,
}

/// What is known of a number: it is an integer within these limits, over 2^`scale`. The limits saturate.
#[derive(Clone, Copy)]
pub struct Extent {
    pub scale: i32,
    pub least: i128,
    pub greatest: i128,
}

impl Extent {
    pub fn of(ty: IntType, scale: i32) -> Self {
        let greatest = (1 << (ty.width() - u32::from(ty.is_signed()))) - 1;
        Self { scale, least: if ty.is_signed() { !greatest } else { 0 }, greatest }
    }

    pub fn is_within(self, other: Self) -> bool {
        other.least <= self.least && self.greatest <= other.greatest
    }

    pub fn fits_i64(self) -> bool {
        self.is_within(Self::of(IntType::I64, 0))
    }

    /// The same number at a finer scale, and the shift that takes it there.
    pub fn refined(self, scale: i32) -> Shortcut<(Self, u32)> {
        let bits = scale.abs_diff(self.scale);
        require(bits < 64)?;
        let [least, greatest] = [self.least, self.greatest].map(|limit| limit.saturating_mul(1 << bits));
        Ok((Self { scale, least, greatest }, bits))
    }

    pub fn negated(self) -> Self {
        Self { least: self.greatest.saturating_neg(), greatest: self.least.saturating_neg(), ..self }
    }

    pub fn either_sign(self) -> Self {
        let greatest = self.greatest.max(self.negated().greatest);
        Self { least: -greatest, greatest, ..self }
    }

    pub fn product(self, other: Self) -> Self {
        let corners = [self.least, self.greatest].map(|a| [other.least, other.greatest].map(|b| a.saturating_mul(b)));
        let corners = corners.into_iter().flatten();
        let (least, greatest) = (corners.clone().fold(i128::MAX, i128::min), corners.fold(i128::MIN, i128::max));
        Self { scale: self.scale + other.scale, least, greatest }
    }

    /// With the shift that aligns each term.
    pub fn sum(self, other: Self) -> Shortcut<(Self, [u32; 2])> {
        let scale = self.scale.max(other.scale);
        let ((a, a_bits), (b, b_bits)) = (self.refined(scale)?, other.refined(scale)?);
        let (least, greatest) = (a.least.saturating_add(b.least), a.greatest.saturating_add(b.greatest));
        Ok((Self { scale, least, greatest }, [a_bits, b_bits]))
    }
}

impl Lowering<'_> {
    /// The type of an integer, or of a raw fixed-point one, that takes one word. A bool counts as a `u1`.
    pub fn word_type(&self, operand: impl Into<Operand>) -> Shortcut<IntType> {
        let operand = operand.into();
        match *self.site.ty(operand) {
            Type::Number(NumberType::Int(_) | NumberType::Fixed(_)) if self.site.words(operand) == 1 => {
                Ok(self.site.int_type(operand))
            }
            Type::Bool => IntType::new(1, false).ok_or(NoShortcut),
            _ => Err(NoShortcut),
        }
    }

    pub fn extent(&self, operand: impl Into<Operand>) -> Shortcut<Extent> {
        let operand = operand.into();
        let ty = self.word_type(operand)?;
        let scale = if let Type::Number(NumberType::Fixed(fixed)) = self.site.ty(operand) { fixed.scale() } else { 0 };
        Ok(match self.site.constant_word(operand).map(|word| value(word, ty.is_signed())) {
            Some(constant) => Extent { scale, least: constant, greatest: constant },
            None => Extent::of(ty, scale),
        })
    }

    /// Signed wherever that will do.
    pub fn common_reading(&self, operands: &[Operand]) -> Shortcut<Reading> {
        let (mut any_negative, mut any_huge) = (false, false);
        for &operand in operands {
            let extent = self.extent(operand)?;
            any_negative |= extent.least < 0;
            any_huge |= !extent.fits_i64();
        }
        require(!(any_negative && any_huge))?;
        Ok(if any_huge { Reading::Unsigned } else { Reading::Signed })
    }
}

#[inline(always)]
pub fn value(word: u64, is_signed: bool) -> i128 {
    if is_signed { i128::from(word as i64) } else { word.into() }
}
