//! Sums, of two numbers or of a product and a number.

use std::hint::{cold_path, select_unpredictable};

use super::*;

#[inline(always)]
pub fn add(a: u128, b: u128) -> u128 {
    if !are_moderate([a, b]) {
        cold_path();
        return sum_with_zero(a, b);
    }
    // The high words order the operands, unless these are so close that a difference cancels heavily.
    let in_order = high_word(a) << 1 >= high_word(b) << 1;
    let (large, small) = (select_unpredictable(in_order, a, b), select_unpredictable(in_order, b, a));
    let (gap, addend) = (exponent(a).abs_diff(exponent(b)) as u32, significand(small));
    // The addend in last places of the greater operand: the whole ones, and a fraction whose lowest bit may be sticky.
    let (whole, fraction) = match gap {
        1..64 => (right(addend, gap), (addend as u64).wrapping_shl(gap.wrapping_neg())),
        0 => (addend, 0),
        64 => (addend >> 64, addend as u64),
        65..128 => {
            let (whole, fraction) = split(right(addend, gap - 64));
            (whole.into(), fraction | u64::from((addend as u64) << (128 - gap) != 0))
        }
        _ => return large,
    };
    // Within one binade, the encodings count last places. x - y is !(!x + y).
    let opposed = high_word(a ^ b) >> 63 != 0;
    let partial = (large ^ mask(opposed)).wrapping_add(whole);
    let rounded = partial.wrapping_add(rounds_up(fraction, (large ^ whole) as u64).into()) ^ mask(opposed);
    // A difference that is rounded to the foot of the binade may belong below it.
    if high_word(rounded).wrapping_sub(opposed.into()) ^ high_word(large) < BINADE {
        return rounded;
    }
    let total = (partial ^ mask(opposed)).wrapping_sub(pack(head(large), 0));
    round_in_other_binade(head(large), total, fraction, opposed)
}

/// Rounds a signed `total` of last places, plus or minus a `fraction` of one.
#[inline(always)]
fn round_in_other_binade(head: u64, total: u128, fraction: u64, subtracts: bool) -> u128 {
    // These leave room for a carry and a sign.
    const GUARD_BITS: u32 = SPARE_BITS - 2;
    let (guard, is_cut) = (fraction >> (64 - GUARD_BITS), fraction << GUARD_BITS != 0);
    let total = (left(total, GUARD_BITS) ^ mask(subtracts)).wrapping_add(guard.into()) ^ mask(subtracts);
    let head = head - u64::from(GUARD_BITS) * BINADE;
    if (total as i128) < MIN_GUARDED as i128 {
        return round_cancelled(head ^ high_word(total & SIGN), (total as i128).unsigned_abs(), 0);
    }
    // What was cut from the fraction matters only in a tie, which it tips its own way.
    round_long(head, total, |kept| select_unpredictable(is_cut, u64::from(!subtracts), kept))
}

#[inline(always)]
pub fn sub(a: u128, b: u128) -> u128 {
    add(a, b ^ SIGN)
}

/// `a * b + c`, rounded once.
#[inline(always)]
pub fn fma(a: u128, b: u128, c: u128) -> u128 {
    if !are_moderate([a, b, c]) {
        cold_path();
        return match mul(a, b) {
            product if is_zero(c) && !is_zero(product) => product,
            product => sum_with_zero(product, c),
        };
    }
    // The addend leads at bit 126 and the product two or three bits lower. So if it is the product that must move right,
    // little can cancel, and a sticky bit will do for its low half.
    let (addend, addend_head) = (left(significand(c), SPARE_BITS - 1), head(c) - u64::from(SPARE_BITS - 1) * BINADE);
    let (low, high) = raised_significand(b).carrying_mul(left(significand(a), SPARE_BITS - 3), 0);
    let product_head = product_head(a, b) - u64::from(SPARE_BITS - 4) * BINADE;
    let [product_scale, addend_scale] = [product_head, addend_head].map(|head| exponent(join(head, 0)));

    let product_stays = product_scale >= addend_scale;
    let anchor = (select_unpredictable(product_stays, high, addend), select_unpredictable(product_stays, low, 0));
    let moved = select_unpredictable(product_stays, addend, high | u128::from(low != 0));
    let aligned = spread_right(moved, product_scale.abs_diff(addend_scale) as u32);

    // x - y is !(!x + y). That carries if y is the greater, and then y - x is the plain sum and one more.
    let opposed = (a ^ b ^ c) & SIGN != 0;
    let (low, carry) = (anchor.1 ^ mask(opposed)).overflowing_add(aligned.1);
    let (high, reversed) = (anchor.0 ^ mask(opposed)).carrying_add(aligned.0, carry);
    let (low, carry) = (low ^ mask(opposed != reversed)).overflowing_add(reversed.into());
    let high = (high ^ mask(opposed != reversed)) + u128::from(carry);

    let head = select_unpredictable(product_stays, product_head, addend_head) ^ (u64::from(reversed) << 63);
    if high < MIN_GUARDED {
        return round_cancelled(head, high, low);
    }
    round_long(head, high, |kept| kept | u64::from(low != 0))
}

/// Declines unless an operand is zero.
#[inline]
fn sum_with_zero(a: u128, b: u128) -> u128 {
    match (is_zero(a), is_zero(b)) {
        (true, true) => a & b,
        (true, false) if are_moderate([b]) => b,
        (false, true) if are_moderate([a]) => a,
        _ => DECLINED,
    }
}

/// From here up, rounding drops a half and a bit below that.
const MIN_GUARDED: u128 = LEADING_BIT << 2;

/// Rounds a `magnitude` of at least [`MIN_GUARDED`]. The `head` is what it would have if it were no longer than a
/// significand. Given the low word that is kept, `tiebreak` is for [`rounds_up`].
#[inline(always)]
fn round_long(head: u64, magnitude: u128, tiebreak: impl FnOnce(u64) -> u64) -> u128 {
    let (high, low) = split(magnitude);
    let excess = high.ilog2() - BINADE.ilog2();
    let (kept, dropped) = (right(magnitude, excess), low.wrapping_shl(excess.wrapping_neg()));
    round(head + u64::from(excess) * BINADE, kept, dropped, tiebreak(kept as u64))
}

/// As [`round_long`], for a difference whose leading bits have cancelled, and which goes on exactly in `low`.
#[cold]
#[inline(never)]
fn round_cancelled(head: u64, high: u128, low: u128) -> u128 {
    let (head, high, low) = if high == 0 { (head - 128 * BINADE, low, 0) } else { (head, high, low) };
    if high == 0 {
        return 0;
    }
    let shift = high.leading_zeros();
    let magnitude = (high << shift) | (low >> 1 >> (127 - shift));
    round_long(head - u64::from(shift) * BINADE, magnitude, |kept| kept | u64::from(low << shift != 0))
}

#[inline]
fn mask(set: bool) -> u128 {
    let word = u64::from(set).wrapping_neg();
    join(word, word)
}

/// The halves of `nonzero:0 >> count`, with a sticky lowest bit.
#[inline]
fn spread_right(nonzero: u128, count: u32) -> (u128, u128) {
    if count < 128 {
        return (nonzero >> count, nonzero << 1 << (127 - count));
    }
    let count = count - 128;
    (0, nonzero.unbounded_shr(count) | u128::from(nonzero.trailing_zeros() < count))
}
