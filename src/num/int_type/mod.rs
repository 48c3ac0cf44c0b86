//! Integer types, and the one place where an exact result is fitted into one.
//!
//! An operation writes the low limbs of its exact result straight into `out`, and tells [`IntType::fit`] how to learn
//! about the rest. A wrapping type never asks.

mod arithmetic;
mod bits;
mod convert;
#[cfg(test)]
mod tests;

pub(super) use convert::sign_and_digits;

use super::{IntRef, MAX_WIDTH, Overflow, Rounding, kernel};

/// An integer type: a width, a signedness, and the modes that fit an exact result into them.
///
/// A value is [`limb_count`](Self::limb_count) limbs in *canonical* form: the bits of the top limb above the width
/// repeat the sign, so that the limbs are also a valid [`IntRef`].
///
/// In every operation `self` is the type of the result, which is written to `out` whatever that held. An [`IntRef`]
/// operand may have any length and signedness; a slice operand is a value of `self`. A returned `bool` is true only
/// when the mode is [`Overflow::Trap`] and the result was out of range, and `out` then holds the wrapped result.
///
/// ```
/// use apvm::num::{IntRef, IntType, Overflow, Scratch};
///
/// let i8_sat = IntType::new(8, true).unwrap().with_overflow(Overflow::Sat);
/// let hundred = IntRef { limbs: &[100], signed: false };
/// let mut sum = [0];
/// i8_sat.add(&mut sum, hundred, hundred, &mut Scratch::default());
/// assert_eq!(sum, [127]);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct IntType {
    width: u32,
    signed: bool,
    rounding: Rounding,
    overflow: Overflow,
}

/// What the low limbs of an exact result do not tell.
#[derive(Clone, Copy)]
struct Beyond {
    negative: bool,
    /// Some higher limb is more than sign fill.
    significant: bool,
}

impl IntType {
    /// `i64`.
    pub const I64: IntType = IntType::plain(64, true);
    /// `u64`.
    pub const U64: IntType = IntType::plain(64, false);
    /// `u8`.
    pub const U8: IntType = IntType::plain(8, false);

    /// A type that truncates and wraps; `None` unless the width is from 1 to [`MAX_WIDTH`].
    #[inline]
    pub const fn new(width: u32, signed: bool) -> Option<IntType> {
        if matches!(width, 1..=MAX_WIDTH) { Some(Self::plain(width, signed)) } else { None }
    }

    /// As [`new`](Self::new), for a width that is known to be valid.
    #[inline]
    pub(super) const fn plain(width: u32, signed: bool) -> IntType {
        IntType { width, signed, rounding: Rounding::TowardZero, overflow: Overflow::Wrap }
    }

    /// The width in bits.
    #[inline]
    pub const fn width(self) -> u32 {
        self.width
    }

    /// Whether values are two's complement.
    #[inline]
    pub const fn is_signed(self) -> bool {
        self.signed
    }

    /// How quotients, roots and floats become integers.
    #[inline]
    pub const fn rounding(self) -> Rounding {
        self.rounding
    }

    /// What becomes of a result that is out of range.
    #[inline]
    pub const fn overflow(self) -> Overflow {
        self.overflow
    }

    /// The same type with another rounding mode.
    #[inline]
    pub const fn with_rounding(self, rounding: Rounding) -> IntType {
        IntType { rounding, ..self }
    }

    /// The same type with another overflow mode.
    #[inline]
    pub const fn with_overflow(self, overflow: Overflow) -> IntType {
        IntType { overflow, ..self }
    }

    /// The number of limbs in a value.
    #[inline]
    pub const fn limb_count(self) -> usize {
        self.width.div_ceil(64) as usize
    }

    /// Writes the least value.
    #[inline]
    pub fn write_min(self, out: &mut [u64]) {
        out.fill(0);
        if self.signed {
            out[self.limb_count() - 1] = u64::MAX << (63 - self.padding());
        }
    }

    /// Writes the greatest value.
    #[inline]
    pub fn write_max(self, out: &mut [u64]) {
        out.fill(u64::MAX);
        out[self.limb_count() - 1] = u64::MAX >> self.padding() >> u32::from(self.signed);
    }

    /// The number of bits in the top limb that lie above the width.
    #[inline]
    fn padding(self) -> u32 {
        self.width.wrapping_neg() % 64
    }

    #[inline]
    pub(super) fn value(self, limbs: &[u64]) -> IntRef<'_> {
        IntRef { limbs, signed: self.signed }
    }

    /// Reduces `out` modulo 2^width, to canonical form. Returns whether that changed it.
    #[inline]
    pub(super) fn wrap(self, out: &mut [u64]) -> bool {
        debug_assert_eq!(out.len(), self.limb_count());
        let (Some(top), 1..) = (out.last_mut(), self.padding()) else { return false };
        let raised = *top << self.padding();
        let wrapped =
            if self.signed { (raised.cast_signed() >> self.padding()) as u64 } else { raised >> self.padding() };
        std::mem::replace(top, wrapped) != wrapped
    }

    /// Applies the overflow mode to an exact result whose low limbs, in two's complement, are in `out`.
    #[inline(always)]
    fn fit(self, out: &mut [u64], beyond: impl FnOnce() -> Beyond) -> bool {
        let changed = self.wrap(out);
        if self.overflow == Overflow::Wrap {
            return false;
        }
        let Beyond { negative, significant } = beyond();
        let out_of_range = changed || significant || self.value(out).is_negative() != negative;
        match self.overflow {
            Overflow::Sat if out_of_range && negative => self.write_min(out),
            Overflow::Sat if out_of_range => self.write_max(out),
            _ => return out_of_range,
        }
        false
    }

    /// As [`fit`](Self::fit), where `out` has the low limbs of a magnitude, and `longer` says that there are more.
    #[inline(always)]
    pub(super) fn fit_low_magnitude(self, out: &mut [u64], negative: bool, longer: bool) -> bool {
        let negative = negative && (longer || !kernel::is_zero(out));
        if negative {
            kernel::negate(out);
        }
        self.fit(out, || Beyond { negative, significant: longer })
    }

    #[inline(always)]
    fn fit_magnitude(self, out: &mut [u64], negative: bool, magnitude: &[u64]) -> bool {
        kernel::assign(out, magnitude, 0);
        self.fit_low_magnitude(out, negative, IntRef { limbs: magnitude, signed: false }.exceeds(out.len()))
    }
}
