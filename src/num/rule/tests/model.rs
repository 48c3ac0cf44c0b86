//! The one rule, slowly and obviously: numbers are fractions in lowest terms, and nothing is ever cut short.

use fastrand::Rng;

use crate::num::model::{Exact, edgy_limbs};
use crate::num::*;

impl Exact for BigInt {
    fn from_bits(bits: impl Iterator<Item = bool>) -> Self {
        let bits: Vec<bool> = bits.collect();
        bits.iter().rfold(Self::from(-i64::from(bits[bits.len() - 1])), |high, &bit| high * 2 + i64::from(bit))
    }

    fn bit(&self, index: u32) -> bool {
        self.bit(index.into())
    }

    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    fn negated(&self) -> Self {
        -self
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn floor(&self, divisor: &Self) -> Self {
        self.div_rem_euclid(divisor).unwrap().0
    }
}

pub fn power_of_two(exponent: i64) -> BigRat {
    BigRat::from(2).pow(exponent).unwrap()
}

fn log2(x: &BigRat) -> i64 {
    let guess = x.numerator().bit_len() as i64 - x.denominator().bit_len() as i64;
    guess - i64::from(x.abs() < power_of_two(guess))
}

/// The multiple of 2^`place` that the mode picks.
pub fn round(x: &BigRat, place: i64, mode: Rounding, draw: u64) -> BigRat {
    let scaled = x * power_of_two(-place);
    let (numerator, denominator) = (scaled.numerator(), scaled.denominator());
    let units = if mode == Rounding::Stochastic {
        let fraction = ((numerator.abs() % denominator) << 64) / denominator;
        numerator / denominator + i64::from(BigInt::from(draw) < fraction) * if x.is_negative() { -1 } else { 1 }
    } else {
        numerator.rounded_quotient(denominator, mode)
    };
    BigRat::from(units) * power_of_two(place)
}

/// A fraction that no type in these tests can tell from the root.
pub fn root(x: &BigRat) -> BigRat {
    let scaled = x * power_of_two(2 * 1200);
    let floor = BigRat::from((scaled.numerator() / scaled.denominator()).sqrt().unwrap());
    let inexact = &floor * &floor != scaled;
    (floor + BigRat::new(i64::from(inexact), 2).unwrap()) * power_of_two(-1200)
}

/// A number of any type, as an operand or as a destination.
#[derive(Clone, Debug)]
pub enum Number {
    Int(Vec<u64>, IntType),
    Fixed(Vec<u64>, FixedType),
    Float(Vec<u64>, FloatType),
    BigInt(BigInt, Rounding),
    Rat(BigRat),
    BigFloat(BigFloat),
}

impl Number {
    /// Of a random type with random modes. The widths crowd around the ends of one and two words.
    pub fn random(rng: &mut Rng) -> Self {
        let mode = rng.choice(Rounding::ALL.into_iter().chain([Rounding::Stochastic; 2]).collect::<Vec<_>>()).unwrap();
        let overflow = rng.choice(Overflow::ALL).unwrap();
        let width = rng.choice([2, 3, 8, 16, 24, 32, 53, 60, 63, 64, 65, 113, 124, 127, 128, 129, 300]).unwrap();
        let (signed, short) = (rng.bool(), rng.bool());
        let mut big = || BigInt::from(IntRef { limbs: &edgy_limbs(rng, if short { 1 } else { 5 }), signed });
        let (first, second) = (big(), big());
        let mut choices = rng.fork();
        let mut limbs = |ty: IntType, count| {
            let mut limbs = edgy_limbs(rng, ty.limb_count());
            ty.wrap(&mut limbs);
            limbs.resize(count, 0);
            limbs
        };
        match choices.u32(..11) {
            0 => {
                let ty = IntType::plain(width, signed).with_rounding(mode).with_overflow(overflow);
                Self::Int(limbs(ty, ty.limb_count()), ty)
            }
            1..=3 => {
                let ty = FixedType::new(width, choices.i32(-20..width as i32 + 20), signed).unwrap();
                let ty = ty.with_padding(choices.bool()).unwrap_or(ty).with_rounding(mode).with_overflow(overflow);
                Self::Fixed(limbs(ty.raw(), ty.limb_count()), ty)
            }
            4..=7 => {
                let specials =
                    choices.choice([Specials::Ieee, Specials::NoInf, Specials::UnsignedZero, Specials::NoNaN]);
                let exponent_bits = choices.u32(2..10);
                let format =
                    FloatFormat::new(exponent_bits, width.saturating_sub(exponent_bits + 1).max(1), specials.unwrap());
                let format = format.and_then(|format| format.with_bias(format.bias() + choices.i32(-2..3))).unwrap();
                let ty = FloatType::new(format).with_rounding(mode).with_overflow(overflow);
                let bits = limbs(IntType::plain(format.width(), false), format.limb_count());
                Self::Float(bits, ty.with_flush_to_zero(choices.u32(..4) == 0))
            }
            8 => Self::BigInt(first, mode),
            9 => Self::Rat(BigRat::new(first, second).unwrap_or_default()),
            _ => {
                let value = BigRat::from(first) * power_of_two(choices.i64(-400..100));
                Self::BigFloat(NumberRef::from(&value).to_big_float(width, mode).unwrap())
            }
        }
    }

    pub fn view(&self) -> NumberRef<'_> {
        match self {
            Self::Int(limbs, ty) => NumberRef::Int(ty.value(limbs)),
            Self::Fixed(limbs, ty) => NumberRef::Fixed(ty.raw().value(limbs), ty.scale()),
            Self::Float(limbs, ty) => NumberRef::Float(limbs, ty.format()),
            Self::BigInt(int, _) => int.into(),
            Self::Rat(rat) => rat.into(),
            Self::BigFloat(float) => float.into(),
        }
    }

    pub fn destination(&mut self) -> NumberMut<'_> {
        match self {
            Self::Int(limbs, ty) => NumberMut::Int(limbs, *ty),
            Self::Fixed(limbs, ty) => NumberMut::Fixed(limbs, *ty),
            Self::Float(limbs, ty) => NumberMut::Float(limbs, *ty),
            Self::BigInt(int, mode) => NumberMut::BigInt(int, *mode),
            Self::Rat(rat) => NumberMut::Rat(rat),
            Self::BigFloat(float) => NumberMut::BigFloat(float),
        }
    }

    /// `None` for an infinity or a NaN.
    pub fn value(&self) -> Option<BigRat> {
        let scaled = |int: BigInt, exponent: i64| Some(BigRat::from(int) * power_of_two(exponent));
        match self {
            Self::Int(limbs, ty) => scaled(ty.value(limbs).into(), 0),
            Self::Fixed(limbs, ty) => scaled(ty.raw().value(limbs).into(), (-ty.scale()).into()),
            Self::Float(limbs, ty) => decode(BigIntRef::new(false, limbs).into(), ty.format()),
            Self::BigInt(int, _) => scaled(int.clone(), 0),
            Self::Rat(rat) => Some(rat.clone()),
            Self::BigFloat(float) => {
                let BigFloatRef { negative, significand, exponent, .. } = float.view();
                scaled(BigIntRef::new(negative, significand).into(), exponent)
            }
        }
    }

    /// What stands for `x` in this number's type, the flags, and whether it traps.
    pub fn fit(&self, x: &BigRat, draw: u64) -> (Option<BigRat>, Flags, bool) {
        let in_range = |rounded: BigRat| (Some(rounded.clone()), Flags::INEXACT.when(rounded != *x), false);
        let overflowed = |result, mode| (result, Flags::OVERFLOW | Flags::INEXACT, mode == Overflow::Trap);
        let fixed = |raw: IntType, place: i64| {
            let rounded = round(x, place, raw.rounding(), draw);
            let limbs = (&rounded * power_of_two(-place)).numerator().fitted(raw).0;
            let fitted = BigRat::from(BigInt::from(raw.value(&limbs))) * power_of_two(place);
            if fitted == rounded { in_range(fitted) } else { overflowed(Some(fitted), raw.overflow()) }
        };
        match self {
            _ if x.is_zero() => in_range(x.clone()),
            Self::Int(_, ty) => fixed(*ty, 0),
            Self::Fixed(_, ty) => fixed(ty.raw(), (-ty.scale()).into()),
            Self::BigInt(_, mode) => in_range(round(x, 0, *mode, draw)),
            Self::Rat(_) => in_range(x.clone()),
            Self::BigFloat(float) => {
                in_range(round(x, log2(x) + 1 - i64::from(float.precision()), float.rounding(), draw))
            }
            Self::Float(_, ty) => {
                let format = ty.format();
                let unit = |binade: i64| binade + 1 - i64::from(format.precision());
                let (bottom, top) = (i64::from(format.min_exponent()), i64::from(format.max_exponent()));
                let rounded = round(x, unit(log2(x).max(bottom)), ty.rounding(), draw);
                let missing = if format.specials() == Some(Specials::NoInf) { 2 } else { 1 };
                let largest = power_of_two(top + 1) - power_of_two(unit(top)) * missing;
                if rounded.abs() > largest {
                    let inward = if x.is_negative() { Rounding::Up } else { Rounding::Down };
                    let stops = [Rounding::TowardZero, Rounding::ToOdd, inward].contains(&ty.rounding());
                    let clamps = stops || ty.overflow() == Overflow::Sat || !format.has_nan();
                    return overflowed(clamps.then(|| if x.is_negative() { -largest } else { largest }), ty.overflow());
                }
                let tiny = rounded.abs() < power_of_two(bottom);
                let (result, flags, _) =
                    in_range(if tiny && ty.flushes_to_zero() { BigRat::default() } else { rounded });
                (result, flags | Flags::UNDERFLOW.when(tiny && !flags.is_empty()), false)
            }
        }
    }
}

fn decode(bits: BigInt, format: FloatFormat) -> Option<BigRat> {
    let (fraction_bits, one) = (u64::from(format.precision()) - 1, BigInt::from(1));
    let sign = &one << (format.width() - 1).into();
    let rest = &bits % &sign;
    let (field, fraction) = ((&rest >> fraction_bits).view().to_i64().unwrap(), &rest % (&one << fraction_bits));
    let special = match format.specials().unwrap() {
        Specials::Ieee => field == (1 << format.exponent_bits()) - 1,
        Specials::NoInf => rest + 1 == sign,
        Specials::UnsignedZero => bits == sign,
        Specials::NoNaN => false,
    };
    let significand = BigRat::from(fraction) * power_of_two(-(fraction_bits as i64)) + i64::from(field != 0);
    let magnitude = significand * power_of_two(field.max(1) - i64::from(format.bias()));
    (!special).then(|| if bits >= sign { -magnitude } else { magnitude })
}
