//! Quotients and remainders of single words, rounded toward zero.

use super::extent::{Extent, Reading};
use super::lower::{Lowering, Shortcut, require};
use super::value::Operator;
use crate::bytecode::{Operand, Reg};
use crate::num::Rounding;
use crate::runtime::Frame;

/// Divides an `i64` by a constant above 1, with a multiplication. Granlund and Montgomery, "Division by invariant
/// integers using multiplication" (1994).
#[derive(Clone, Copy)]
pub struct Divide {
    /// Less 2^64.
    multiplier: i64,
    shift: u32,
}

impl Divide {
    fn by(divisor: u64) -> Self {
        let shift = (divisor - 1).ilog2();
        Self { multiplier: ((1u128 << (64 + shift)) / u128::from(divisor) + 1) as i64, shift }
    }
}

impl Operator for Divide {
    #[inline(always)]
    fn apply(&self, dividend: u64, _: u64) -> u64 {
        let dividend = dividend as i64;
        let high = ((i128::from(dividend) * i128::from(self.multiplier)) >> 64) as i64;
        (((high + dividend) >> self.shift) - (dividend >> 63)) as u64
    }
}

#[derive(Clone, Copy)]
pub struct Remainder(Divide, u64);

impl Operator for Remainder {
    #[inline(always)]
    fn apply(&self, dividend: u64, _: u64) -> u64 {
        dividend.wrapping_sub(self.0.apply(dividend, 0).wrapping_mul(self.1))
    }
}

impl Lowering<'_> {
    /// The routine takes a zero divisor, and the one quotient that overflows.
    pub fn division(&mut self, dst: Reg, lhs: Operand, rhs: Operand, is_remainder: bool) -> Shortcut {
        let (a, b, goal) = (self.extent(lhs)?, self.extent(rhs)?, self.extent(dst)?);
        require(self.word_type(dst)?.rounding() == Rounding::TowardZero)?;
        require(if is_remainder { [a.scale, b.scale, goal.scale] == [0; 3] } else { goal.scale + b.scale >= a.scale })?;
        let (a, bits) = a.refined(goal.scale + b.scale)?;
        let reading = self.common_reading(&[lhs, rhs])?;
        require(bits == 0 || reading == Reading::Signed && a.fits_i64())?;
        let exact = match a {
            _ if is_remainder || b.least >= 0 => Extent { least: a.least.min(0), greatest: a.greatest.max(0), ..goal },
            _ => Extent { scale: goal.scale, ..a.either_sign() },
        };
        let constant = self.site.constant_word(rhs).filter(|_| b.least > 1 && bits == 0);
        let rhs = self.site.location(rhs);
        let divisor = move |frame: Frame| frame.read::<1>(rhs)[0];
        self.exactly(dst, exact, |this, dst| match (reading, is_remainder, constant) {
            (Reading::Signed, false, Some(by)) => this.apply(Divide::by(by), dst, this.input(lhs)),
            (Reading::Signed, true, Some(by)) => this.apply(Remainder(Divide::by(by), by), dst, this.input(lhs)),
            (Reading::Signed, false, None) => this.attempt(dst, lhs, move |a, frame| {
                ((a << bits) as i64).checked_div(divisor(frame) as i64).map(|it| it as u64)
            }),
            (Reading::Signed, true, None) => this
                .attempt(dst, lhs, move |a, frame| (a as i64).checked_rem(divisor(frame) as i64).map(|it| it as u64)),
            (Reading::Unsigned, false, _) => this.attempt(dst, lhs, move |a, frame| a.checked_div(divisor(frame))),
            (Reading::Unsigned, true, _) => this.attempt(dst, lhs, move |a, frame| a.checked_rem(divisor(frame))),
        })
    }
}
