//! [`ApFloat`] and [`ApFixed`] to and from text. Every conversion is exact, or rounds once.

use std::fmt::{self, Formatter};
use std::str::FromStr;

use super::{ApFixed, ApFloat, Flagged, Overflowing};
use crate::num::{FixedType, Flags, FloatFormat, NumberError, Rounding, Style, kernel};

impl ApFloat {
    /// Reads a decimal, a hexadecimal float, a quotient `a/b`, `inf` or `nan`. A number out of range is no error, but
    /// overflows or underflows with the usual flags.
    ///
    /// ```
    /// use apvm::num::{ApFloat, FloatFormat, Rounding};
    ///
    /// let (third, _) = ApFloat::parse(FloatFormat::BF16, "1/3", Rounding::Down)?;
    /// assert_eq!(format!("{third} {third:.2} {third:.1e}"), "0.33203125 0.33 3.3e-01");
    /// # Ok::<(), apvm::num::NumberError>(())
    /// ```
    pub fn parse(format: FloatFormat, text: &str, rounding: Rounding) -> Flagged<Self> {
        let (value, flags) = Self::compute(format, rounding, |out, cx| out.convert_text(text.as_bytes(), cx))?;
        // Where NaN stands in for infinity, LLVM takes `inf` for its exact spelling.
        let spelled = value.is_nan() && !flags.contains(Flags::OVERFLOW);
        Ok((value, flags - Flags::INEXACT.when(spelled)))
    }
}

/// Reads the nearest `f64`. [`ApFloat::parse`] takes any format.
impl FromStr for ApFloat {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        Ok(Self::parse(FloatFormat::F64, text, Rounding::NearestEven)?.0)
    }
}

impl ApFixed {
    /// Reads what [`ApFloat::parse`] does, rounded by the type's mode, and says whether it overflowed.
    pub fn parse(ty: FixedType, text: &str) -> Overflowing<Self> {
        Self::compute(ty, |out, cx| out.convert_text(text.as_bytes(), cx))
    }
}

/// As [`Style::General`], or with a precision, that many digits after the point.
impl fmt::Display for ApFloat {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.view().format(f, Style::Plain)
    }
}

/// The exact decimal with a digit on each side of the point, or with a precision, that many after it.
impl fmt::Display for ApFixed {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let is_whole = kernel::trailing_zeros(self.raw().limbs).is_none_or(|zeros| zeros as i32 >= self.ty().scale());
        match f.precision() {
            None if is_whole => self.view().pad(f, Style::Plain(1)),
            _ => self.view().format(f, Style::Plain),
        }
    }
}

/// With a precision, an exponent and that many digits after the point.
impl fmt::LowerExp for ApFloat {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.view().format(f, Style::Scientific)
    }
}

/// With a precision, an exponent and that many digits after the point.
impl fmt::LowerExp for ApFixed {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.view().format(f, Style::Scientific)
    }
}
