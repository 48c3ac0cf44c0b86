//! Shifts, bit fields and bit counts. A shift count may be as large as it likes.

use super::{clear, limb, significant_len};

/// The high limb of `high:low << shift`, for `shift < 64`.
#[inline]
pub fn funnel_left(high: u64, low: u64, shift: u32) -> u64 {
    (high << shift) | (low >> 1 >> (63 - shift))
}

/// The low limb of `high:low >> shift`, for `shift < 64`.
#[inline]
pub fn funnel_right(high: u64, low: u64, shift: u32) -> u64 {
    (low >> shift) | (high << 1 << (63 - shift))
}

/// `out = source << count`, modulo B^`out.len()`.
#[inline]
pub fn shift_left(out: &mut [u64], source: &[u64], count: u64) {
    let (skipped, shift) = limbs_and_bits(count, out.len());
    let (low, high) = out.split_at_mut(skipped);
    clear(low);
    let mut below = 0;
    for (index, out) in high.iter_mut().enumerate() {
        let current = limb(source, index, 0);
        *out = funnel_left(current, below, shift);
        below = current;
    }
}

/// `out = source >> count`, modulo B^`out.len()`.
#[inline]
pub fn shift_right(out: &mut [u64], source: &[u64], fill: u64, count: u64) {
    let (skipped, shift) = limbs_and_bits(count, source.len());
    let source = &source[skipped..];
    let mut current = limb(source, 0, fill);
    for (index, out) in out.iter_mut().enumerate() {
        let above = limb(source, index + 1, fill);
        *out = funnel_right(above, current, shift);
        current = above;
    }
}

/// `out = source << shift`, for equal lengths and `shift < 64`. Returns the bits shifted out.
#[inline]
pub fn shift_left_bits(out: &mut [u64], source: &[u64], shift: u32) -> u64 {
    // One multiplication yields both halves, and costs x86 less than two shifts by a variable.
    let mut carried = 0;
    for (out, &limb) in out.iter_mut().zip(source) {
        let (low, high) = limb.carrying_mul(1 << shift, 0);
        (*out, carried) = (low | carried, high);
    }
    carried
}

/// `limbs >>= shift`, for `shift < 64`.
#[inline]
pub fn shift_right_in_place(limbs: &mut [u64], shift: u32) {
    let mut above = 0;
    for limb in limbs.iter_mut().rev() {
        (*limb, above) = (funnel_right(above, *limb, shift), *limb);
    }
}

/// The 64 bits from `low_bit` up.
#[inline]
pub fn window(source: &[u64], fill: u64, low_bit: u32) -> u64 {
    let index = (low_bit / 64) as usize;
    funnel_right(limb(source, index + 1, fill), limb(source, index, fill), low_bit % 64)
}

/// Overwrites `count` bits of `target`, from `target_bit` up, with those of `source` from `source_bit` up.
pub fn copy_bits(target: &mut [u64], target_bit: u32, source: &[u64], fill: u64, source_bit: u32, count: u32) {
    let mut done = 0;
    while done < count {
        let (index, offset) = ((target_bit + done) as usize / 64, (target_bit + done) % 64);
        let step = (64 - offset).min(count - done);
        let mask = u64::MAX >> (64 - step) << offset;
        target[index] = (target[index] & !mask) | ((window(source, fill, source_bit + done) << offset) & mask);
        done += step;
    }
}

/// The number of bits up to and including the highest that differs from `fill`.
#[inline]
pub fn bit_len(limbs: &[u64], fill: u64) -> u32 {
    match significant_len(limbs, fill) {
        0 => 0,
        length => length as u32 * 64 - (limbs[length - 1] ^ fill).leading_zeros(),
    }
}

/// `None` for zero.
#[inline]
pub fn trailing_zeros(limbs: &[u64]) -> Option<u32> {
    limbs.iter().position(|&limb| limb != 0).map(|index| index as u32 * 64 + limbs[index].trailing_zeros())
}

/// Splits a shift count into whole limbs, at most `limit` of them, and the bits left over.
#[inline]
fn limbs_and_bits(count: u64, limit: usize) -> (usize, u32) {
    ((count / 64).min(limit as u64) as usize, (count % 64) as u32)
}
