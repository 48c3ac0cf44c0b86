//! The fewest decimal digits that identify a number, and of those the nearest to it.
//!
//! A float is identified by any decimal that rounds to it: one between the midpoints to its two neighbours, or on them
//! if its significand is even (Steele and White, "How to print floating-point numbers accurately", 1990).

use std::fmt::LowerExp;

use super::decimal::{Decimal, FRACTION_BITS, digits_below, rounded, scaled};
use crate::num::enclosure::{Dyadic, Ratio};
use crate::num::{BigFloat, BigInt, Context, FloatFormat, NumberError, NumberRef, Rounding, kernel};

/// The digits of a finite number.
pub fn digits(number: NumberRef, cx: &mut Context) -> Result<Decimal, NumberError> {
    let from_host = match number {
        NumberRef::Float(&[bits], FloatFormat::F64) => by_host(f64::from_bits(bits).abs()),
        NumberRef::Float(&[bits], FloatFormat::F32) => by_host(f32::from_bits(bits as u32).abs()),
        _ => None,
    };
    Ok(from_host.map_or_else(|| by_search(number, cx), Ok)?.signed(number.is_sign_negative()))
}

/// The standard library's digits, unless two candidates may be equally near: it does not give such a tie to the even one.
fn by_host(magnitude: impl LowerExp + Into<f64>) -> Option<Decimal> {
    let text = format!("{magnitude:e}");
    let (digits, exponent) = text.split_once('e')?;
    let digits = digits.bytes().filter(u8::is_ascii_digit);
    let last_place = exponent.parse::<i64>().ok()? + 1 - digits.clone().count() as i64;
    let integer = digits.fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0'));

    // In a tie the number is an odd multiple of 5 × 10^(last_place - 1), and so has exactly that many factors of two.
    let (significand, exponent) = kernel::significand_and_exponent(magnitude.into());
    let twos = i64::from(exponent) + i64::from(significand.trailing_zeros());
    (twos != last_place - 1).then(|| Decimal::new(&integer.into(), last_place))
}

pub(super) fn by_search(number: NumberRef, cx: &mut Context) -> Result<Decimal, NumberError> {
    let (precision, min_exponent) = match number {
        NumberRef::Float(_, format) => (format.precision(), Some(format.min_exponent())),
        NumberRef::BigFloat(float) => (float.precision, None),
        NumberRef::Rat(_) => {
            let rounded = BigFloat::new(f64::MANTISSA_DIGITS, Rounding::NearestEven)?.convert(number)?;
            return by_search(NumberRef::BigFloat(rounded.view()), cx);
        }
        _ => return Decimal::exact(&Ratio::of(number, cx).abs().numerator),
    };
    // A narrow float is shown as if it were a double, so that its quantisation is seen.
    let (precision, min_exponent) =
        if precision < f32::MANTISSA_DIGITS { (f64::MANTISSA_DIGITS, None) } else { (precision, min_exponent) };

    let value = Ratio::of(number, cx).abs().numerator;
    let last_place = |top: i64| {
        let leading = min_exponent.map_or(top - 1, |least| (top - 1).max(least.into()));
        // A pair of doubles can hold bits further apart than its precision.
        (leading + 1 - i64::from(precision)).min(value.exponent)
    };
    // Just below a power of two the floats are twice as close.
    let is_power_of_two = value.significand == BigInt::ONE;
    between_neighbours(&value, last_place(value.top() - i64::from(is_power_of_two)), last_place(value.top()))
}

/// The neighbours of `value` are 2^`below` less and 2^`above` more.
fn between_neighbours(value: &Dyadic, below: i64, above: i64) -> Result<Decimal, NumberError> {
    // If the exact digits end well above the last place, no others are as few and near enough.
    let last_digit_bits = 4 * value.exponent.min(0);
    if value.significand.is_zero() || last_digit_bits > above {
        return Decimal::exact(value);
    }

    // Scale until the gap above is from 10 to a little over 100, so that the range holds at most one multiple of 1000.
    let places = 1 - digits_below(above);
    let bits = (value.top() - above) as u64 + 8;
    let in_half_gaps = &value.significand << (value.exponent - below + 1) as u64;
    let [low, middle, high] = [-1, 0, 1 << (above - below)]
        .map(|offset: i64| scaled(&Ratio::from(Dyadic::new(&in_half_gaps + offset, below - 1)), places, bits));
    let is_odd = i64::from(value.exponent == above);
    let (low, middle, high) = (low? + is_odd, middle?, high? - is_odd);
    debug_assert!((&high - &low) >> FRACTION_BITS < 1000.into());

    let nearest_multiple = |unit| {
        let (first, last) = (rounded(&low, unit, Rounding::Up), rounded(&high, unit, Rounding::Down));
        (first <= last).then(|| rounded(&middle, unit, Rounding::NearestEven).clamp(first, last) * unit)
    };
    let digits = [1000, 100, 10, 1].into_iter().find_map(nearest_multiple).expect("the range is wider than one");
    Ok(Decimal::new(&digits, -places))
}
