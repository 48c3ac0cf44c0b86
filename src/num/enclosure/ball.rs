//! Ball arithmetic: a result's ball holds the exact result for every choice of numbers from its operands' balls. So an
//! error bound is computed along with each value, and need not be derived. A radius stays zero until a bit is dropped.

use std::cmp::Ordering;

use super::{Dyadic, FAR_EXPONENT};
use crate::num::{BigInt, Rounding};

/// The numbers within `radius` of `middle`, both in units of 2^`exponent`. Each operation keeps `bits` bits.
#[derive(Clone, Debug)]
pub struct Ball {
    pub middle: BigInt,
    pub radius: BigInt,
    pub exponent: i64,
}

impl Ball {
    pub fn exact(integer: impl Into<BigInt>) -> Self {
        Self { middle: integer.into(), radius: BigInt::ZERO, exponent: 0 }
    }

    /// Every number in the ball is below 2^`top` in magnitude.
    pub fn top(&self) -> i64 {
        let bits =
            if self.radius.is_zero() { self.middle.bit_len() } else { (self.middle.abs() + &self.radius).bit_len() };
        self.exponent + bits as i64
    }

    pub fn is_zero(&self) -> bool {
        self.middle.is_zero() && self.radius.is_zero()
    }

    pub fn contains_zero(&self) -> bool {
        self.middle.view().abs() <= self.radius.view()
    }

    /// Times 2^`count`.
    pub fn scaled(self, count: i64) -> Self {
        Self { exponent: self.exponent + count, ..self }
    }

    pub fn negated_if(self, negate: bool) -> Self {
        if negate { Self { middle: -self.middle, ..self } } else { self }
    }

    /// In units of 2^`exponent`.
    pub fn in_units(&self, exponent: i64) -> Self {
        let count = exponent.abs_diff(self.exponent);
        if exponent <= self.exponent {
            return Self { middle: &self.middle << count, radius: &self.radius << count, exponent };
        }
        let lost = |part: &BigInt| i64::from(!part.is_zero() && part.trailing_zeros() < count);
        let radius = (&self.radius >> count) + (lost(&self.radius) + lost(&self.middle));
        Self { middle: &self.middle >> count, radius, exponent }
    }

    pub fn shortened(self, bits: u64) -> Self {
        match self.middle.bit_len().max(self.radius.bit_len()).checked_sub(bits) {
            Some(excess @ 1..) => self.in_units(self.exponent + excess as i64),
            _ => self,
        }
    }

    pub fn plus(&self, other: &Self, bits: u64) -> Self {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other } else { self }.clone();
        }
        let exponent = self.exponent.min(other.exponent).max(self.top().max(other.top()) - bits as i64);
        let (a, b) = (self.in_units(exponent), other.in_units(exponent));
        Self { middle: a.middle + b.middle, radius: a.radius + b.radius, exponent }
    }

    pub fn times(&self, other: &Self, bits: u64) -> Self {
        let radius = self.middle.abs() * &other.radius + (other.middle.abs() + &other.radius) * &self.radius;
        Self { middle: &self.middle * &other.middle, radius, exponent: self.exponent + other.exponent }.shortened(bits)
    }

    /// `None` if the divisor may be zero.
    pub fn over(&self, divisor: &Self, bits: u64) -> Option<Self> {
        if divisor.contains_zero() {
            return None;
        }
        let shift = (bits + divisor.middle.bit_len()).saturating_sub(self.middle.bit_len());
        let dividend = self.in_units(self.exponent - shift as i64);
        let (middle, rest) = dividend.middle.div_rem(&divisor.middle, Rounding::TowardZero).ok()?;
        // (a + α) / (b + β) - a / b = (α - β a / b) / (b + β)
        let spread = dividend.radius + (middle.abs() + 1) * &divisor.radius;
        let (radius, _) = spread.div_rem(&(divisor.middle.abs() - &divisor.radius), Rounding::Up).ok()?;
        let radius = radius + i64::from(!rest.is_zero());
        Some(Self { middle, radius, exponent: dividend.exponent - divisor.exponent }.shortened(bits))
    }

    /// `None` unless the ball is all above zero.
    pub fn square_root(&self, bits: u64) -> Option<Self> {
        if self.contains_zero() {
            return None;
        }
        let radicand = self.in_units((self.top() - 2 * bits as i64).min(self.exponent) & !1);
        let middle = radicand.middle.sqrt().ok()?;
        // |√(a + α) - √a| = |α| / (√(a + α) + √a)
        let (radius, _) = radicand.radius.div_rem(&middle, Rounding::Up).ok()?;
        Some(Self { middle, radius: radius + 1, exponent: radicand.exponent / 2 })
    }

    /// To the power of `count`'s magnitude; `None` if the error swamps it. A power that passes 2^±[`FAR_EXPONENT`] is
    /// left there, since it could only go further. The ball is positive.
    pub fn power(&self, count: &BigInt, bits: u64) -> Option<Self> {
        let mut power = Self::exact(1);
        for place in (0..count.bit_len()).rev() {
            power = power.times(&power, bits);
            if count.view().abs().bit(place) {
                power = power.times(self, bits);
            }
            if power.contains_zero() {
                return None;
            }
            if power.exponent.abs() > FAR_EXPONENT {
                break;
            }
        }
        Some(power)
    }

    /// `self` × 10^`count` / `divisor`. The one division comes last, so that enough bits find a binary fraction exactly.
    pub fn times_power_of_ten_over(&self, count: i64, divisor: &Self, bits: u64) -> Option<Self> {
        let fives = Self::exact(5).power(&count.into(), bits + 64 - u64::from(count.unsigned_abs().leading_zeros()))?;
        let quotient = if count < 0 {
            self.over(&divisor.times(&fives, bits), bits)
        } else {
            self.times(&fives, bits).over(divisor, bits)
        };
        Some(quotient?.scaled(count))
    }

    /// A number that compares with every multiple of 2^`place` as the enclosed one does, if the ball is tight enough to
    /// say. Where it holds just one such multiple, `side_of` may know how the enclosed number compares with that.
    pub(super) fn stand_in(&self, place: i64, side_of: impl FnOnce(&Dyadic) -> Option<Ordering>) -> Option<Dyadic> {
        let just_above = |multiple: BigInt| Dyadic::new((multiple << 1) + 1, place - 1);
        if self.radius.is_zero() {
            let exact = Dyadic::new(self.middle.clone(), self.exponent);
            let on_grid = exact.significand.is_zero() || exact.exponent >= place;
            return Some(if on_grid { exact } else { just_above(&self.middle >> place.abs_diff(self.exponent)) });
        }
        let count = u64::try_from(place - self.exponent).ok()?;
        // The last multiple strictly below the ball, and the last that is not above it.
        let (below, last) = ((&self.middle - &self.radius - 1) >> count, (&self.middle + &self.radius) >> count);
        match (&last - &below).view().to_u64()? {
            0 => Some(just_above(below)),
            1 => Some(just_above(if side_of(&Dyadic::new(last.clone(), place))?.is_lt() { below } else { last })),
            _ => None,
        }
    }
}
