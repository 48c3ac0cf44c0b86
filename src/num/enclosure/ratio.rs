//! Finite numbers of any type, held exactly. Their powers of two are kept apart, so a huge exponent costs nothing.

use std::cmp::Ordering;

use super::Ball;
use crate::num::{BigFloat, BigFloatRef, BigInt, BigIntRef, Context, MAX_PRECISION, NumberMut, NumberRef, Rounding};

/// `significand` × 2^`exponent`, where the significand is odd, or both are zero.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Dyadic {
    pub significand: BigInt,
    pub exponent: i64,
}

impl Dyadic {
    pub fn new(integer: BigInt, exponent: i64) -> Self {
        match integer.trailing_zeros() {
            _ if integer.is_zero() => Self { significand: integer, exponent: 0 },
            0 => Self { significand: integer, exponent },
            twos => Self { significand: integer >> twos, exponent: exponent + twos as i64 },
        }
    }

    /// Whether the magnitude is one.
    pub fn is_unit(&self) -> bool {
        self.significand.bit_len() == 1 && self.exponent == 0
    }

    /// The magnitude is below 2^`top`, and unless it is zero, at least half of that.
    pub fn top(&self) -> i64 {
        self.exponent + self.significand.bit_len() as i64
    }

    /// As an operand.
    pub fn number(&self) -> NumberRef<'_> {
        let BigIntRef { negative, magnitude } = self.significand.view();
        NumberRef::BigFloat(BigFloatRef {
            negative,
            infinite: false,
            significand: magnitude,
            exponent: self.exponent,
            precision: self.significand.bit_len().max(1) as u32,
            rounding: Rounding::NearestEven,
            accuracy: Ordering::Equal,
        })
    }

    pub fn ball(&self, bits: u64) -> Ball {
        Ball::exact(self.significand.clone()).scaled(self.exponent).shortened(bits)
    }
}

/// A fraction in lowest terms, whose denominator is odd and positive.
#[derive(Clone, Debug)]
pub struct Ratio {
    pub numerator: Dyadic,
    pub denominator: BigInt,
}

impl Ratio {
    /// The value of a finite number. Zero loses its sign.
    pub fn of(number: NumberRef, cx: &mut Context) -> Self {
        let scaled = |integer, exponent| Dyadic::new(integer, exponent).into();
        match number {
            NumberRef::Int(int) => scaled(int.into(), 0),
            NumberRef::Fixed(raw, scale) => scaled(raw.into(), -i64::from(scale)),
            NumberRef::BigInt(int) => scaled(int.into(), 0),
            NumberRef::BigFloat(float) => {
                scaled(BigIntRef::new(float.negative, float.significand).into(), float.exponent)
            }
            NumberRef::Rat(rat) => {
                let (numerator, denominator) = rat.parts();
                let denominator = Dyadic::new(denominator.into(), 0);
                Self {
                    numerator: Dyadic::new(numerator.into(), -denominator.exponent),
                    denominator: denominator.significand,
                }
            }
            NumberRef::Float(..) => {
                let mut float = BigFloat::default();
                let unpacked = float
                    .reset(MAX_PRECISION, Rounding::NearestEven)
                    .and_then(|()| NumberMut::BigFloat(&mut float).convert(number, cx));
                unpacked.expect("every finite float is a big float");
                Self::of(NumberRef::BigFloat(float.view()), cx)
            }
        }
    }

    pub fn is_negative(&self) -> bool {
        self.numerator.significand.is_negative()
    }

    /// The value, if it is a binary fraction.
    pub fn dyadic(&self) -> Option<&Dyadic> {
        (self.denominator == BigInt::ONE).then_some(&self.numerator)
    }

    /// The magnitude is below 2^`top`, and unless it is zero, above a quarter of that.
    pub fn top(&self) -> i64 {
        self.numerator.top() + 1 - self.denominator.bit_len() as i64
    }

    pub fn abs(mut self) -> Self {
        if self.is_negative() {
            self.numerator.significand.negate();
        }
        self
    }

    /// One over a positive value.
    pub fn inverse(self) -> Self {
        let Dyadic { significand, exponent } = self.numerator;
        Self { numerator: Dyadic::new(self.denominator, -exponent), denominator: significand }
    }

    pub fn ball(&self, bits: u64) -> Option<Ball> {
        let numerator = self.numerator.ball(bits);
        if self.dyadic().is_some() { Some(numerator) } else { numerator.over(&self.denominator_ball(bits), bits) }
    }

    pub fn denominator_ball(&self, bits: u64) -> Ball {
        Ball::exact(self.denominator.clone()).shortened(bits)
    }
}

impl From<Dyadic> for Ratio {
    fn from(numerator: Dyadic) -> Self {
        Self { numerator, denominator: BigInt::ONE }
    }
}
