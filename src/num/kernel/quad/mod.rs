//! IEEE binary128 arithmetic on encodings, for the common case only: to nearest even, and without flags.
//!
//! Operands must be zero or *moderate*, from 2^-4095 to below 2^4097, so that no result can leave the normal range.
//! For any others, and for an invalid operation or a division by zero, a function may return [`DECLINED`].
//!
//! The code is shaped for the latency of dependent chains. What is as good as random, such as a sign, the order of two
//! operands or the direction of a rounding, is selected. Only what is rare is branched on.

mod estimate;
mod sum;
#[cfg(test)]
mod tests;
mod words;

use std::hint::{cold_path, select_unpredictable};

use super::{join, split};
use words::{apart, high_word, left, right};

pub use sum::{add, fma, sub};

/// A NaN, and the only result with its high word.
pub const DECLINED: u128 = u128::MAX << 64;

const SIGN: u128 = 1 << 127;
const FRACTION_BITS: u32 = 112;
const LEADING_BIT: u128 = 1 << FRACTION_BITS;
/// The bits of a `u128` that a significand leaves unused.
const SPARE_BITS: u32 = 127 - FRACTION_BITS;
const BIAS: u64 = 16383;
/// One step of the exponent, in a high word.
const BINADE: u64 = 1 << (FRACTION_BITS - 64);

#[inline(always)]
pub fn mul(a: u128, b: u128) -> u128 {
    if !are_moderate([a, b]) {
        cold_path();
        return if is_accepted(a) && is_accepted(b) { (a ^ b) & SIGN } else { DECLINED };
    }
    let (low, high) = raised_significand(b).carrying_mul(significand(a), 0);
    let (next, last) = split(low);
    let is_short = high & LEADING_BIT == 0;
    let kept = select_unpredictable(is_short, left(high, 1) | u128::from(apart(next >> 63)), high);
    let dropped = select_unpredictable(is_short, next << 1, next);
    let head = product_head(a, b);
    let head = select_unpredictable(is_short, head, head.wrapping_add(BINADE));
    round(head, kept, dropped, kept as u64 | u64::from(last != 0))
}

#[inline(always)]
pub fn div(a: u128, b: u128) -> u128 {
    if !are_moderate([a, b]) {
        cold_path();
        return if is_zero(a) && are_moderate([b]) { (a ^ b) & SIGN } else { DECLINED };
    }
    let (dividend, divisor) = (significand(a), significand(b));
    let is_short = dividend < divisor;
    let dividend = select_unpredictable(is_short, left(dividend, 1), dividend);
    let head = head(a).wrapping_sub(head(b)).wrapping_add((BIAS - u64::from(is_short)) * BINADE);
    pack(head, estimate::nearest_quotient(dividend, divisor))
}

#[inline(always)]
pub fn sqrt(a: u128) -> u128 {
    if !are_moderate([a]) || a & SIGN != 0 {
        cold_path();
        return if is_zero(a) { a } else { DECLINED };
    }
    let twice_exponent = exponent(a) + BIAS;
    pack(twice_exponent / 2 * BINADE, estimate::nearest_root(significand(a), twice_exponent & 1 != 0))
}

/// `dropped` is a fraction of the last place. In a tie, the low bit of `tiebreak` decides.
#[inline]
fn rounds_up(dropped: u64, tiebreak: u64) -> bool {
    dropped | (tiebreak & 1) > 1 << 63
}

#[inline(always)]
fn round(head: u64, significand: u128, dropped: u64, tiebreak: u64) -> u128 {
    #[cold]
    #[inline(never)]
    fn carried(high: u64) -> u128 {
        join(high + 1, 0)
    }
    // With a branch for the carry, the next operation can start on the high word before the rounding is known.
    let (high, low) = split(pack(head, significand));
    match low.overflowing_add(rounds_up(dropped, tiebreak).into()) {
        (_, true) => carried(high),
        (low, false) => join(high, low),
    }
}

/// The leading bit is added to the exponent's field, so a significand that was rounded up to 2 needs no more care.
#[inline]
fn pack(head: u64, significand: u128) -> u128 {
    join(head.wrapping_sub(BINADE), 0).wrapping_add(significand)
}

/// The sign and the exponent, where the high word has them.
#[inline]
fn head(a: u128) -> u64 {
    high_word(a) & BINADE.wrapping_neg()
}

/// The head of a product whose significand is below 2. Adding the signs multiplies them.
#[inline]
fn product_head(a: u128, b: u128) -> u64 {
    head(a).wrapping_add(head(b)).wrapping_sub(BIAS * BINADE)
}

/// With its bias.
#[inline]
fn exponent(a: u128) -> u64 {
    (high_word(a) << 1) / (2 * BINADE)
}

#[inline]
fn significand(normal: u128) -> u128 {
    (normal % LEADING_BIT) | LEADING_BIT
}

/// The significand, with its leading bit at the top.
#[inline]
fn raised_significand(normal: u128) -> u128 {
    left(normal, SPARE_BITS) | SIGN
}

#[inline]
fn are_moderate<const N: usize>(operands: [u128; N]) -> bool {
    let offsets = operands.into_iter().fold(0, |any, a| any | high_word(a).wrapping_sub(0x3000 * BINADE));
    offsets & (0x6000 * BINADE) == 0
}

#[inline]
fn is_zero(a: u128) -> bool {
    a & !SIGN == 0
}

#[inline]
fn is_accepted(a: u128) -> bool {
    are_moderate([a]) || is_zero(a)
}
