//! Fixed-point types: an integer type and a scale.

use crate::num::{IntType, MAX_WIDTH, Overflow, Rounding};

/// An integer times 2^-`scale`, with the modes that fit an exact result into it.
///
/// A value is its [`raw`](Self::raw) integer in canonical form, in [`limb_count`](Self::limb_count) limbs.
///
/// ```
/// use apvm::num::{FixedType, Overflow};
///
/// let q15 = FixedType::new(16, 15, true).unwrap().with_overflow(Overflow::Sat);
/// assert_eq!(q15.to_string(), "fixed[16, 15, Sat]");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FixedType {
    raw: IntType,
    scale: i32,
    padded: bool,
}

impl FixedType {
    /// The greatest magnitude of a scale.
    pub const MAX_SCALE: i32 = MAX_WIDTH as i32;

    /// A type that rounds down and wraps; `None` unless the width is from 1 to [`MAX_WIDTH`] and the scale is within
    /// ±[`MAX_SCALE`](Self::MAX_SCALE).
    #[inline]
    pub const fn new(width: u32, scale: i32, signed: bool) -> Option<Self> {
        match IntType::new(width, signed) {
            Some(raw) if scale.unsigned_abs() <= Self::MAX_SCALE as u32 => {
                Some(Self { raw: raw.with_rounding(Rounding::Down), scale, padded: false })
            }
            _ => None,
        }
    }

    /// The width in bits, with any sign or padding bit.
    #[inline]
    pub const fn width(self) -> u32 {
        self.raw.width() + self.padded as u32
    }

    /// The number of bits after the point. It may be negative, or exceed the width.
    #[inline]
    pub const fn scale(self) -> i32 {
        self.scale
    }

    /// The number of bits before the point, without any sign or padding bit. It may be negative.
    #[inline]
    pub const fn whole_bits(self) -> i32 {
        self.raw.width() as i32 - self.is_signed() as i32 - self.scale
    }

    /// Whether values are two's complement.
    #[inline]
    pub const fn is_signed(self) -> bool {
        self.raw.is_signed()
    }

    /// Whether the type is unsigned and keeps its top bit zero, as ISO/IEC TR 18037 allows.
    #[inline]
    pub const fn is_padded(self) -> bool {
        self.padded
    }

    /// How a result that falls between two values is rounded.
    #[inline]
    pub const fn rounding(self) -> Rounding {
        self.raw.rounding()
    }

    /// What becomes of a result that is out of range.
    #[inline]
    pub const fn overflow(self) -> Overflow {
        self.raw.overflow()
    }

    /// The integer that holds a value times 2^`scale`, with the same modes. It is one bit narrower if padded.
    #[inline]
    pub const fn raw(self) -> IntType {
        self.raw
    }

    /// The number of limbs in a value.
    #[inline]
    pub const fn limb_count(self) -> usize {
        self.width().div_ceil(64) as usize
    }

    /// The same type with another rounding mode.
    #[inline]
    pub const fn with_rounding(self, rounding: Rounding) -> Self {
        Self { raw: self.raw.with_rounding(rounding), ..self }
    }

    /// The same type with another overflow mode.
    #[inline]
    pub const fn with_overflow(self, overflow: Overflow) -> Self {
        Self { raw: self.raw.with_overflow(overflow), ..self }
    }

    /// The same width with or without a padding bit; `None` if a signed type, or a single bit, is to be padded.
    #[inline]
    pub const fn with_padding(self, padded: bool) -> Option<Self> {
        match IntType::new(self.width() - padded as u32, self.is_signed()) {
            Some(raw) if !(padded && self.is_signed()) => {
                Some(Self { raw: raw.with_rounding(self.rounding()).with_overflow(self.overflow()), padded, ..self })
            }
            _ => None,
        }
    }

    /// The type without padding that has this [`raw`](Self::raw) integer, and a scale that is known to be valid.
    #[inline]
    pub(in crate::num) const fn from_raw(raw: IntType, scale: i32) -> Self {
        Self { raw, scale, padded: false }
    }
}
