//! Float types: a format and its modes.

use super::FloatFormat;
use crate::num::{Overflow, Rounding};

/// A float format, with the modes that fit an exact result into it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FloatType {
    format: FloatFormat,
    rounding: Rounding,
    overflow: Overflow,
    flush_to_zero: bool,
}

impl FloatType {
    /// `f32`.
    pub const F32: Self = Self::new(FloatFormat::F32);
    /// `f64`.
    pub const F64: Self = Self::new(FloatFormat::F64);

    /// A type with the defaults of IEEE 754: it rounds to nearest even, and neither saturates, traps nor flushes.
    #[inline]
    pub const fn new(format: FloatFormat) -> Self {
        Self { format, rounding: Rounding::NearestEven, overflow: Overflow::Wrap, flush_to_zero: false }
    }

    /// Which values there are, and their bits.
    #[inline]
    pub const fn format(self) -> FloatFormat {
        self.format
    }

    /// How a result that falls between two values is rounded.
    #[inline]
    pub const fn rounding(self) -> Rounding {
        self.rounding
    }

    /// What becomes of a result that is out of range.
    #[inline]
    pub const fn overflow(self) -> Overflow {
        self.overflow
    }

    /// Whether a result that is subnormal after rounding becomes zero.
    #[inline]
    pub const fn flushes_to_zero(self) -> bool {
        self.flush_to_zero
    }

    /// The same type with another rounding mode.
    #[inline]
    pub const fn with_rounding(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }

    /// The same type with another overflow mode.
    #[inline]
    pub const fn with_overflow(self, overflow: Overflow) -> Self {
        Self { overflow, ..self }
    }

    /// The same type, flushing subnormal results or not.
    #[inline]
    pub const fn with_flush_to_zero(self, flush_to_zero: bool) -> Self {
        Self { flush_to_zero, ..self }
    }
}
