//! What bad input gives in place of a result.

use thiserror::Error;

use super::IntType;

/// The divisor was zero.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Error)]
#[error("division by zero")]
pub struct DivisionByZero;

/// A square root was asked of a negative number.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Error)]
#[error("square root of a negative number")]
pub struct NegativeRoot;

/// Why a text is not an integer of the wanted type.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Error)]
#[non_exhaustive]
pub enum ParseIntError {
    /// The text is empty, or only a sign.
    #[error("no digits")]
    NoDigits,
    /// The text holds something that is not a digit.
    #[error("{character:?} is not a digit in base {radix}")]
    InvalidDigit {
        /// The first offender; U+FFFD where the text is not UTF-8.
        character: char,
        /// Its place in the text, in bytes.
        offset: usize,
        /// The radix that was asked for.
        radix: u32,
    },
    /// The radix is outside 2 to 36.
    #[error("base {0} is outside 2 to 36")]
    InvalidRadix(u32),
    /// The text is an integer, but this type cannot hold it.
    #[error("out of range for {0}")]
    OutOfRange(IntType),
}

impl ParseIntError {
    /// Whether the text was well formed, and only its value was at fault.
    pub fn is_out_of_range(&self) -> bool {
        matches!(self, Self::OutOfRange(_))
    }
}
