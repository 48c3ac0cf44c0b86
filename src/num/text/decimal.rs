//! Decimal digits: rounding a number to them, and laying them out.

use std::io::Write;
use std::iter::repeat_n;

use crate::num::enclosure::{Dyadic, Grid, Ratio};
use crate::num::{BigInt, NumberError, Rounding, Style};

/// [`scaled`] counts in units of 2^-this.
pub const FRACTION_BITS: u64 = 3;

/// ±0.`digits` × 10^`point`. The digits neither start nor end with a zero, and zero has none and a point of 1.
#[derive(PartialEq, Eq, Debug)]
pub struct Decimal {
    negative: bool,
    digits: Vec<u8>,
    point: i64,
}

impl Decimal {
    /// `integer` × 10^`exponent`.
    pub fn new(integer: &BigInt, exponent: i64) -> Self {
        let mut digits = Vec::new();
        integer.view().abs().write_digits(10, &mut digits);
        let point = if integer.is_zero() { 1 } else { digits.len() as i64 + exponent };
        digits.truncate(digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1));
        Self { negative: integer.is_negative(), digits, point }
    }

    /// Every digit of a binary fraction.
    pub fn exact(value: &Dyadic) -> Result<Self, NumberError> {
        let count = value.exponent.unsigned_abs();
        Ok(match value.exponent {
            0.. => Self::new(&value.significand.try_shl(count)?, 0),
            _ => Self::new(&BigInt::from(5).pow(count)?.try_mul(&value.significand)?, value.exponent),
        })
    }

    /// `value`, rounded to `places` digits after the point, with ties to even.
    pub fn with_places(value: &Ratio, places: u32) -> Result<Self, NumberError> {
        let whole_bits = value.top().clamp(0, value.numerator.significand.bit_len() as i64) as u64;
        let scaled = scaled(value, places.into(), whole_bits + bits_for(places)?)?;
        Ok(Self::new(&rounded(&scaled, 1, Rounding::NearestEven), -i64::from(places)))
    }

    /// `value`, rounded to `count` significant digits, with ties to even.
    pub fn with_digits(value: &Ratio, count: u32) -> Result<Self, NumberError> {
        // The value has at least this many digits before the point, and at most two more.
        let least_point = digits_below(value.top() - 2) + 1;
        let places = i64::from(count) - least_point;
        let scaled = scaled(value, places, bits_for(count)?)?;
        let surplus = (Self::new(&(scaled.abs() >> FRACTION_BITS), 0).point - i64::from(count)).max(0);
        Ok(Self::new(&rounded(&scaled, 10_i64.pow(surplus as u32), Rounding::NearestEven), surplus - places))
    }

    pub fn signed(self, negative: bool) -> Self {
        Self { negative, ..self }
    }

    /// With no exponent, and at least `places` digits after the point.
    pub fn write_plain(&self, places: u32, out: &mut Vec<u8>) {
        self.write_with_point(self.point, places, out);
    }

    /// With an exponent, and at least `places` digits after the point.
    pub fn write_scientific(&self, places: u32, out: &mut Vec<u8>) {
        self.write_with_point(1, places, out);
        write!(out, "e{:+03}", self.point - 1).expect("a vector takes any bytes");
    }

    /// With no zeros added after the point, and an exponent only below 1e-4 and from 10^`limit` up.
    pub fn write_compact(&self, limit: i64, out: &mut Vec<u8>) {
        if (-4..limit).contains(&(self.point - 1)) { self.write_plain(0, out) } else { self.write_scientific(0, out) }
    }

    fn write_with_point(&self, point: i64, places: u32, out: &mut Vec<u8>) {
        let zeros = |count: i64| repeat_n(b'0', count.max(0) as usize);
        let (whole, fraction) = self.digits.split_at(point.clamp(0, self.digits.len() as i64) as usize);
        out.extend(self.negative.then_some(b'-'));
        out.extend(whole);
        out.extend(zeros(point.max(1) - whole.len() as i64));
        if places > 0 || !fraction.is_empty() {
            out.push(b'.');
            out.extend(zeros(-point));
            out.extend(fraction);
            out.extend(zeros(i64::from(places) + point.min(0) - fraction.len() as i64));
        }
    }
}

/// `value` × 10^`places`, which has about `bits` bits, in units of 2^-[`FRACTION_BITS`] and rounded to odd.
pub fn scaled(value: &Ratio, places: i64, bits: u64) -> Result<BigInt, NumberError> {
    let product =
        |bits| value.numerator.ball(bits).times_power_of_ten_over(places, &value.denominator_ball(bits), bits);
    let grid = Grid::of_integers(bits);
    let stand_in = grid.locate(&product)?;
    grid.check_length(stand_in.top())?;
    stand_in.significand.try_shl((stand_in.exponent + FRACTION_BITS as i64) as u64)
}

/// How many times `unit` goes into a result of [`scaled`].
pub fn rounded(scaled: &BigInt, unit: i64, rounding: Rounding) -> BigInt {
    scaled.div_rem(&(unit << FRACTION_BITS).into(), rounding).expect("the unit is not zero").0
}

/// ⌊log₁₀ 2^`exponent`⌋, or one less where that logarithm is within 2^-20 above a whole number.
pub fn digits_below(exponent: i64) -> i64 {
    /// ⌊2^64 log₁₀ 2⌋
    const LOG10_OF_TWO: i128 = 0x4d10_4d42_7de7_fbcc;
    ((i128::from(exponent) * (LOG10_OF_TWO + i128::from(exponent < 0))) >> 64) as i64
}

/// Enough bits for `count` digits.
fn bits_for(count: u32) -> Result<u64, NumberError> {
    if count > Style::MAX_DIGITS { Err(NumberError::TooLarge) } else { Ok(u64::from(count) * 10 / 3 + 8) }
}
