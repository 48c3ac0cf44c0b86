//! From what a text stands for to a value of a type, rounding once.

use super::syntax::{self, Literal};
use crate::num::enclosure::{Ball, Dyadic, MAX_DISCARDED_BITS};
use crate::num::{BigInt, Context, FloatFormat, NumberError, NumberMut, NumberRef, Overflow};

/// Up to this many digits, and this exponent, it is quicker to build a decimal exactly than to enclose it.
const SHORT_DIGITS: u64 = 76;

impl NumberMut<'_> {
    /// Reads a number and rounds it once: a decimal with a fraction and an exponent, the same in binary after `0x`, `0o`
    /// or `0b` with `p` for the exponent, a quotient `a/b`, `inf` or `nan`. A `_` may stand between digits.
    ///
    /// An integer type takes only whole numbers. A finite number outside the type's range is an error unless the type
    /// saturates. The context's draw is not used.
    pub fn parse(self, text: &[u8], cx: &mut Context) -> Result<(), NumberError> {
        let (negative, literal) = syntax::read(text)?;
        let strict = |overflow| if overflow == Overflow::Sat { overflow } else { Overflow::Trap };
        let is_finite = !matches!(literal, Literal::Infinity | Literal::Nan);
        let destination = match self {
            Self::Int(..) | Self::BigInt(..) if !literal.is_whole() => return Err(NumberError::NotInteger),
            Self::Fixed(..) if matches!(literal, Literal::Nan) => return Err(NumberError::Invalid),
            Self::Int(out, ty) => Self::Int(out, ty.with_overflow(strict(ty.overflow()))),
            Self::Fixed(out, ty) => Self::Fixed(out, ty.with_overflow(strict(ty.overflow()))),
            Self::Float(out, ty) if is_finite => Self::Float(out, ty.with_overflow(strict(ty.overflow()))),
            other => other,
        };
        destination.fit_literal(negative, literal, cx).map_err(|error| match error {
            NumberError::Overflow => NumberError::OutOfRange,
            NumberError::Invalid if is_finite => NumberError::OutOfRange,
            other => other,
        })
    }

    /// As [`parse`](Self::parse), but whatever the text stands for is fitted by the one rule, like any operand.
    pub fn convert_text(self, text: &[u8], cx: &mut Context) -> Result<(), NumberError> {
        let (negative, literal) = syntax::read(text)?;
        self.fit_literal(negative, literal, cx)
    }

    fn fit_literal(self, negative: bool, literal: Literal, cx: &mut Context) -> Result<(), NumberError> {
        let signed = |magnitude: BigInt| if negative { -magnitude } else { magnitude };
        let special = |magnitude: f64| [if negative { -magnitude } else { magnitude }.to_bits()];
        cx.without_draw(|cx| match literal {
            Literal::Infinity => self.convert(NumberRef::Float(&special(f64::INFINITY), FloatFormat::F64), cx),
            Literal::Nan => self.convert(NumberRef::Float(&special(f64::NAN), FloatFormat::F64), cx),
            _ if literal.is_zero() => self.convert(NumberRef::Float(&special(0.0), FloatFormat::F64), cx),
            Literal::Fraction { numerator, denominator } => self.fit_quotient(&signed(numerator), &denominator, cx),
            Literal::Binary { ref integer, exponent }
                if matches!(self, Self::Rat(_) | Self::BigInt(..))
                    && exponent.unsigned_abs() > integer.bit_len() + MAX_DISCARDED_BITS =>
            {
                Err(NumberError::TooLarge)
            }
            Literal::Binary { integer, exponent } => self.convert(Dyadic::new(signed(integer), exponent).number(), cx),
            Literal::Decimal { digits, exponent } => {
                let is_short = exponent.unsigned_abs().max(digits.len() as u64) <= SHORT_DIGITS;
                if is_short || matches!(self, Self::Rat(_)) || (matches!(self, Self::BigInt(..)) && exponent >= 0) {
                    self.fit_built_decimal(negative, &digits, exponent, cx)
                } else {
                    self.fit_enclosed(&|bits| Some(enclose(&digits, exponent, bits)?.negated_if(negative)), &[], cx)
                }
            }
        })
    }

    fn fit_built_decimal(
        self,
        negative: bool,
        digits: &[u8],
        exponent: i64,
        cx: &mut Context,
    ) -> Result<(), NumberError> {
        // A few characters must not be able to ask for minutes of work.
        if exponent.unsigned_abs() > digits.len() as u64 + MAX_DISCARDED_BITS {
            return Err(NumberError::TooLarge);
        }
        let integer = BigInt::from_digits(negative, digits, 10)?;
        let power = BigInt::from(10).pow(exponent.unsigned_abs())?;
        if exponent < 0 {
            self.fit_quotient(&integer, &power, cx)
        } else {
            self.fit_integer(&integer.try_mul(&power)?, cx)
        }
    }

    fn fit_quotient(self, numerator: &BigInt, denominator: &BigInt, cx: &mut Context) -> Result<(), NumberError> {
        self.div(NumberRef::BigInt(numerator.view()), NumberRef::BigInt(denominator.view()), cx)
    }
}

/// `digits` × 10^`exponent`, from only as many of the digits as `bits` can use.
fn enclose(digits: &[u8], exponent: i64, bits: u64) -> Option<Ball> {
    let (read, unread) = digits.split_at(digits.len().min(bits as usize / 3));
    let middle = BigInt::from_digits(false, read, 10).ok()?;
    let leading = Ball { middle, radius: u8::from(!unread.is_empty()).into(), exponent: 0 };
    leading.times_power_of_ten_over(exponent + unread.len() as i64, &Ball::exact(1), bits)
}

impl Literal {
    fn is_zero(&self) -> bool {
        match self {
            Self::Infinity | Self::Nan => false,
            Self::Decimal { digits, .. } => digits.is_empty(),
            Self::Binary { integer, .. } | Self::Fraction { numerator: integer, .. } => integer.is_zero(),
        }
    }

    fn is_whole(&self) -> bool {
        match self {
            Self::Infinity | Self::Nan => false,
            _ if self.is_zero() => true,
            Self::Decimal { exponent, .. } => *exponent >= 0,
            Self::Binary { integer, exponent } => exponent + integer.trailing_zeros() as i64 >= 0,
            Self::Fraction { numerator, denominator } => (numerator % denominator).is_zero(),
        }
    }
}
