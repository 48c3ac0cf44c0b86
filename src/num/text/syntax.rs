//! The grammar of a number. Letters may be of either case, and one `_` may stand before any digit but a number's first.
//!
//! ```text
//! number   = [sign] ("inf" | "infinity" | "nan" | integer "/" integer | real)
//! integer  = [prefix] digits
//! real     = mantissa ["e" exponent] | prefix mantissa ["p" exponent]
//! mantissa = digits ["." [digits]] | "." digits
//! exponent = [sign] digits
//! prefix   = "0x" | "0o" | "0b"
//! ```

use crate::num::enclosure::FAR_EXPONENT;
use crate::num::{BigInt, NumberError, ParseIntError};

/// What a text stands for, apart from its sign.
pub enum Literal {
    Infinity,
    Nan,
    /// `digits` × 10^`exponent`. The digits neither start nor end with a zero, and zero has none.
    Decimal {
        digits: Vec<u8>,
        exponent: i64,
    },
    /// `integer` × 2^`exponent`.
    Binary {
        integer: BigInt,
        exponent: i64,
    },
    /// The denominator is not zero.
    Fraction {
        numerator: BigInt,
        denominator: BigInt,
    },
}

/// Whether the text has a minus sign, and what follows that.
pub fn read(text: &[u8]) -> Result<(bool, Literal), NumberError> {
    let mut reader = Reader { text, offset: 0, radix: 10 };
    let negative = reader.sign();
    let literal = if reader.accept("infinity") || reader.accept("inf") {
        Literal::Infinity
    } else if reader.accept("nan") {
        Literal::Nan
    } else {
        reader.finite()?
    };
    match literal {
        _ if reader.offset < text.len() => Err(reader.unexpected()),
        Literal::Fraction { denominator, .. } if denominator.is_zero() => Err(NumberError::DivisionByZero),
        _ => Ok((negative, literal)),
    }
}

struct Reader<'a> {
    text: &'a [u8],
    offset: usize,
    radix: u32,
}

impl Reader<'_> {
    fn finite(&mut self) -> Result<Literal, NumberError> {
        let mut digits = self.prefixed_digits();
        let (radix, whole_len) = (self.radix, digits.len());
        if whole_len > 0 && self.accept("/") {
            let below = self.prefixed_digits();
            self.require(&below)?;
            let numerator = BigInt::from_digits(false, &digits, radix)?;
            return Ok(Literal::Fraction { numerator, denominator: BigInt::from_digits(false, &below, self.radix)? });
        }
        if self.accept(".") {
            self.digits(&mut digits, false);
        }
        self.require(&digits)?;

        let exponent = if self.accept(if radix == 10 { "e" } else { "p" }) { self.exponent()? } else { 0 };
        digits.truncate(digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1));
        let last_place = whole_len as i64 - digits.len() as i64;
        digits.drain(..digits.iter().take_while(|&&digit| digit == b'0').count());
        Ok(match radix {
            10 => Literal::Decimal { digits, exponent: exponent + last_place },
            _ => Literal::Binary {
                integer: BigInt::from_digits(false, &digits, radix)?,
                exponent: exponent + last_place * i64::from(radix.ilog2()),
            },
        })
    }

    /// An exponent stops growing once it is outside every range.
    fn exponent(&mut self) -> Result<i64, NumberError> {
        let (negative, mut digits) = (self.sign(), Vec::new());
        self.radix = 10;
        self.digits(&mut digits, false);
        self.require(&digits)?;
        let magnitude = digits.iter().fold(0, |sum, digit| (sum * 10 + i64::from(digit - b'0')).min(FAR_EXPONENT / 4));
        Ok(if negative { -magnitude } else { magnitude })
    }

    fn sign(&mut self) -> bool {
        !self.accept("+") && self.accept("-")
    }

    fn prefixed_digits(&mut self) -> Vec<u8> {
        let prefix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| self.accept(prefix));
        self.radix = prefix.map_or(10, |(_, radix)| radix);
        let mut digits = Vec::new();
        self.digits(&mut digits, prefix.is_some());
        digits
    }

    /// Appends a run of digits, which may be empty.
    fn digits(&mut self, out: &mut Vec<u8>, mut may_separate: bool) {
        loop {
            let at = self.offset + usize::from(may_separate && self.text.get(self.offset) == Some(&b'_'));
            let Some(&digit) = self.text.get(at).filter(|&&byte| char::from(byte).is_digit(self.radix)) else { return };
            out.push(digit);
            (self.offset, may_separate) = (at + 1, true);
        }
    }

    fn accept(&mut self, word: &str) -> bool {
        let found =
            self.text[self.offset..].get(..word.len()).is_some_and(|next| next.eq_ignore_ascii_case(word.as_bytes()));
        self.offset += if found { word.len() } else { 0 };
        found
    }

    fn require(&self, digits: &[u8]) -> Result<(), NumberError> {
        if digits.is_empty() { Err(self.unexpected()) } else { Ok(()) }
    }

    fn unexpected(&self) -> NumberError {
        ParseIntError::at(self.text, self.offset, self.radix).into()
    }
}
