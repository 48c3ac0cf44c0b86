//! Quotients and roots of significands, rounded to nearest.
//!
//! Neither can be a tie: a midpoint is an odd number of 114 bits, and its square or its product with a significand
//! cannot be written in 113. So an estimate with a few more bits nearly always settles the rounding, even of an exact
//! result, and a remainder is needed only just below a midpoint. Every estimate here errs downward.

use std::hint::cold_path;

use super::words::{apart, left, reciprocal, right};
use super::{FRACTION_BITS, SPARE_BITS, join, split};

/// The bits that an estimate has below the last place.
const GUARD_BITS: u32 = 13;
/// An estimate falls short by less than this many of its own units.
const MAX_SHORTFALL: u64 = 12;
/// The bits of a word below those that an `f64` can hold.
const BITS_PAST_F64: u32 = 64 - f64::MANTISSA_DIGITS;

/// The significand of `dividend / divisor`, which lies in [1, 2).
#[inline(always)]
pub fn nearest_quotient(dividend: u128, divisor: u128) -> u128 {
    // With the reciprocal too low by a part ε < 2^-62, the quotient Q < 2^126 is rough · (1 + ε + ε² + ...). Stopping
    // at ε loses Qε² < 4. Flooring `rough`, `epsilon` and the correction loses under 1 each, and `leading` lacks under
    // 4 for the low word of the dividend and 1 for its own floor.
    let inverse = reciprocal(split(left(divisor, SPARE_BITS)).0);
    let (high, low) = split(left(dividend, GUARD_BITS));
    let rough = product(high, inverse) + u128::from(high_product(low, inverse));
    let leading = right(product(high, inverse), 62) as u64;
    // This product is 2^190 · (1 - ε), so the complement of its middle word is 2^126 · ε.
    let epsilon = !split(left(divisor, SPARE_BITS - 1).wrapping_mul(inverse.into())).0;
    nearest(rough, high_product(leading, epsilon), |midpoint| {
        (dividend << (FRACTION_BITS + 1)).wrapping_sub(midpoint.wrapping_mul(divisor))
    })
}

/// The significand of the root of `significand`, or of twice it.
#[inline(always)]
pub fn nearest_root(significand: u128, doubled: bool) -> u128 {
    let radicand = left(significand, SPARE_BITS - u32::from(!doubled));
    let x = to_float(split(left(significand, SPARE_BITS)).0, doubled);

    // The root R lies in [2^63, 2^64). Cutting the radicand and rounding its root each cost half a unit of 2^11, so
    // `seed` is short by under 2^13.
    let seed = from_float_less(x.sqrt(), 1);
    let seed_inverse = seed_of_reciprocal(x.sqrt() * (2.0 / x));

    // R - s is (R² - s²) / (R + s). Taking the seed of 1 / 2R for that reciprocal loses a part in 2^46, so with the
    // floor `root` is short by under 1.01.
    let remainder = radicand - product(seed, seed);
    let root = seed + (high_product(right(remainder, 14) as u64, seed_inverse) >> 50);

    // The same again, in units of 2^-62. A reciprocal within a part in 2^62 loses under 1.01, and two floors 1 each.
    let remainder = radicand - product(root, root);
    let correction = high_product(right(remainder, 2) as u64, refine_reciprocal(seed_inverse, root));
    nearest(u128::from(root) << 62, correction, |midpoint| {
        (radicand << (FRACTION_BITS + 3 - SPARE_BITS)).wrapping_sub(midpoint.wrapping_mul(midpoint))
    })
}

/// Rounds the value that `rough + correction` estimates. Given a midpoint in halves of the last place, `remainder` says
/// what that leaves of the operand. This is small, so its low 128 bits show its sign.
#[inline]
fn nearest(rough: u128, correction: u64, remainder: impl FnOnce(u128) -> u128) -> u128 {
    let unit = 1 << GUARD_BITS;
    // The correction comes last, so it is added last.
    let (high, low) = split(rough + u128::from(unit / 2));
    let raised = join(high, apart(low)) + u128::from(correction);
    let rounded = right(raised, GUARD_BITS);
    if raised as u64 % unit > unit - MAX_SHORTFALL {
        cold_path();
        return rounded + u128::from(remainder(2 * rounded + 1) as i128 > 0);
    }
    rounded
}

/// As `reciprocal`, for machines that cannot divide two words by one.
#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline]
pub fn portable_reciprocal(word: u64) -> u64 {
    refine_reciprocal(seed_of_reciprocal(2.0 / to_float(word, false)), word)
}

/// From 2^64 / x as a float that is within 8 units, a word below 2^127 / x by 8 to 24 of them: a part in 2^47 at most.
#[inline]
fn seed_of_reciprocal(approximation: f64) -> u64 {
    from_float_less(approximation, 16)
}

/// One step of Newton's method toward 2^127 / (`word` + 1), which stays below it. The seed's error is squared away, and
/// the floors leave the result short by under 1.01. With the 1 added to `word`, that makes under 3.1 parts in 2^64.
#[inline]
fn refine_reciprocal(seed: u64, word: u64) -> u64 {
    let shortfall = join(1 << 63, 0) - u128::from(seed) - product(seed, word);
    seed + (high_product(right(shortfall, 20) as u64, seed) >> 43)
}

/// The leading bits of a word whose top bit is set, as a float in [1, 2), or twice that.
#[inline]
fn to_float(word: u64, doubled: bool) -> f64 {
    let base = if doubled { 1.0f64 } else { 0.5 };
    f64::from_bits(base.to_bits() + (word >> BITS_PAST_F64))
}

/// 2^63 times a float in [1, 2], less some `units` of its last place. A float that strays outside by a few units comes
/// out as if it had strayed twice as far at most.
#[inline]
fn from_float_less(x: f64, units: u64) -> u64 {
    (x.to_bits() - 0.5f64.to_bits() - units) << BITS_PAST_F64
}

#[inline]
fn product(a: u64, b: u64) -> u128 {
    u128::from(a) * u128::from(b)
}

#[inline]
fn high_product(a: u64, b: u64) -> u64 {
    split(product(a, b)).0
}
