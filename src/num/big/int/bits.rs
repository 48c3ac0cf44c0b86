//! Shifts, and the bitwise operations, which see a negative number as endless two's complement.

use super::{BigInt, BigIntRef};
use crate::num::{NumberError, kernel};

impl<'a> BigIntRef<'a> {
    /// One bit of the two's complement.
    pub fn bit(self, index: u64) -> bool {
        let limb = usize::try_from(index / 64).map_or(0, |limb| kernel::limb(self.magnitude, limb, 0));
        // Negation keeps the lowest one and flips everything above it.
        (limb >> (index % 64) & 1 == 1) != (self.negative && index > self.trailing_zeros())
    }

    /// The limbs of the two's complement, without end.
    pub(in crate::num) fn twos_complement(self) -> impl Iterator<Item = u64> + 'a {
        let flip = self.fill();
        self.magnitude.iter().copied().chain(std::iter::repeat(0)).scan(self.negative, move |carry, limb| {
            let sum;
            (sum, *carry) = (limb ^ flip).carrying_add(0, *carry);
            Some(sum)
        })
    }

    fn fill(self) -> u64 {
        u64::from(self.negative).wrapping_neg()
    }
}

impl BigInt {
    /// `self = a & b`.
    pub fn set_and(&mut self, a: BigIntRef, b: BigIntRef) {
        // Nothing survives above an operand that is not negative, which makes masking a long number cheap.
        let masks = [a, b].into_iter().filter(|operand| !operand.negative);
        let length = masks.map(|mask| mask.magnitude.len()).min();
        self.set_bitwise(a, b, length, |a, b| a & b);
    }

    /// `self = a | b`.
    pub fn set_or(&mut self, a: BigIntRef, b: BigIntRef) {
        self.set_bitwise(a, b, None, |a, b| a | b);
    }

    /// `self = a ^ b`.
    pub fn set_xor(&mut self, a: BigIntRef, b: BigIntRef) {
        self.set_bitwise(a, b, None, |a, b| a ^ b);
    }

    /// `self = a & !b`.
    pub fn set_and_not(&mut self, a: BigIntRef, b: BigIntRef) {
        self.set_bitwise(a, b, None, |a, b| a & !b);
    }

    /// `self = !a`, which is `-a - 1`.
    pub fn set_not(&mut self, a: BigIntRef) {
        self.set_xor(a, BigIntRef { negative: true, magnitude: &[1] });
    }

    /// `self = a * 2^count`.
    pub fn set_shl(&mut self, a: BigIntRef, count: u64) -> Result<(), NumberError> {
        let bits = if a.is_zero() { 0 } else { a.bit_len().saturating_add(count) };
        self.try_write(a.negative, bits, |out| {
            out.write(bits.div_ceil(64) as usize, |out| kernel::shift_left(out, a.magnitude, count));
        })
    }

    /// `self = ⌊a / 2^count⌋`.
    pub fn set_shr(&mut self, a: BigIntRef, count: u64) {
        self.write(a.negative, |out| {
            let length = a.bit_len().saturating_sub(count).div_ceil(64) as usize;
            out.write(length, |out| kernel::shift_right(out, a.magnitude, 0, count));
            if a.negative && a.trailing_zeros() < count {
                out.increment();
            }
        });
    }

    /// `self << count`, or an error past the size limit.
    pub fn try_shl(&self, count: u64) -> Result<Self, NumberError> {
        Self::try_build(|out| out.set_shl(self.view(), count))
    }

    /// `self & !other`.
    pub fn and_not(&self, other: &Self) -> Self {
        Self::build(|out| out.set_and_not(self.view(), other.view()))
    }

    /// One bit of the two's complement.
    pub fn bit(&self, index: u64) -> bool {
        self.view().bit(index)
    }

    /// `length` is a bound on the result's limbs, if one is known.
    #[inline]
    fn set_bitwise(&mut self, a: BigIntRef, b: BigIntRef, length: Option<usize>, operation: impl Fn(u64, u64) -> u64) {
        let negative = operation(a.fill(), b.fill()) != 0;
        let length = length.unwrap_or(a.magnitude.len().max(b.magnitude.len()) + usize::from(negative));
        self.write(negative, |out| {
            out.write(length, |out| {
                for ((out, a), b) in out.iter_mut().zip(a.twos_complement()).zip(b.twos_complement()) {
                    *out = operation(a, b);
                }
                if negative {
                    kernel::negate(out);
                }
            });
        });
    }
}
