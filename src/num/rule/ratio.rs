//! Exact arithmetic on finite numbers of any size. The power of two is kept apart, so that a huge exponent costs
//! nothing until the destination asks for the bits under it.

use std::cmp::Ordering;

use super::NumberMut;
use super::dyadic::{Dyadic, zero_sum_is_negative};
use super::magnitude::Magnitude;
use super::natural::Natural;
use crate::num::modes::{Dropped, Rounder};
use crate::num::{MAX_BIG_BITS, MAX_PRECISION, MAX_WIDTH, NumberError, Rounding};

/// The most bits that a shift may make: the longest numerator over the greatest precision, with room to spare.
const MAX_SHIFTED_BITS: i64 = MAX_BIG_BITS as i64 + 4 * MAX_PRECISION as i64;

/// Enough for any quotient of types with a width, whose scales reach [`MAX_WIDTH`] either way.
const MAX_WRAPPED_BITS: i64 = 4 * MAX_WIDTH as i64;

/// No rounding mode reads more bits than this after the last place.
const GUARD_BITS: i64 = 64;

/// A fraction, not always in lowest terms. Only a root is sticky, and its denominator is one.
#[derive(Clone)]
pub struct Ratio {
    pub numerator: Dyadic<Natural>,
    pub denominator: Natural,
}

impl From<Dyadic<Natural>> for Ratio {
    #[inline]
    fn from(numerator: Dyadic<Natural>) -> Self {
        Self { numerator, denominator: 1.into() }
    }
}

impl Dyadic<Natural> {
    /// The same number with the given exponent, and sticky if that loses bits.
    pub fn at_exponent(self, exponent: i64) -> Result<Self, NumberError> {
        let count = self.exponent.abs_diff(exponent);
        match self.exponent.cmp(&exponent) {
            Ordering::Equal => Ok(self),
            Ordering::Less => Ok(self.shortened(count)),
            Ordering::Greater if !self.is_zero() && self.log2() - exponent >= MAX_SHIFTED_BITS => {
                Err(NumberError::TooLarge)
            }
            Ordering::Greater => Ok(self.lengthened(count)),
        }
    }

    fn times(self, factor: &Natural) -> Self {
        Self { magnitude: self.magnitude.times(factor), ..self }
    }
}

impl Ratio {
    pub fn zero(negative: bool) -> Self {
        Dyadic::new(negative, 0.into(), 0).into()
    }

    pub fn power_of_two(negative: bool, exponent: i64) -> Self {
        Dyadic::new(negative, 1.into(), exponent).into()
    }

    pub fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    pub fn is_negative(&self) -> bool {
        self.numerator.negative
    }

    pub fn with_sign(self, negative: bool) -> Self {
        Self { numerator: self.numerator.with_sign(negative), ..self }
    }

    /// `self * 2^count`.
    pub fn scaled(mut self, count: i64) -> Self {
        self.numerator.exponent += count;
        self
    }

    /// The floor of the binary logarithm of a magnitude that is not zero.
    pub fn log2(&self) -> i64 {
        let above = self.log2_at_least() + 1;
        above - i64::from(self.clone().with_sign(false).compare(&Self::power_of_two(false, above)).is_lt())
    }

    /// [`log2`](Self::log2), or one less.
    pub fn log2_at_least(&self) -> i64 {
        self.numerator.log2() - if self.denominator.is_one() { 0 } else { self.denominator.bit_len() }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        if self.denominator.is_one() && other.denominator.is_one() {
            return self.numerator.compare(&other.numerator);
        }
        self.numerator.clone().times(&other.denominator).compare(&other.numerator.clone().times(&self.denominator))
    }

    /// The sum, or a number that `destination` cannot tell from it.
    pub fn sum(self, other: Self, destination: &NumberMut) -> Result<Self, NumberError> {
        if self.is_zero() || other.is_zero() {
            return self.exact_sum(other, destination.rounding());
        }
        let (large, mut small) =
            if self.log2_at_least() >= other.log2_at_least() { (self, other) } else { (other, self) };
        if let Some(place) = destination.last_place(large.log2_at_least() - 1) {
            // The result changes only at multiples of 2^grid, and `large` is on one or 2^grid / denominator away from
            // all. Addends too small to bridge that differ only in their sign.
            let grid = large.numerator.exponent.min(place - GUARD_BITS);
            let negligible = grid - large.denominator.bit_len() - 1;
            if small.log2_at_least() + 2 <= negligible {
                small = Self::power_of_two(small.is_negative(), negligible);
            }
        }
        large.exact_sum(small, destination.rounding())
    }

    pub fn exact_sum(self, other: Self, rounding: Rounding) -> Result<Self, NumberError> {
        match (self.is_zero(), other.is_zero()) {
            (true, true) => Ok(Self::zero(zero_sum_is_negative(self.is_negative(), other.is_negative(), rounding))),
            (true, false) => Ok(other),
            (false, true) => Ok(self),
            (false, false) => {
                let (a, b, denominator) = self.over_one_denominator(other);
                let exponent = a.exponent.min(b.exponent);
                Ok(Self {
                    numerator: a.at_exponent(exponent)?.aligned_sum(b.at_exponent(exponent)?, rounding),
                    denominator,
                })
            }
        }
    }

    pub fn product(self, other: Self) -> Self {
        let (negative, Self { numerator, denominator }) = (self.is_negative() != other.is_negative(), other);
        let scaled = self.with_sign(negative).scaled(numerator.exponent);
        Self {
            numerator: scaled.numerator.times(&numerator.magnitude),
            denominator: scaled.denominator.times(&denominator),
        }
    }

    /// One over a number that is not zero.
    pub fn reciprocal(self) -> Self {
        let Dyadic { negative, magnitude, exponent, .. } = self.numerator;
        Self { numerator: Dyadic::new(negative, self.denominator, -exponent), denominator: magnitude }
    }

    /// As much of the root of a positive number as `destination` needs.
    pub fn root(self, destination: &NumberMut) -> Result<Self, NumberError> {
        let Some(place) = destination.last_place(self.log2_at_least() >> 1) else {
            // √(n / d) = √(n * d) / d
            let even = self.numerator.exponent & !1;
            let (root, inexact) = self.numerator.at_exponent(even)?.magnitude.times(&self.denominator).root();
            let root = Self { numerator: Dyadic::new(false, root, even / 2), denominator: self.denominator };
            return if inexact { Err(NumberError::Irrational) } else { Ok(root) };
        };
        Self::check_wraps_little(self.numerator.exponent >> 1, destination)?;
        let exponent = place - GUARD_BITS;
        let radicand = self.divided_at(2 * exponent)?;
        let (magnitude, inexact) = radicand.magnitude.root();
        Ok(Dyadic { negative: false, magnitude, exponent, sticky: radicand.sticky || inexact }.into())
    }

    /// What is left of the magnitude after taking whole multiples of a divisor that is not zero; and whether their
    /// number is odd, and by how much it falls short of the quotient.
    pub fn truncated_remainder(self, divisor: Self) -> Result<(Self, bool, Dropped), NumberError> {
        if self.is_zero() || self.log2_at_least() + 2 + GUARD_BITS <= divisor.log2_at_least() {
            let dropped = Dropped { fraction: 0, sticky: !self.is_zero() };
            return Ok((self.with_sign(false), false, dropped));
        }
        let (dividend, divisor, denominator) = self.over_one_denominator(divisor);
        let exponent = dividend.exponent.min(divisor.exponent);
        let divisor = divisor.at_exponent(exponent)?.magnitude;
        // The quotient may be too long to write down, but the remainder by twice the divisor tells its last bit.
        let rest = dividend.magnitude.raised_modulo(dividend.exponent.abs_diff(exponent), &divisor.raised(1));
        let odd = rest >= divisor;
        let rest = if odd { rest - divisor.clone() } else { rest };
        let (fraction, beyond) = rest.raised(64).divide(&divisor);
        let dropped = Dropped { fraction: fraction.low_limb(), sticky: !beyond.is_zero() };
        Ok((Self { numerator: Dyadic::new(false, rest, exponent), denominator }, odd, dropped))
    }

    /// The multiple of 2^`place` that `rounder` picks, with the same sign, and whether it differs.
    pub fn rounded(self, place: i64, rounder: Rounder) -> Result<(Self, bool), NumberError> {
        let negative = self.is_negative();
        let rounded = self.bits_past(place)?.round(place, rounder);
        Ok((Dyadic::new(negative, rounded.units, place + rounded.shift as i64).into(), rounded.inexact))
    }

    /// Refuses to divide, or to take a root, for a result whose exponent alone lies far above a type that wraps.
    pub fn check_wraps_little(exponent: i64, destination: &NumberMut) -> Result<(), NumberError> {
        let has_width = matches!(destination, NumberMut::Int(..) | NumberMut::Fixed(..));
        let is_far = destination.last_place(exponent).is_some_and(|place| exponent - place > MAX_WRAPPED_BITS);
        if has_width && is_far { Err(NumberError::TooLarge) } else { Ok(()) }
    }

    /// Enough bits to round at `place` or above.
    pub fn bits_past(self, place: i64) -> Result<Dyadic<Natural>, NumberError> {
        if self.denominator.is_one() { Ok(self.numerator) } else { self.divided_at(place - GUARD_BITS) }
    }

    /// The bits from 2^`exponent` up.
    fn divided_at(self, exponent: i64) -> Result<Dyadic<Natural>, NumberError> {
        let dividend = self.numerator.at_exponent(exponent)?;
        if self.denominator.is_one() {
            return Ok(dividend);
        }
        let (magnitude, remainder) = dividend.magnitude.divide(&self.denominator);
        Ok(Dyadic { magnitude, sticky: dividend.sticky || !remainder.is_zero(), ..dividend })
    }

    fn over_one_denominator(self, other: Self) -> (Dyadic<Natural>, Dyadic<Natural>, Natural) {
        let (a, b) = (self.numerator.times(&other.denominator), other.numerator.times(&self.denominator));
        (a, b, self.denominator.times(&other.denominator))
    }
}
