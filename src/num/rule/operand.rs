//! What an operand stands for, and the questions that need no destination.

use std::cmp::Ordering;

use super::dyadic::Dyadic;
use super::magnitude::Magnitude;
use super::natural::Natural;
use super::ratio::Ratio;
use super::{Context, NumberRef, double_double};

/// A number, with the finite ones in some form `F`.
///
/// A tag of its own keeps the small fields of a `Special` off the words of `F`, which would else be split into bytes.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Value<F = Ratio> {
    Finite(F),
    Special(Special),
}

/// What is not a finite number.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Special {
    /// It is a `pole` if finite operands gave it, as in a division by zero.
    Infinity { negative: bool, pole: bool },
    /// It is `invalid` if it is a signalling operand, or if the operation made it.
    Nan { negative: bool, invalid: bool },
}

impl Special {
    /// The result of an invalid operation.
    pub const INVALID: Self = Self::Nan { negative: false, invalid: true };

    /// An infinity that passes through.
    #[inline]
    pub const fn infinity(negative: bool) -> Self {
        Self::Infinity { negative, pole: false }
    }

    #[inline]
    pub const fn is_negative(self) -> bool {
        let (Self::Infinity { negative, .. } | Self::Nan { negative, .. }) = self;
        negative
    }
}

impl<F> Value<F> {
    #[inline]
    pub fn map<G>(self, change: impl FnOnce(F) -> G) -> Value<G> {
        match self {
            Self::Finite(finite) => Value::Finite(change(finite)),
            Self::Special(special) => Value::Special(special),
        }
    }
}

/// As much of a finite number as can be had without reading all of it.
#[derive(Clone, Copy)]
struct Outline {
    negative: bool,
    zero: bool,
}

impl NumberRef<'_> {
    /// Compares by value, whatever the types; `None` if either is a NaN. The zeros are equal. No flag is raised.
    #[inline]
    pub fn compare(self, other: NumberRef, _cx: &mut Context) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), NumberRef::Int(b)) => Some(a.compare(b)),
            (Self::BigInt(a), NumberRef::BigInt(b)) => Some(a.cmp(&b)),
            (Self::Rat(a), NumberRef::Rat(b)) => Some(a.cmp(&b)),
            _ => match (self.finite::<u128>(), other.finite()) {
                (Some(a), Some(b)) => Some(a.compare(&b)),
                _ => self.value().compare(&other.value()),
            },
        }
    }

    /// Whether the number is a NaN.
    pub fn is_nan(self) -> bool {
        matches!(self.outline(), Value::Special(Special::Nan { .. }))
    }

    /// Whether the number is a NaN that makes an operation on it invalid.
    pub fn is_signalling(self) -> bool {
        matches!(self.outline(), Value::Special(Special::Nan { invalid: true, .. }))
    }

    /// Whether the number is an infinity.
    pub fn is_infinite(self) -> bool {
        matches!(self.outline(), Value::Special(Special::Infinity { .. }))
    }

    /// Whether the number is a zero of either sign.
    pub fn is_zero(self) -> bool {
        matches!(self.outline(), Value::Finite(Outline { zero: true, .. }))
    }

    /// Whether the number is negative, or is -0 or a NaN with a sign.
    pub fn is_sign_negative(self) -> bool {
        match self.outline() {
            Value::Finite(outline) => outline.negative,
            Value::Special(special) => special.is_negative(),
        }
    }

    /// The floor of the binary logarithm of the magnitude; `None` for zeros, infinities and NaNs.
    pub fn log2(self, _cx: &mut Context) -> Option<i64> {
        match self.value() {
            Value::Finite(ratio) if !ratio.is_zero() => Some(ratio.log2()),
            _ => None,
        }
    }

    /// The exact value.
    pub(in crate::num) fn value(self) -> Value {
        match self {
            Self::Rat(rat) => {
                let numerator = Dyadic::new(rat.numerator.negative, Natural::new(rat.numerator.magnitude), 0);
                Value::Finite(Ratio { numerator, denominator: Natural::new(rat.denominator) })
            }
            Self::Float(limbs, format) if format.is_pair() => double_double::value(limbs),
            _ => self.load().expect("limbs hold any dyadic number").map(Ratio::from),
        }
    }

    /// The exact value; `None` for a fraction, a pair, and what is too long for `M`.
    #[inline(always)]
    pub(super) fn load<M: Magnitude>(self) -> Option<Value<Dyadic<M>>> {
        Some(Value::Finite(match self {
            Self::Int(int) => Dyadic::new(int.is_negative(), M::of(int)?, 0),
            Self::Fixed(raw, scale) => Dyadic::new(raw.is_negative(), M::of(raw)?, -i64::from(scale)),
            Self::Float(limbs, format) => return format.decode(limbs),
            Self::BigInt(int) => Dyadic::new(int.negative, M::from_limbs(int.magnitude)?, 0),
            Self::Rat(_) => return None,
            Self::BigFloat(float) if float.infinite => return Some(Value::Special(Special::infinity(float.negative))),
            Self::BigFloat(float) => Dyadic::new(float.negative, M::from_limbs(float.significand)?, float.exponent),
        }))
    }

    fn outline(self) -> Value<Outline> {
        fn of<M: Magnitude>(value: Dyadic<M>) -> Outline {
            Outline { negative: value.negative, zero: value.is_zero() }
        }
        let (negative, zero) = match self {
            Self::Int(int) | Self::Fixed(int, _) => (int.is_negative(), int.is_zero()),
            Self::BigInt(int) => (int.negative, int.is_zero()),
            Self::Rat(rat) => (rat.numerator.negative, rat.numerator.is_zero()),
            Self::BigFloat(float) if !float.infinite => (float.negative, float.significand.is_empty()),
            Self::Float(..) | Self::BigFloat(_) => {
                let on_words = self.load::<u128>().map(|value| value.map(of));
                return on_words.unwrap_or_else(|| self.value().map(|ratio| of(ratio.numerator)));
            }
        };
        Value::Finite(Outline { negative, zero })
    }
}
