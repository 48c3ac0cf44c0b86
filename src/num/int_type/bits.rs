//! Shifts, permutations, counts and fields. Only a left shift can overflow; the modes play no other part.

use super::{Beyond, IntType};
use crate::num::{IntRef, kernel};

impl IntType {
    /// `a * 2^count`, under the overflow mode. Zero never overflows.
    #[inline]
    pub fn shl(self, out: &mut [u64], a: &[u64], count: u64) -> bool {
        kernel::shift_left(out, a, count);
        self.fit(out, || {
            let value = self.value(a);
            let room = a.len() as u64 * 64 - u64::from(value.bits_below_sign());
            Beyond { negative: value.is_negative(), significant: count > room && !value.is_zero() }
        })
    }

    /// `a / 2^count`, rounded down.
    #[inline]
    pub fn shr(self, out: &mut [u64], a: &[u64], count: u64) {
        kernel::shift_right(out, a, self.value(a).fill(), count);
    }

    /// Rotates toward the top by a `count` less than the width.
    pub fn rotate_left(self, out: &mut [u64], a: &[u64], count: u32) {
        kernel::shift_left(out, a, count.into());
        kernel::copy_bits(out, 0, a, 0, self.width - count, count);
        self.wrap(out);
    }

    /// `count` modulo the width, never negative: the count that [`rotate_left`](Self::rotate_left) wants.
    pub fn rem_euclid_width(self, count: IntRef) -> u32 {
        // A negative count is -1 - !count.
        let (width, fill) = (u128::from(self.width), count.fill());
        let rest = count.limbs.iter().rfold(0, |rest, limb| (kernel::join(rest, limb ^ fill) % width) as u64) as u32;
        if count.is_negative() { self.width - 1 - rest } else { rest }
    }

    /// Flips every bit.
    #[inline]
    pub fn not(self, out: &mut [u64], a: &[u64]) {
        out.iter_mut().zip(a).for_each(|(out, limb)| *out = !limb);
        self.wrap(out);
    }

    /// Reverses the order of the bits.
    pub fn reverse_bits(self, out: &mut [u64], a: &[u64]) {
        self.reverse(out, a, u64::reverse_bits);
    }

    /// Reverses the order of the bytes. The width is a multiple of 8.
    pub fn swap_bytes(self, out: &mut [u64], a: &[u64]) {
        self.reverse(out, a, u64::swap_bytes);
    }

    /// The number of zeros above the highest one; the width for zero.
    #[inline]
    pub fn leading_zeros(self, a: &[u64]) -> u32 {
        self.width.saturating_sub(kernel::bit_len(a, 0))
    }

    /// The number of zeros below the lowest one; the width for zero.
    #[inline]
    pub fn trailing_zeros(self, a: &[u64]) -> u32 {
        kernel::trailing_zeros(a).unwrap_or(self.width)
    }

    /// The number of ones within the width.
    #[inline]
    pub fn count_ones(self, a: &[u64]) -> u32 {
        let sign_copies = if self.value(a).is_negative() { self.padding() } else { 0 };
        a.iter().map(|limb| limb.count_ones()).sum::<u32>() - sign_copies
    }

    /// As many bits of `source` as this type has, from `low_bit` up.
    #[inline]
    pub fn extract(self, out: &mut [u64], source: IntRef, low_bit: u32) {
        kernel::shift_right(out, source.limbs, source.fill(), low_bit.into());
        self.wrap(out);
    }

    /// Overwrites `field_width` bits of `target`, from `low_bit` up, with the lowest of `field`. They lie within the
    /// width.
    pub fn insert(self, target: &mut [u64], field: IntRef, field_width: u32, low_bit: u32) {
        kernel::copy_bits(target, low_bit, field.limbs, field.fill(), 0, field_width);
        self.wrap(target);
    }

    fn reverse(self, out: &mut [u64], a: &[u64], reverse_limb: impl Fn(u64) -> u64) {
        out.iter_mut().zip(a.iter().rev()).for_each(|(out, &limb)| *out = reverse_limb(limb));
        kernel::shift_right_in_place(out, self.padding());
        self.wrap(out);
    }
}
