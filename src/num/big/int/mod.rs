//! Integers of any size, as a sign and a trimmed magnitude. Zero has no limbs and is not negative.

mod arithmetic;
mod bits;
mod convert;
mod modular;

use std::cmp::Ordering;

use super::MAX_BIG_BITS;
use super::buffer::Buffer;
use crate::num::{NumberError, kernel};

/// An integer of up to [`MAX_BIG_BITS`]. A small one allocates nothing.
///
/// `/` and `%` truncate, `>>` rounds down, and the bitwise operators see endless two's complement.
///
/// ```
/// use apvm::num::BigInt;
///
/// let mersenne = (BigInt::ONE << 127) - 1;
/// assert_eq!(mersenne.to_string(), "170141183460469231731687303715884105727");
/// assert_eq!(BigInt::from(3).pow_mod(&(&mersenne - 1), &mersenne)?, BigInt::ONE);
/// # Ok::<(), apvm::num::NumberError>(())
/// ```
///
/// # Panics
/// `/` and `%` panic on a zero divisor, and `+`, `-`, `*` and `<<` on a result past the limit. Each has a `try_` twin
/// that returns an error. The `set_` methods compute into a value's own memory; after an error it is zero.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct BigInt {
    negative: bool,
    magnitude: Buffer,
}

/// A borrowed [`BigInt`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BigIntRef<'a> {
    /// Whether the value is below zero.
    pub negative: bool,
    /// The least significant limb first, with no zero limb on top.
    pub magnitude: &'a [u64],
}

impl<'a> BigIntRef<'a> {
    /// From a sign, which zero ignores, and limbs that need not be trimmed.
    #[inline]
    pub fn new(negative: bool, limbs: &'a [u64]) -> Self {
        let magnitude = kernel::trim(limbs);
        Self { negative: negative && !magnitude.is_empty(), magnitude }
    }

    /// Whether the value is zero.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.magnitude.is_empty()
    }

    /// Whether the value is odd.
    #[inline]
    pub fn is_odd(self) -> bool {
        kernel::limb(self.magnitude, 0, 0) & 1 == 1
    }

    /// The absolute value.
    #[inline]
    pub fn abs(self) -> Self {
        Self { negative: false, ..self }
    }

    /// The value with the other sign.
    #[inline]
    pub fn negated(self) -> Self {
        Self::new(!self.negative, self.magnitude)
    }

    /// The number of bits in the magnitude; 0 for zero.
    #[inline]
    pub fn bit_len(self) -> u64 {
        self.magnitude.last().map_or(0, |top| self.magnitude.len() as u64 * 64 - u64::from(top.leading_zeros()))
    }

    /// The number of times that two divides the value; 0 for zero.
    #[inline]
    pub fn trailing_zeros(self) -> u64 {
        kernel::trailing_zeros(self.magnitude).map_or(0, u64::from)
    }

    /// The number of ones in the magnitude.
    pub fn count_ones(self) -> u64 {
        self.magnitude.iter().map(|limb| u64::from(limb.count_ones())).sum()
    }
}

impl BigInt {
    /// Zero.
    pub const ZERO: Self = Self { negative: false, magnitude: Buffer::from_u128(0) };
    /// One.
    pub const ONE: Self = Self { negative: false, magnitude: Buffer::from_u128(1) };

    /// The value, borrowed.
    #[inline]
    pub fn view(&self) -> BigIntRef<'_> {
        BigIntRef { negative: self.negative, magnitude: &self.magnitude }
    }

    /// `self = a`.
    #[inline]
    pub fn set(&mut self, a: BigIntRef) {
        self.write(a.negative, |out| out.assign(a.magnitude));
    }

    /// Whether the value is zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.view().is_zero()
    }

    /// Whether the value is below zero.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.negative
    }

    /// Whether the value is odd.
    #[inline]
    pub fn is_odd(&self) -> bool {
        self.view().is_odd()
    }

    /// The number of bits in the magnitude; 0 for zero.
    #[inline]
    pub fn bit_len(&self) -> u64 {
        self.view().bit_len()
    }

    /// The number of times that two divides the value; 0 for zero.
    #[inline]
    pub fn trailing_zeros(&self) -> u64 {
        self.view().trailing_zeros()
    }

    /// The number of ones in the magnitude.
    pub fn count_ones(&self) -> u64 {
        self.view().count_ones()
    }

    /// The absolute value.
    pub fn abs(&self) -> Self {
        self.view().abs().into()
    }

    /// Changes the sign, in place.
    #[inline]
    pub fn negate(&mut self) {
        self.negative = !self.negative && !self.is_zero();
    }

    /// Takes the magnitude that `write` leaves, and gives it a sign unless it is zero.
    #[inline]
    fn write(&mut self, negative: bool, write: impl FnOnce(&mut Buffer)) {
        write(&mut self.magnitude);
        self.negative = negative && !self.is_zero();
    }

    /// As [`write`](Self::write), within the size limit. A result known to need `least_bits` is refused unseen.
    #[inline]
    fn try_write(
        &mut self,
        negative: bool,
        least_bits: u64,
        write: impl FnOnce(&mut Buffer),
    ) -> Result<(), NumberError> {
        if least_bits <= MAX_BIG_BITS {
            self.write(negative, write);
            if self.magnitude.len() as u64 <= MAX_BIG_BITS / 64 {
                return Ok(());
            }
        }
        *self = Self::ZERO;
        Err(NumberError::TooLarge)
    }

    /// A new value, as `set` leaves it.
    #[inline]
    pub(in crate::num) fn build(set: impl FnOnce(&mut Self)) -> Self {
        let mut value = Self::ZERO;
        set(&mut value);
        value
    }

    /// A new value, if `set` succeeds.
    #[inline]
    pub(in crate::num) fn try_build(
        set: impl FnOnce(&mut Self) -> Result<(), NumberError>,
    ) -> Result<Self, NumberError> {
        let mut value = Self::ZERO;
        set(&mut value).map(|()| value)
    }
}

impl From<BigIntRef<'_>> for BigInt {
    #[inline]
    fn from(view: BigIntRef) -> Self {
        Self::build(|out| out.set(view))
    }
}

impl Ord for BigIntRef<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let (a, b) = if self.negative { (other, self) } else { (self, other) };
        other.negative.cmp(&self.negative).then_with(|| kernel::compare(a.magnitude, b.magnitude, 0))
    }
}

impl Ord for BigInt {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.view().cmp(&other.view())
    }
}

super::operators::partial_order_from_total!(BigInt, BigIntRef<'_>);
