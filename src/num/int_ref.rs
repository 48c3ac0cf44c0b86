//! A borrowed integer of any length. Everything here depends on its value alone, never on how many limbs hold it.

use std::cmp::Ordering;

use super::{InvalidRadix, Scratch, kernel};

/// A borrowed integer value.
#[derive(Clone, Copy, Debug)]
pub struct IntRef<'a> {
    /// At least one limb, the least significant first.
    pub limbs: &'a [u64],
    /// Whether the limbs, all of them, are read as two's complement.
    pub signed: bool,
}

impl<'a> IntRef<'a> {
    /// Whether the value is below zero.
    #[inline]
    pub fn is_negative(self) -> bool {
        self.signed && self.limbs.last().is_some_and(|&top| top.cast_signed() < 0)
    }

    /// Whether the value is zero.
    #[inline]
    pub fn is_zero(self) -> bool {
        kernel::is_zero(self.limbs)
    }

    /// Compares by value, whatever the lengths and signs.
    #[inline]
    pub fn compare(self, other: IntRef) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| kernel::compare(self.limbs, other.limbs, self.fill()))
    }

    /// The value, if a `u64` can hold it.
    #[inline]
    pub fn to_u64(self) -> Option<u64> {
        (!self.is_negative() && kernel::is_zero(&self.limbs[1..])).then_some(self.limbs[0])
    }

    /// The value, if an `i64` can hold it.
    #[inline]
    pub fn to_i64(self) -> Option<i64> {
        let low = self.limbs[0].cast_signed();
        ((low < 0) == self.is_negative() && !self.exceeds(1)).then_some(low)
    }

    /// The nearest `f32`, with ties to even; an infinity on overflow.
    pub fn to_f32(self) -> f32 {
        // Scaling by a power of two is exact, so the first cast is the only rounding.
        let (leading, scale) = self.leading_and_scale();
        (f64::from(leading as f32) * scale) as f32
    }

    /// The nearest `f64`, with ties to even; an infinity on overflow.
    pub fn to_f64(self) -> f64 {
        let (leading, scale) = self.leading_and_scale();
        leading as f64 * scale
    }

    /// The number of bits in the magnitude; 0 for zero.
    pub fn bit_len(self) -> u32 {
        let bits = self.bits_below_sign();
        // A negative value's magnitude is its complement plus one, which is longer only for a power of two.
        bits + u32::from(self.is_negative() && kernel::trailing_zeros(self.limbs) == Some(bits))
    }

    /// Appends the value in lower case, with `-` if it is negative and no prefix.
    ///
    /// # Panics
    /// If `radix` is outside 2 to 36.
    pub fn write_text(self, radix: u32, out: &mut Vec<u8>, scratch: &mut Scratch) {
        InvalidRadix::check(radix).unwrap_or_else(|error| panic!("{error}"));
        let [magnitude, work] = scratch.buffers([self.limbs.len(), kernel::emit_digits_scratch(self.limbs.len())]);
        magnitude.copy_from_slice(self.limbs);
        if self.is_negative() {
            kernel::negate(magnitude);
            out.push(b'-');
        }
        let start = out.len();
        kernel::emit_digits(magnitude, radix, work, |digit| out.push(digit));
        out[start..].reverse();
    }

    /// What every limb beyond the last would be.
    #[inline]
    pub(super) fn fill(self) -> u64 {
        u64::from(self.is_negative()).wrapping_neg()
    }

    #[inline]
    pub(super) fn limb(self, index: usize) -> u64 {
        kernel::limb(self.limbs, index, self.fill())
    }

    /// Whether anything but sign fill lies above the lowest `count` limbs.
    #[inline]
    pub(super) fn exceeds(self, count: usize) -> bool {
        self.limbs.iter().skip(count).any(|&limb| limb != self.fill())
    }

    /// The number of bits under the endless run of sign bits.
    #[inline]
    pub(super) fn bits_below_sign(self) -> u32 {
        kernel::bit_len(self.limbs, self.fill())
    }

    /// The trimmed magnitude. `spare` is as long as the value, and is written only if that is negative.
    #[inline(always)]
    pub(super) fn magnitude(self, spare: &'a mut [u64]) -> &'a [u64] {
        if !self.is_negative() {
            return kernel::trim(self.limbs);
        }
        // The sign fill may take the carry of the negation, but only in its first limb.
        let length = self.limbs.len().min(kernel::significant_len(self.limbs, u64::MAX) + 1);
        kernel::negate_into(&mut spare[..length], &self.limbs[..length]);
        kernel::trim(&spare[..length])
    }

    /// The leading bits of the magnitude, rounded to odd, and the signed power of two that they stand under.
    fn leading_and_scale(self) -> (u128, f64) {
        let dropped = (self.bit_len() as usize).div_ceil(64).saturating_sub(2);
        let sticky = !kernel::is_zero(&self.limbs[..dropped]);
        let window = kernel::join(self.limb(dropped + 1), self.limb(dropped));
        let scale = kernel::power_of_two(dropped * 64);
        if self.is_negative() {
            ((!window + u128::from(!sticky)) | u128::from(sticky), -scale)
        } else {
            (window | u128::from(sticky), scale)
        }
    }
}
