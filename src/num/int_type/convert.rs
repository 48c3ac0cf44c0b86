//! Conversion into an integer type, from another, from a float and from text.

use super::{Beyond, IntType};
use crate::num::{IntRef, InvalidRadix, Overflow, ParseIntError, Scratch, Tail, kernel};

impl IntType {
    /// `a`, under the overflow mode.
    #[inline]
    pub fn convert(self, out: &mut [u64], a: IntRef) -> bool {
        kernel::assign(out, a.limbs, a.fill());
        self.fit(out, || Beyond { negative: a.is_negative(), significant: a.exceeds(self.limb_count()) })
    }

    /// `x`, rounded by the type's mode. NaN and the infinities are out of range, and wrap to zero; NaN also saturates
    /// to zero.
    pub fn from_f64(self, out: &mut [u64], x: f64) -> bool {
        let negative = x.is_sign_negative();
        if !x.is_finite() {
            out.fill(0);
            return if x.is_nan() {
                self.overflow == Overflow::Trap
            } else {
                self.fit_low_magnitude(out, negative, true)
            };
        }
        let (significand, exponent) = kernel::significand_and_exponent(x);
        if let Ok(shift) = u32::try_from(exponent) {
            kernel::shift_left(out, &[significand], shift.into());
            return self.fit_low_magnitude(out, negative, (f64::MANTISSA_DIGITS + shift) as usize > out.len() * 64);
        }
        // A significand has 53 bits, so after 64 places it is all tail, below half, and going further changes nothing.
        let (whole, fraction) = kernel::split(kernel::join(significand, 0) >> exponent.unsigned_abs().min(64));
        let tail = Tail::new(fraction == 0, fraction.cmp(&(1 << 63)));
        let rounded = whole + u64::from(self.rounding.increments(tail, negative, whole & 1 == 1));
        self.fit_magnitude(out, negative, &[rounded])
    }

    /// Reads an optional sign and then digits of either case. A value out of range is an error whatever the mode.
    /// After an error `out` is zero.
    pub fn parse(self, out: &mut [u64], text: &[u8], radix: u32, _scratch: &mut Scratch) -> Result<(), ParseIntError> {
        let result = sign_and_digits(text, radix).and_then(|(negative, digits)| {
            let fits = kernel::read_digits(out, digits, radix)
                && !self.with_overflow(Overflow::Trap).fit_low_magnitude(out, negative, false);
            fits.then_some(()).ok_or(ParseIntError::OutOfRange(Self::plain(self.width, self.signed)))
        });
        result.inspect_err(|_| out.fill(0))
    }
}

/// Whether the text is negative, and its digits, which are all valid.
pub fn sign_and_digits(text: &[u8], radix: u32) -> Result<(bool, &[u8]), ParseIntError> {
    InvalidRadix::check(radix)?;
    let (negative, digits) = match text {
        [sign @ (b'+' | b'-'), digits @ ..] => (*sign == b'-', digits),
        digits => (false, digits),
    };
    match digits.iter().position(|&byte| !char::from(byte).is_digit(radix)) {
        None if digits.is_empty() => Err(ParseIntError::NoDigits),
        None => Ok((negative, digits)),
        Some(index) => Err(ParseIntError::at(text, text.len() - digits.len() + index, radix)),
    }
}
