//! Fractions with signed zeros, infinities and NaNs, and IEEE 754's arithmetic on them. Nothing here is fitted.

use super::rounding::{Rounder, round_at};
use Magnitude::{Finite, Infinite, Nan};
use apvm::num::{BigInt, BigRat, Flags, Rounding};
use std::cmp::Ordering;

/// A root is this exact, both relatively and absolutely: past the last place of any type tested, and past a draw.
const ROOT_BITS: i64 = 600;

#[derive(Clone, Debug)]
pub enum Magnitude {
    Finite(BigRat),
    Infinite,
    Nan { signalling: bool },
}

#[derive(Clone, Debug)]
pub struct Real {
    pub negative: bool,
    pub magnitude: Magnitude,
}

/// A result before it is fitted.
pub struct Exact {
    pub real: Real,
    pub flags: Flags,
    /// Whether it is a zero left by opposite terms, which is -0 when rounding down.
    pub cancelled: bool,
}

pub fn power_of_two(exponent: i64) -> BigRat {
    let power = BigInt::from(1) << exponent.unsigned_abs();
    if exponent < 0 { BigRat::new(1, power).unwrap() } else { power.into() }
}

/// The exponent of the leading bit of a positive number.
pub fn log2(number: &BigRat) -> i64 {
    let guess = number.numerator().bit_len() as i64 - number.denominator().bit_len() as i64;
    guess - i64::from(*number < power_of_two(guess))
}

impl Exact {
    pub fn new(real: Real, flags: Flags) -> Self {
        Self { real, flags, cancelled: false }
    }

    /// An operand that is the result. A NaN that signals is an invalid operation.
    pub fn passing(real: Real) -> Self {
        if matches!(real.magnitude, Nan { signalling: true }) { Self::invalid() } else { Self::new(real, Flags::NONE) }
    }

    pub fn invalid() -> Self {
        Self::new(Real::NAN, Flags::INVALID)
    }

    /// The result of an operation on two operands, if either is a NaN.
    fn nan(a: &Real, b: &Real) -> Option<Self> {
        let nans = [a, b].into_iter().filter(|real| real.is_nan());
        nans.map(|nan| Self::passing(nan.clone())).max_by_key(|exact| exact.flags.bits())
    }
}

impl From<BigRat> for Real {
    fn from(number: BigRat) -> Self {
        Self::finite(number.is_negative(), number.abs())
    }
}

impl Real {
    pub const NAN: Self = Self { negative: false, magnitude: Nan { signalling: false } };

    pub fn finite(negative: bool, magnitude: BigRat) -> Self {
        Self { negative, magnitude: Finite(magnitude) }
    }

    pub fn infinity(negative: bool) -> Self {
        Self { negative, magnitude: Infinite }
    }

    pub fn is_nan(&self) -> bool {
        matches!(self.magnitude, Nan { .. })
    }

    pub fn is_zero(&self) -> bool {
        matches!(&self.magnitude, Finite(magnitude) if magnitude.is_zero())
    }

    /// The value, if it is finite.
    pub fn fraction(&self) -> Option<BigRat> {
        let Finite(magnitude) = &self.magnitude else { return None };
        Some(if self.negative { -magnitude } else { magnitude.clone() })
    }

    /// The value of a small integer.
    pub fn count(&self) -> i64 {
        self.fraction().unwrap().numerator().try_into().unwrap()
    }

    pub fn with_sign(&self, negative: bool) -> Self {
        Self { negative, ..self.clone() }
    }

    pub fn scaled(&self, exponent: i64) -> Self {
        let Finite(magnitude) = &self.magnitude else { return self.clone() };
        Self::finite(self.negative, magnitude * power_of_two(exponent))
    }

    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let key = |real: &Self| match real.magnitude {
            Finite(_) => Some((0, real.fraction())),
            Infinite => Some((if real.negative { -1 } else { 1 }, None)),
            Nan { .. } => None,
        };
        Some(key(self)?.cmp(&key(other)?))
    }

    pub fn extreme(&self, other: &Self, greatest: bool, numbers_win: bool) -> Exact {
        match Exact::nan(self, other) {
            Some(nan) if !numbers_win || nan.flags == Flags::INVALID => nan,
            Some(_) => Exact::passing(if self.is_nan() { other } else { self }.clone()),
            None => {
                let order = self.compare(other).unwrap().then(other.negative.cmp(&self.negative));
                Exact::passing(if order.is_gt() == greatest { self } else { other }.clone())
            }
        }
    }

    pub fn sum(&self, other: &Self) -> Exact {
        let opposite = self.negative != other.negative;
        Exact::nan(self, other).unwrap_or_else(|| match (self.fraction(), other.fraction()) {
            (Some(a), Some(b)) => {
                let sum = Self::from(a + b);
                let cancelled = opposite && sum.is_zero();
                Exact { cancelled, ..Exact::passing(if opposite { sum } else { sum.with_sign(self.negative) }) }
            }
            (None, None) if opposite => Exact::invalid(),
            (None, _) => Exact::passing(self.clone()),
            (_, None) => Exact::passing(other.clone()),
        })
    }

    pub fn product(&self, other: &Self) -> Exact {
        let negative = self.negative != other.negative;
        Exact::nan(self, other).unwrap_or_else(|| match (&self.magnitude, &other.magnitude) {
            (Finite(a), Finite(b)) => Exact::passing(Self::finite(negative, a * b)),
            _ if self.is_zero() || other.is_zero() => Exact::invalid(),
            _ => Exact::passing(Self::infinity(negative)),
        })
    }

    pub fn fused(&self, factor: &Self, addend: &Self) -> Exact {
        let product = self.product(factor);
        let sum = product.real.sum(addend);
        Exact { flags: product.flags | sum.flags, ..sum }
    }

    pub fn quotient(&self, divisor: &Self) -> Exact {
        let negative = self.negative != divisor.negative;
        Exact::nan(self, divisor).unwrap_or_else(|| match (&self.magnitude, &divisor.magnitude) {
            (Finite(a), Finite(b)) if !b.is_zero() => Exact::passing(Self::finite(negative, a / b)),
            (Finite(a), Finite(_)) if !a.is_zero() => Exact::new(Self::infinity(negative), Flags::DIV_BY_ZERO),
            (Finite(_), Infinite) => Exact::passing(Self::finite(negative, 0.into())),
            (Infinite, Finite(_)) => Exact::passing(Self::infinity(negative)),
            _ => Exact::invalid(),
        })
    }

    pub fn remainder(&self, divisor: &Self, rounder: Rounder) -> Exact {
        Exact::nan(self, divisor).unwrap_or_else(|| match (self.fraction(), divisor.fraction()) {
            (Some(a), Some(b)) if !b.is_zero() => {
                let quotient = round_at(&(&a / &b).into(), 0, rounder).fraction().unwrap();
                let rest = Self::from(a - b * quotient);
                Exact::passing(if rest.is_zero() { rest.with_sign(self.negative) } else { rest })
            }
            (Some(_), None) => Exact::passing(self.clone()),
            _ => Exact::invalid(),
        })
    }

    pub fn modulo(&self, divisor: &Self) -> Exact {
        let rest = self.remainder(divisor, Rounding::TowardZero.into());
        match &rest.real {
            real if real.is_zero() => Exact::passing(real.with_sign(false)),
            real if real.negative && !real.is_nan() => real.sum(&divisor.with_sign(false)),
            _ => rest,
        }
    }

    /// The root of a fraction that is no square stands between two fractions too close to round differently.
    pub fn root(&self) -> Exact {
        match &self.magnitude {
            _ if self.is_nan() || self.is_zero() => Exact::passing(self.clone()),
            _ if self.negative => Exact::invalid(),
            Finite(square) => {
                let place = (log2(square) / 2).min(0) - ROOT_BITS;
                let scaled = square * power_of_two(-2 * place);
                let below = BigRat::from((scaled.numerator() / scaled.denominator()).sqrt().unwrap());
                let units = if &below * &below == scaled { below } else { below + power_of_two(-1) };
                Exact::passing(Self::from(units).scaled(place))
            }
            _ => Exact::passing(self.clone()),
        }
    }

    /// To a multiple of 2^`place`.
    pub fn rounded(&self, place: i64, direction: Rounding) -> Exact {
        let rounded = round_at(self, place, direction.into());
        if rounded.fraction() == self.fraction() {
            Exact::passing(rounded)
        } else {
            Exact::new(rounded, Flags::INEXACT)
        }
    }
}
