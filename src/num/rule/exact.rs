//! What each operation means, with IEEE 754's rules for zeros, infinities and NaNs. Nothing here is fitted yet.

use std::cmp::Ordering;

use super::NumberMut;
use super::operand::Special::{self, Infinity, Nan};
use super::operand::Value::{self, Finite};
use super::ratio::Ratio;
use crate::num::NumberError;
use crate::num::modes::Rounder;

const INVALID: Value = Value::Special(Special::INVALID);

impl Value {
    pub fn is_nan(&self) -> bool {
        matches!(self, Self::Special(Nan { .. }))
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Finite(ratio) if ratio.is_zero())
    }

    pub fn is_negative(&self) -> bool {
        match self {
            Finite(ratio) => ratio.is_negative(),
            Self::Special(special) => special.is_negative(),
        }
    }

    pub fn with_sign(self, negative: bool) -> Self {
        match self {
            Finite(ratio) => Finite(ratio.with_sign(negative)),
            Self::Special(Infinity { pole, .. }) => Self::Special(Infinity { negative, pole }),
            Self::Special(Nan { invalid, .. }) => Self::Special(Nan { negative, invalid }),
        }
    }

    pub fn negated(self) -> Self {
        let negative = !self.is_negative();
        self.with_sign(negative)
    }

    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let rank = |value: &Self| match value {
            Finite(_) => Some(0),
            Self::Special(Infinity { negative, .. }) => Some(if *negative { -1 } else { 1 }),
            Self::Special(Nan { .. }) => None,
        };
        match (self, other) {
            (Finite(a), Finite(b)) => Some(a.compare(b)),
            _ => Some(rank(self)?.cmp(&rank(other)?)),
        }
    }

    /// Adds finite numbers with `add`.
    pub fn sum(
        self,
        other: Self,
        add: impl FnOnce(Ratio, Ratio) -> Result<Ratio, NumberError>,
    ) -> Result<Self, NumberError> {
        Ok(match (self, other) {
            (a, b) if let Some(nan) = a.nan_with(&b) => nan,
            (Finite(a), Finite(b)) => Finite(add(a, b)?),
            (Self::Special(a), Self::Special(b)) if a.is_negative() != b.is_negative() => INVALID,
            (Self::Special(infinity), _) | (_, Self::Special(infinity)) => Self::Special(infinity),
        })
    }

    pub fn product(self, other: Self) -> Self {
        match (self, other) {
            (a, b) if let Some(nan) = a.nan_with(&b) => nan,
            (Finite(a), Finite(b)) => Finite(a.product(b)),
            (a, b) if a.is_zero() || b.is_zero() => INVALID,
            (a, b) => Self::Special(Special::infinity(a.is_negative() != b.is_negative())),
        }
    }

    pub fn quotient(self, divisor: Self) -> Self {
        let negative = self.is_negative() != divisor.is_negative();
        match (self, divisor) {
            (a, b) if let Some(nan) = a.nan_with(&b) => nan,
            (Finite(a), Finite(b)) if !b.is_zero() => Finite(a.product(b.reciprocal())),
            (Finite(a), Finite(_)) if !a.is_zero() => Self::Special(Infinity { negative, pole: true }),
            (Finite(_), Self::Special(_)) => Finite(Ratio::zero(negative)),
            (Self::Special(_), Finite(_)) => Self::Special(Special::infinity(negative)),
            _ => INVALID,
        }
    }

    pub fn root(self, destination: &NumberMut) -> Result<Self, NumberError> {
        Ok(match self {
            a if a.is_nan() || a.is_zero() => a,
            a if a.is_negative() => INVALID,
            Finite(a) => Finite(a.root(destination)?),
            infinity => infinity,
        })
    }

    /// `self - divisor * q`, where `rounder` makes the integer `q` of the quotient. A zero has the sign of `self`.
    pub fn remainder(self, divisor: Self, rounder: Rounder, destination: &NumberMut) -> Result<Self, NumberError> {
        let (negative, quotient_negative) = (self.is_negative(), self.is_negative() != divisor.is_negative());
        let (a, b) = match (self, divisor) {
            (a, b) if let Some(nan) = a.nan_with(&b) => return Ok(nan),
            (Finite(a), Finite(b)) if !b.is_zero() => (a, b),
            (a @ Finite(_), Self::Special(_)) => return Ok(a),
            _ => return Ok(INVALID),
        };
        let (rest, odd, dropped) = a.truncated_remainder(b.clone())?;
        let rest = rest.with_sign(negative);
        let one_more = rounder.increments(dropped, quotient_negative, odd);
        Ok(Finite(if one_more { rest.sum(b.with_sign(!negative), destination)? } else { rest }))
    }

    /// The result of an operation on two operands, if either is a NaN.
    pub fn nan_with(&self, other: &Self) -> Option<Self> {
        let invalid = [self, other].iter().any(|value| matches!(value, Self::Special(Nan { invalid: true, .. })));
        (self.is_nan() || other.is_nan()).then_some(Self::Special(Nan { negative: false, invalid }))
    }
}
