//! Big integers to and from primitives, fixed-width integers and digits.

use std::fmt::{self, Formatter};
use std::str::FromStr;

use super::{BigInt, BigIntRef};
use crate::num::big::buffer::Buffer;
use crate::num::big::natural;
use crate::num::int_type::sign_and_digits;
use crate::num::{IntRef, InvalidRadix, NumberError, kernel};

impl BigIntRef<'_> {
    /// The value, if an `i64` can hold it.
    #[inline]
    pub fn to_i64(self) -> Option<i64> {
        self.to_primitive()
    }

    /// The value, if a `u64` can hold it.
    #[inline]
    pub fn to_u64(self) -> Option<u64> {
        self.to_primitive()
    }

    #[inline]
    fn to_primitive<T: TryFrom<u128> + TryFrom<i128>>(self) -> Option<T> {
        let limb = |index| kernel::limb(self.magnitude, index, 0);
        let magnitude = (self.magnitude.len() <= 2).then(|| kernel::join(limb(1), limb(0)))?;
        if self.negative { 0_i128.checked_sub_unsigned(magnitude)?.try_into().ok() } else { magnitude.try_into().ok() }
    }

    /// Appends the value in lower case, with `-` if it is negative and no prefix. The radix is valid.
    pub(in crate::num) fn write_digits(self, radix: u32, out: &mut Vec<u8>) {
        out.extend(self.negative.then_some(b'-'));
        natural::write_digits(out, self.magnitude, radix);
    }

    fn text(self, radix: u32) -> String {
        let mut text = Vec::new();
        self.write_digits(radix, &mut text);
        String::from_utf8(text).expect("digits are ASCII")
    }
}

impl BigInt {
    /// Reads an optional sign and then digits of either case, in a radix from 2 to 36.
    pub fn from_str_radix(text: &str, radix: u32) -> Result<Self, NumberError> {
        let (negative, digits) = sign_and_digits(text.as_bytes(), radix)?;
        Self::from_digits(negative, digits, radix)
    }

    /// The value in lower case, with `-` if it is negative and no prefix, in a radix from 2 to 36.
    pub fn to_string_radix(&self, radix: u32) -> Result<String, InvalidRadix> {
        InvalidRadix::check(radix).map(|()| self.view().text(radix))
    }

    /// The digits are valid. None at all stand for zero.
    pub(in crate::num) fn from_digits(negative: bool, digits: &[u8], radix: u32) -> Result<Self, NumberError> {
        let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
        let least_bits = digits.len().saturating_sub(1) as f64 * Self::from(radix).view().log2_at_least();
        Self::try_build(|out| {
            out.try_write(negative, least_bits as u64, |out| natural::read_digits(out, digits, radix))
        })
    }

    /// `self = a`.
    pub fn set_int(&mut self, a: IntRef) {
        self.write(a.is_negative(), |out| {
            out.write(a.limbs.len(), |out| {
                if a.is_negative() { kernel::negate_into(out, a.limbs) } else { out.copy_from_slice(a.limbs) }
            });
        });
    }
}

impl From<IntRef<'_>> for BigInt {
    fn from(value: IntRef) -> Self {
        Self::build(|out| out.set_int(value))
    }
}

macro_rules! primitives {
    ($($primitive:ty)*; |$value:ident| $parts:expr) => {$(
        impl From<$primitive> for BigInt {
            #[inline]
            fn from($value: $primitive) -> Self {
                let (negative, magnitude) = $parts;
                Self { negative, magnitude: Buffer::from_u128(magnitude as u128) }
            }
        }

        impl TryFrom<&BigInt> for $primitive {
            type Error = NumberError;

            #[inline]
            fn try_from(value: &BigInt) -> Result<Self, NumberError> {
                value.view().to_primitive().ok_or(NumberError::OutOfRange)
            }
        }

        impl TryFrom<BigInt> for $primitive {
            type Error = NumberError;

            #[inline]
            fn try_from(value: BigInt) -> Result<Self, NumberError> {
                Self::try_from(&value)
            }
        }
    )*};
}

primitives!(u8 u16 u32 u64 u128 usize; |value| (false, value));
primitives!(i8 i16 i32 i64 i128 isize; |value| (value < 0, value.unsigned_abs()));

/// Decimal digits after an optional sign.
impl FromStr for BigInt {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        Self::from_str_radix(text, 10)
    }
}

/// Every radix shows a sign and a magnitude, as in `-0x1f`.
macro_rules! formats {
    ($($format:ident: $prefix:literal, |$magnitude:ident| $digits:expr;)*) => {$(
        impl fmt::$format for BigIntRef<'_> {
            fn fmt(&self, f: &mut Formatter) -> fmt::Result {
                let $magnitude = self.abs();
                f.pad_integral(!self.negative, $prefix, &$digits)
            }
        }

        impl fmt::$format for BigInt {
            fn fmt(&self, f: &mut Formatter) -> fmt::Result {
                fmt::$format::fmt(&self.view(), f)
            }
        }
    )*};
}

formats! {
    Display: "", |magnitude| magnitude.text(10);
    Debug: "", |magnitude| magnitude.text(10);
    Binary: "0b", |magnitude| magnitude.text(2);
    Octal: "0o", |magnitude| magnitude.text(8);
    LowerHex: "0x", |magnitude| magnitude.text(16);
    UpperHex: "0x", |magnitude| magnitude.text(16).to_ascii_uppercase();
}
