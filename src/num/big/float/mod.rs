//! Floats that carry their own precision. The significand is odd, so a value has one representation, and costs what
//! its bits need and not what its precision allows.

mod arithmetic;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

use super::{BigInt, BigIntRef, MAX_PRECISION};
use crate::num::{NumberError, Rounding};

/// A binary float with its own precision and rounding mode, which remembers how it was last rounded.
#[derive(Clone, Debug)]
pub struct BigFloat {
    negative: bool,
    infinite: bool,
    significand: BigInt,
    exponent: i64,
    precision: u32,
    rounding: Rounding,
    accuracy: Ordering,
}

/// A borrowed [`BigFloat`]. A finite one stands for ±`significand` × 2^`exponent`.
#[derive(Clone, Copy, Debug)]
pub struct BigFloatRef<'a> {
    /// The sign, which zeros and infinities have too.
    pub negative: bool,
    /// Whether the value is an infinity.
    pub infinite: bool,
    /// Trimmed and odd; empty for zeros and infinities.
    pub significand: &'a [u64],
    /// The place of the significand's lowest bit; 0 for zeros and infinities.
    pub exponent: i64,
    /// In bits; 0 only in a zero value that has none yet.
    pub precision: u32,
    /// How results are rounded into this value's precision.
    pub rounding: Rounding,
    /// How the value compares with the exact result that it was rounded from.
    pub accuracy: Ordering,
}

impl BigFloat {
    /// The place of the leading bit of the greatest values. Anything greater overflows to an infinity.
    pub const MAX_EXPONENT: i64 = i32::MAX as i64 - 1;
    /// The place of the leading bit of the least values above zero. Anything less underflows to a zero.
    pub const MIN_EXPONENT: i64 = i32::MIN as i64 - 1;

    /// The value, borrowed.
    #[inline]
    pub fn view(&self) -> BigFloatRef<'_> {
        let &Self { negative, infinite, exponent, precision, rounding, accuracy, .. } = self;
        let significand = self.significand.view().magnitude;
        BigFloatRef { negative, infinite, significand, exponent, precision, rounding, accuracy }
    }

    /// Becomes +0, with a precision from 1 to [`MAX_PRECISION`] and a mode.
    #[inline]
    pub fn reset(&mut self, precision: u32, rounding: Rounding) -> Result<(), NumberError> {
        if !(1..=MAX_PRECISION).contains(&precision) {
            return Err(NumberError::Precision(precision));
        }
        (self.precision, self.rounding) = (precision, rounding);
        self.store(false, &[], 0, Ordering::Equal);
        Ok(())
    }

    /// The precision in bits; 0 in a default value, which has none yet.
    #[inline]
    pub fn precision(&self) -> u32 {
        self.precision
    }

    /// How results are rounded into this value's precision.
    #[inline]
    pub fn rounding(&self) -> Rounding {
        self.rounding
    }

    /// How the value compares with the exact result that it was rounded from.
    #[inline]
    pub fn accuracy(&self) -> Ordering {
        self.accuracy
    }

    /// Becomes ±`significand` × 2^`exponent`, which is already rounded to the precision, but need not be trimmed or
    /// odd. Outside the range of exponents it becomes an infinity or a zero in every mode, with the accuracy of that.
    pub(in crate::num) fn store(&mut self, negative: bool, significand: &[u64], exponent: i64, accuracy: Ordering) {
        let significand = BigIntRef::new(false, significand);
        let leading = exponent.saturating_add(significand.bit_len() as i64 - 1);
        let outward = if negative { Ordering::Less } else { Ordering::Greater };
        if !significand.is_zero() && leading > Self::MAX_EXPONENT {
            return self.store_infinity(negative, outward);
        }
        if !significand.is_zero() && leading < Self::MIN_EXPONENT {
            return self.store(negative, &[], 0, outward.reverse());
        }
        let twos = significand.trailing_zeros();
        self.significand.set_shr(significand, twos);
        self.exponent = if significand.is_zero() { 0 } else { exponent + twos as i64 };
        (self.negative, self.infinite, self.accuracy) = (negative, false, accuracy);
    }

    /// Becomes an infinity.
    pub(in crate::num) fn store_infinity(&mut self, negative: bool, accuracy: Ordering) {
        self.store(negative, &[], 0, accuracy);
        self.infinite = true;
    }
}

/// +0, with no precision yet, rounding to nearest even.
impl Default for BigFloat {
    fn default() -> Self {
        Self {
            negative: false,
            infinite: false,
            significand: BigInt::ZERO,
            exponent: 0,
            precision: 0,
            rounding: Rounding::NearestEven,
            accuracy: Ordering::Equal,
        }
    }
}

impl From<BigFloatRef<'_>> for BigFloat {
    fn from(view: BigFloatRef) -> Self {
        let BigFloatRef { negative, infinite, significand, exponent, precision, rounding, accuracy } = view;
        let significand = BigIntRef::new(false, significand).into();
        Self { negative, infinite, significand, exponent, precision, rounding, accuracy }
    }
}
