//! Any number type: what its values stand for, and how an exact result is fitted into it.

use super::float::Float;
use super::real::{Exact, Magnitude, Real, log2, power_of_two};
use super::rounding::{Bracket, Candidate, Position, Rounder, round_at};
use super::{Operand, Outcome};
use crate::common::value::Value;
use apvm::num::{
    ApInt, ApsInt, BigInt, BigIntRef, BigRat, Flags, IntType, NumberError, NumberType, Overflow, Rounding,
};

/// The precision of a `bigfloat` where nothing gives one. No type tested needs more to be exact.
const BIGFLOAT_BITS: i64 = 256;

pub struct Number {
    pub ty: NumberType,
    float: Option<Float>,
}

pub fn raised_if(condition: bool, flags: Flags) -> Flags {
    if condition { flags } else { Flags::NONE }
}

/// The number modulo 2^`count`.
pub fn low_bits(number: &BigInt, count: u64) -> BigInt {
    number - (number >> count << count)
}

fn bits_of(pattern: &BigInt, width: u32) -> ApInt {
    ApInt::from_limbs(width, pattern.view().magnitude).unwrap()
}

pub fn encoding(pattern: &BigInt, width: u32) -> Value {
    Value::Bits(bits_of(pattern, width))
}

/// The bits of a number that has a width, read as unsigned.
fn pattern(value: &Value) -> BigInt {
    let bits = match value {
        Value::Bits(bits) => bits.clone(),
        other => other.int().clone().into_bits(),
    };
    BigIntRef::new(false, bits.limbs()).into()
}

impl Number {
    pub fn new(ty: NumberType) -> Self {
        Self { ty, float: if let NumberType::Float(float) = ty { Some(Float::new(float)) } else { None } }
    }

    /// For an integer with a width or fixed point, the integer that counts its units.
    pub fn raw(&self) -> Option<IntType> {
        match self.ty {
            NumberType::Int(int) => Some(int),
            NumberType::Fixed(fixed) => Some(fixed.raw()),
            _ => None,
        }
    }

    pub fn rounding(&self) -> Rounding {
        match self.ty {
            NumberType::Float(float) => float.rounding(),
            NumberType::BigInt(rounding) => rounding,
            _ => self.raw().map_or(Rounding::NearestEven, IntType::rounding),
        }
    }

    /// The exponent of the unit in the last place, for numbers of this size. A `rat` has none, and answers 0.
    pub fn last_place(&self, real: &Real) -> i64 {
        match (self.ty, &self.float, &real.magnitude) {
            (NumberType::Fixed(fixed), ..) => (-fixed.scale()).into(),
            (_, Some(float), Magnitude::Finite(magnitude)) => float.last_place(magnitude),
            (NumberType::BigFloat, _, Magnitude::Finite(magnitude)) if !magnitude.is_zero() => {
                log2(magnitude) + 1 - BIGFLOAT_BITS
            }
            _ => 0,
        }
    }

    pub fn operand(&self, value: Value) -> Operand {
        let real = match (&value, &self.float, self.raw()) {
            (Value::Big(exact), ..) => exact.clone().into(),
            (_, Some(float), _) => float.decode(&pattern(&value)),
            (_, _, raw) => {
                let (bits, raw) = (pattern(&value), raw.expect("the type has a width"));
                let sign = i64::from(raw.is_signed() && bits.bit(u64::from(raw.width()) - 1));
                let units = Real::from(BigRat::from(bits - (BigInt::from(sign) << u64::from(raw.width()))));
                units.scaled(self.last_place(&units))
            }
        };
        Operand { ty: self.ty, value, real }
    }

    /// A conversion, by any mode.
    pub fn fit(&self, real: &Real, rounder: Rounder) -> Outcome {
        self.bracket(Exact::passing(real.clone())).pick(rounder).clone()
    }

    pub(super) fn bracket(&self, exact: Exact) -> Bracket {
        let Exact { real, flags, cancelled } = exact;
        if self.float.as_ref().is_some_and(|float| float.excludes(&real)) {
            return self.bracket(Exact::invalid()).raising(flags);
        }
        let Magnitude::Finite(magnitude) = &real.magnitude else {
            return Bracket::only(self.fit_special(&real, flags).into());
        };
        if self.ty == NumberType::Rat {
            return Bracket::only(Ok((Value::Big(real.fraction().unwrap()), flags)).into());
        }
        let place = self.last_place(&real);
        let around = |negative| {
            let position = Position::new(negative, magnitude, place);
            Bracket::around(position, |units, inexact| self.fit_units(negative, units, place, inexact))
        };
        let bracket = around(real.negative);
        if cancelled { bracket.or_rounding_down(around(true)) } else { bracket }.raising(flags)
    }

    fn fit_units(&self, negative: bool, units: &BigInt, place: i64, inexact: bool) -> Candidate {
        if let Some(float) = &self.float {
            return float.fit_rounded(negative, BigRat::from(units.clone()) * power_of_two(place), inexact);
        }
        let (units, flags) = (if negative { -units } else { units.clone() }, raised_if(inexact, Flags::INEXACT));
        Candidate::from(match self.ty {
            NumberType::BigInt(_) => Ok((Value::Big(units.into()), flags)),
            NumberType::BigFloat => {
                Ok((Value::BigFloat { negative, finite: Some(BigRat::from(units) * power_of_two(place)) }, flags))
            }
            _ if self.clamp(&units) == units => Ok((self.wrap(&units), flags)),
            _ => self.out_of_range(&units, Flags::OVERFLOW | Flags::INEXACT),
        })
    }

    fn fit_special(&self, real: &Real, flags: Flags) -> Outcome {
        match (&self.float, self.raw()) {
            (Some(float), _) => float.fit_special(real, flags),
            (_, Some(raw)) => {
                // A multiple of 2^width stands for an infinity: it wraps to zero, and is past the limit on its side.
                let sign = if real.is_nan() { 0 } else { 1 - 2 * i64::from(real.negative) };
                self.out_of_range(&(BigInt::from(sign) << u64::from(raw.width())), flags | Flags::INVALID)
            }
            _ if real.is_nan() => Err(NumberError::Invalid),
            _ if self.ty == NumberType::BigFloat => {
                Ok((Value::BigFloat { negative: real.negative, finite: None }, flags))
            }
            _ if flags == Flags::DIV_BY_ZERO => Err(NumberError::DivisionByZero),
            _ => Err(NumberError::Infinite),
        }
    }

    fn out_of_range(&self, units: &BigInt, flags: Flags) -> Outcome {
        match self.raw().unwrap().overflow() {
            Overflow::Wrap => Ok((self.wrap(units), flags)),
            Overflow::Sat => Ok((self.wrap(&self.clamp(units)), flags)),
            Overflow::Trap => Err(NumberError::Overflow),
        }
    }

    fn clamp(&self, units: &BigInt) -> BigInt {
        let raw = self.raw().unwrap();
        let end = BigInt::from(1) << u64::from(raw.width() - u32::from(raw.is_signed()));
        units.clone().clamp(if raw.is_signed() { -&end } else { 0.into() }, end - 1)
    }

    /// The value of an integer with a width, or of fixed point, that has so many units modulo its range.
    pub fn wrap(&self, units: &BigInt) -> Value {
        let raw = self.raw().unwrap();
        let bits = low_bits(units, raw.width().into());
        match self.ty {
            NumberType::Fixed(fixed) => encoding(&bits, fixed.width()),
            _ => Value::Int(ApsInt::new(bits_of(&bits, raw.width()), raw.is_signed())),
        }
    }

    /// If the operand is a NaN of this format, all its other bits under the given sign.
    pub fn nan_with_sign(&self, operand: &Operand, negative: bool) -> Option<Value> {
        let (Some(float), NumberType::Float(source)) = (&self.float, operand.ty) else { return None };
        (operand.real.is_nan() && float.ty.format() == source.format()).then(|| {
            let flip = float.nan_sign() * i64::from(negative != operand.real.negative);
            encoding(&(pattern(&operand.value) ^ flip), source.format().width())
        })
    }

    /// The next value up or down. In a float, only an invalid operation raises a flag.
    pub(super) fn neighbour(&self, real: &Real, down: bool) -> Bracket {
        let least_step = Real::finite(down, power_of_two(self.last_place(&BigRat::from(0).into())));
        let Some(float) = &self.float else { return self.bracket(real.sum(&least_step)) };
        let direction = if down { Rounding::Down } else { Rounding::Up };
        let next = match real.magnitude {
            Magnitude::Finite(_) => {
                let nudged = real.sum(&least_step.scaled(-1)).real;
                round_at(&nudged, self.last_place(&nudged), direction.into())
            }
            Magnitude::Infinite if real.negative != down => Real::finite(real.negative, float.largest.clone()),
            _ => real.clone(),
        };
        Bracket::only(self.fit(&next, direction.into()).into()).keeping(Flags::INVALID)
    }
}
