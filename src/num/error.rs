//! What bad input gives in place of a result.

use thiserror::Error;

use super::{IntType, MAX_PRECISION, MAX_WIDTH};

/// Why an operation on numbers has no result.
#[derive(Clone, PartialEq, Eq, Debug, Error)]
#[non_exhaustive]
pub enum NumberError {
    /// The result is outside the range of a type that traps.
    #[error("overflow")]
    Overflow,
    /// The divisor was zero.
    #[error("{DivisionByZero}")]
    DivisionByZero,
    /// A square root was asked of a negative number.
    #[error("{NegativeRoot}")]
    NegativeRoot,
    /// The result is a NaN, and the type has none or traps.
    #[error("invalid operation: the result is not a number")]
    Invalid,
    /// The result is an infinity, and the type has no bounds to stand for it.
    #[error("the result is infinite")]
    Infinite,
    /// The result is irrational, and the type does not round.
    #[error("the result is irrational")]
    Irrational,
    /// The result, or a step on the way to it, needs more than [`MAX_BIG_BITS`](super::MAX_BIG_BITS); or a few characters or bits of
    /// exponent ask for millions of digits.
    #[error(
        "number too large: the limits are 2^30 bits in a result, and some 2^21 in an exponent that must be written out"
    )]
    TooLarge,
    /// No [`BigFloat`](super::BigFloat) has this precision.
    #[error("a precision of {0} bits is outside 1 to {MAX_PRECISION}")]
    Precision(u32),
    /// The modulus was zero.
    #[error("the modulus is zero")]
    ZeroModulus,
    /// The number and the modulus have a common factor.
    #[error("no inverse: the number and the modulus have a common factor")]
    NoInverse,
    /// An operand or a text had to be an integer, and was not.
    #[error("not an integer")]
    NotInteger,
    /// A text stands for a number that the type cannot hold.
    #[error("value out of range")]
    OutOfRange,
    /// A text is not a number.
    #[error(transparent)]
    Syntax(#[from] ParseIntError),
    /// The radix is outside 2 to 36.
    #[error(transparent)]
    InvalidRadix(#[from] InvalidRadix),
    /// No type has the wanted width.
    #[error(transparent)]
    InvalidWidth(#[from] WidthError),
}

impl From<DivisionByZero> for NumberError {
    fn from(_: DivisionByZero) -> Self {
        Self::DivisionByZero
    }
}

impl From<NegativeRoot> for NumberError {
    fn from(_: NegativeRoot) -> Self {
        Self::NegativeRoot
    }
}

/// The divisor was zero.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Error)]
#[error("division by zero")]
pub struct DivisionByZero;

/// A square root was asked of a negative number.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Error)]
#[error("square root of a negative number")]
pub struct NegativeRoot;

/// A radix outside 2 to 36.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Error)]
#[error("base {0} is outside 2 to 36")]
pub struct InvalidRadix(pub u32);

impl InvalidRadix {
    pub(super) fn check(radix: u32) -> Result<(), Self> {
        if (2..=36).contains(&radix) { Ok(()) } else { Err(Self(radix)) }
    }
}

/// A width that does not suit the operation.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Error)]
#[non_exhaustive]
pub enum WidthError {
    /// No integer has this width.
    #[error("a width of {0} bits is outside 1 to {MAX_WIDTH}")]
    OutOfRange(u32),
    /// An extension was asked to narrow.
    #[error("cannot extend {0} bits to {1}")]
    Narrower(u32, u32),
    /// A truncation was asked to widen.
    #[error("cannot truncate {0} bits to {1}")]
    Wider(u32, u32),
    /// Bytes were to be swapped in an integer of this width.
    #[error("{0} bits are not a whole number of bytes")]
    PartialByte(u32),
    /// A bit field reaches past the top of its integer.
    #[error("{field_width} bits from bit {low_bit} up do not lie within {width}")]
    FieldOutside {
        /// The width of the field.
        field_width: u32,
        /// Where it starts.
        low_bit: u32,
        /// The width of the integer.
        width: u32,
    },
}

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
    #[error(transparent)]
    InvalidRadix(#[from] InvalidRadix),
    /// No integer has the wanted width.
    #[error(transparent)]
    InvalidWidth(#[from] WidthError),
    /// The text is an integer, but this type cannot hold it.
    #[error("out of range for {0}")]
    OutOfRange(IntType),
}

impl ParseIntError {
    /// The character at `offset` is not a digit, or there is none.
    pub(super) fn at(text: &[u8], offset: usize, radix: u32) -> Self {
        let Some(chunk) = text[offset..].utf8_chunks().next() else { return Self::NoDigits };
        Self::InvalidDigit {
            character: chunk.valid().chars().next().unwrap_or(char::REPLACEMENT_CHARACTER),
            offset,
            radix,
        }
    }

    /// Whether the text was well formed, and only its value was at fault.
    pub fn is_out_of_range(&self) -> bool {
        matches!(self, Self::OutOfRange(_))
    }
}
