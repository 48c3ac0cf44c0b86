//! Numbers of every type to and from text. Both ways round once, from the exact value.

mod decimal;
mod parse;
mod shortest;
mod syntax;
#[cfg(test)]
mod tests;

use std::fmt;

use decimal::Decimal;

use super::enclosure::Ratio;
use super::{Context, InvalidRadix, NumberError, NumberRef};

/// From 10^this up, the shortest digits are shown with an exponent. Go's `%v` and `%g` agree on it.
const SHORTEST_EXPONENT: i64 = 6;

/// How a number is written. The layouts are those of Go's `fmt`, with `NaN`, `+Inf` and `-Inf`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Style {
    /// `%v`. Integers and fixed point are exact, and a fraction is `a/b`, or `a` when whole. A float has the fewest
    /// digits that identify it at its own precision, or at 53 bits if it has fewer than 24, and an exponent if it is
    /// below 1e-4 or from 1e6 up.
    General,
    /// An integer in a radix from 2 to 36, in lower case and with no prefix.
    Radix(u32),
    /// `%.Ne`: an exponent, and this many digits after the point. Ties go to even.
    Scientific(u32),
    /// `%.Nf`: no exponent, and this many digits after the point. Ties go to even.
    Plain(u32),
    /// `%.Ng`: at most this many digits, with an exponent if the number is below 1e-4 or has more whole digits than
    /// that. Ties go to even.
    Significant(u32),
    /// `%g`: any type, laid out as [`General`](Self::General) lays out a float. A fraction is first rounded to 53 bits.
    Shortest,
}

impl Style {
    /// The most digits that can be asked for: more than the greatest precision has.
    pub const MAX_DIGITS: u32 = 1 << 25;
}

impl NumberRef<'_> {
    /// Appends the number as ASCII. After an error nothing has been appended.
    ///
    /// More than 2^25 digits after the point, or a float of over 2^2097152 with no exponent, is
    /// [`TooLarge`](NumberError::TooLarge).
    pub fn write_text(self, style: Style, out: &mut Vec<u8>, cx: &mut Context) -> Result<(), NumberError> {
        match (style, self) {
            (Style::Radix(radix), _) => self.write_integer(radix, out, cx)?,
            (Style::General, Self::Int(_) | Self::BigInt(_)) => self.write_integer(10, out, cx)?,
            (Style::General, Self::Rat(rat)) => {
                let (numerator, denominator) = rat.parts();
                numerator.write_digits(10, out);
                if denominator.magnitude != [1] {
                    out.push(b'/');
                    denominator.write_digits(10, out);
                }
            }
            _ if self.is_nan() => out.extend(b"NaN"),
            _ if self.is_infinite() => out.extend(if self.is_sign_negative() { b"-Inf" } else { b"+Inf" }),
            (Style::General, Self::Fixed(..)) => shortest::digits(self, cx)?.write_plain(0, out),
            (Style::General | Style::Shortest, _) => shortest::digits(self, cx)?.write_compact(SHORTEST_EXPONENT, out),
            (Style::Plain(places), _) => {
                let decimal = Decimal::with_places(&Ratio::of(self, cx), places)?;
                decimal.signed(self.is_sign_negative()).write_plain(places, out)
            }
            (Style::Scientific(places), _) => {
                self.significant(places.saturating_add(1), cx)?.write_scientific(places, out)
            }
            (Style::Significant(count), _) => {
                self.significant(count.max(1), cx)?.write_compact(count.max(1).into(), out)
            }
        }
        Ok(())
    }

    /// The number as a string. See [`write_text`](Self::write_text).
    pub fn to_text(self, style: Style) -> Result<String, NumberError> {
        let mut text = Vec::new();
        self.write_text(style, &mut text, &mut Context::default())?;
        Ok(String::from_utf8(text).expect("numbers are written in ASCII"))
    }

    /// For [`Display`](fmt::Display) and its like: [`Style::General`], unless the formatter has a precision.
    pub(super) fn format(self, f: &mut fmt::Formatter, with_precision: fn(u32) -> Style) -> fmt::Result {
        let style = f.precision().map_or(Style::General, |places| with_precision(places as u32));
        self.pad(f, style)
    }

    /// Writes the number under the formatter's width, fill and sign.
    pub(super) fn pad(self, f: &mut fmt::Formatter, style: Style) -> fmt::Result {
        let text = self.to_text(style).map_err(|_| fmt::Error)?;
        match text.strip_prefix('-') {
            Some(magnitude) => f.pad_integral(false, "", magnitude),
            None => f.pad_integral(true, "", if f.sign_plus() { text.trim_start_matches('+') } else { &text }),
        }
    }

    fn significant(self, count: u32, cx: &mut Context) -> Result<Decimal, NumberError> {
        Ok(Decimal::with_digits(&Ratio::of(self, cx), count)?.signed(self.is_sign_negative()))
    }

    fn write_integer(self, radix: u32, out: &mut Vec<u8>, cx: &mut Context) -> Result<(), NumberError> {
        InvalidRadix::check(radix)?;
        match self {
            Self::Int(int) => int.write_text(radix, out, &mut cx.scratch),
            Self::BigInt(int) => int.write_digits(radix, out),
            _ => return Err(NumberError::NotInteger),
        }
        Ok(())
    }
}
