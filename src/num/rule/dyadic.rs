//! Integers times a power of two, and how they are cut off at a place.

use std::cmp::Ordering;

use super::magnitude::Magnitude;
use crate::num::Rounding;
use crate::num::modes::{Dropped, Rounder};

/// ±(`magnitude` + ε) × 2^`exponent`, where ε is strictly between 0 and 1 if `sticky`, and otherwise 0.
#[derive(Clone, Copy, Debug)]
pub struct Dyadic<M> {
    pub negative: bool,
    pub magnitude: M,
    pub exponent: i64,
    pub sticky: bool,
}

/// A rounded magnitude: `units` × 2^`shift`, counted in the place that it was rounded at.
pub struct Rounded<M> {
    pub units: M,
    pub shift: u64,
    pub inexact: bool,
    pub grew: bool,
}

/// The sign of a sum that is exactly zero (IEEE 754, clause 6.3).
#[inline(always)]
pub fn zero_sum_is_negative(a_negative: bool, b_negative: bool, rounding: Rounding) -> bool {
    if a_negative == b_negative { a_negative } else { rounding == Rounding::Down }
}

impl<M: Magnitude> Dyadic<M> {
    #[inline(always)]
    pub fn new(negative: bool, magnitude: M, exponent: i64) -> Self {
        Self { negative, magnitude, exponent, sticky: false }
    }

    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        self.magnitude.is_zero() && !self.sticky
    }

    /// The place of the leading bit. If there is only a sticky bit, the highest place that it may stand for.
    #[inline(always)]
    pub fn log2(&self) -> i64 {
        self.exponent + self.magnitude.bit_len() - 1
    }

    #[inline(always)]
    pub fn with_sign(self, negative: bool) -> Self {
        Self { negative, ..self }
    }

    #[inline(always)]
    pub fn negated(self) -> Self {
        Self { negative: !self.negative, ..self }
    }

    /// Folds the lowest `count` bits into the sticky bit.
    #[inline(always)]
    pub fn shortened(self, count: u64) -> Self {
        Self {
            negative: self.negative,
            magnitude: self.magnitude.lowered(count),
            exponent: self.exponent + count as i64,
            sticky: self.sticky | self.magnitude.has_bits_below(count),
        }
    }

    /// The same exact value, with `count` more zeros at the bottom.
    #[inline(always)]
    pub fn lengthened(self, count: u64) -> Self {
        Self { magnitude: self.magnitude.raised(count), exponent: self.exponent - count as i64, ..self }
    }

    /// The sum with a number of the same exponent. Only `other` may be sticky. The magnitudes' sum must fit.
    #[inline(always)]
    pub fn aligned_sum(self, other: Self, rounding: Rounding) -> Self {
        let Self { exponent, sticky, .. } = other;
        let (negative, magnitude) = if self.negative == other.negative {
            (self.negative, self.magnitude + other.magnitude)
        } else if self.magnitude > other.magnitude {
            // x - (y + ε) = (x - y - 1) + (1 - ε)
            (self.negative, self.magnitude - other.magnitude - u64::from(sticky).into())
        } else if self.magnitude < other.magnitude || sticky {
            (other.negative, other.magnitude - self.magnitude)
        } else {
            (zero_sum_is_negative(self.negative, other.negative, rounding), 0.into())
        };
        Self { negative, magnitude, exponent, sticky }
    }

    /// Rounds to a multiple of 2^`place`.
    #[inline(always)]
    pub fn round(self, place: i64, rounder: Rounder) -> Rounded<M> {
        if self.exponent >= place {
            let shift = (self.exponent - place) as u64;
            return Rounded { units: self.magnitude, shift, inexact: self.sticky, grew: false };
        }
        let (negative, count) = (self.negative, (place - self.exponent) as u64);
        let (units, dropped) = if count < 64 {
            let fraction = self.magnitude.low_limb() << (64 - count);
            (self.magnitude.lowered(count), Dropped { fraction, sticky: self.sticky })
        } else {
            let Self { magnitude, sticky, .. } = self.shortened(count - 64);
            (magnitude.lowered(64), Dropped { fraction: magnitude.low_limb(), sticky })
        };
        let grew = rounder.increments(dropped, negative, units.low_limb() & 1 == 1);
        Rounded { units: units + u64::from(grew).into(), shift: 0, inexact: !dropped.is_zero(), grew }
    }

    /// Compares two exact values. The zeros are equal.
    #[inline]
    pub fn compare(&self, other: &Self) -> Ordering {
        let sign = |value: &Self| i8::from(!value.is_zero()) * if value.negative { -1 } else { 1 };
        if sign(self) != sign(other) || self.is_zero() {
            return sign(self).cmp(&sign(other));
        }
        // With the leading bits in one place, aligning makes neither magnitude longer than the other.
        let by_magnitude = self.log2().cmp(&other.log2()).then_with(|| {
            let aligned =
                |value: &Self| value.magnitude.raised(value.exponent.abs_diff(self.exponent.min(other.exponent)));
            aligned(self).cmp(&aligned(other))
        });
        if self.negative { by_magnitude.reverse() } else { by_magnitude }
    }
}
