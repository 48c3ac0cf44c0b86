//! The fields of an `f64`, for conversion to and from limbs.

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const BIAS: i32 = f64::MAX_EXP - 1;

/// The integer and the power of two whose product is `|finite|`.
#[inline]
pub fn significand_and_exponent(finite: f64) -> (u64, i32) {
    let bits = finite.abs().to_bits();
    let biased = (bits >> FRACTION_BITS) as i32;
    let hidden_bit = u64::from(biased != 0) << FRACTION_BITS;
    (hidden_bit | (bits & ((1 << FRACTION_BITS) - 1)), biased.max(1) - BIAS - FRACTION_BITS as i32)
}

/// 2^`exponent`, or infinity.
#[inline]
pub fn power_of_two(exponent: usize) -> f64 {
    f64::from_bits((exponent.min(f64::MAX_EXP as usize) as u64 + BIAS as u64) << FRACTION_BITS)
}
