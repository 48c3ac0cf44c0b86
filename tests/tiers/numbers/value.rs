//! Random values of any number type, which crowd around ties, limits and special encodings.

use super::operation::{Operation, Role};
use super::types;
use crate::random::Random;
use apvm::num::*;
use fastrand::Rng;
use std::fmt::{self, Display, Formatter};

/// A value that a literal can stand for, so a `bigfloat` is a fraction.
#[derive(Clone)]
pub struct Number {
    ty: NumberType,
    limbs: Vec<u64>,
    integer: BigInt,
    ratio: BigRat,
}

type Computed = Result<(), NumberError>;

impl Number {
    fn zero(ty: NumberType) -> Self {
        let limbs = vec![0; types::width(ty).unwrap_or(0).div_ceil(64) as usize];
        Self { ty, limbs, integer: BigInt::ZERO, ratio: BigRat::ZERO }
    }

    /// The value of the type that is nearest to what `compute` finds.
    fn nearest(ty: NumberType, compute: impl FnOnce(NumberMut, &mut Context) -> Computed) -> Option<Self> {
        let mut number = Self::zero(ty);
        let out = match types::with_modes(ty, Rounding::NearestEven, Overflow::Sat) {
            NumberType::Int(int) => NumberMut::Int(&mut number.limbs, int),
            NumberType::Fixed(fixed) => NumberMut::Fixed(&mut number.limbs, fixed),
            NumberType::Float(float) => NumberMut::Float(&mut number.limbs, float.with_flush_to_zero(false)),
            NumberType::BigInt(rounding) => NumberMut::BigInt(&mut number.integer, rounding),
            NumberType::Rat | NumberType::BigFloat => NumberMut::Rat(&mut number.ratio),
        };
        compute(out, &mut Context::default()).ok().map(|()| number)
    }

    fn near(ty: NumberType, ratio: &BigRat) -> Self {
        Self::nearest(ty, |out, context| out.convert(NumberRef::Rat(ratio.view()), context)).unwrap_or(Self::zero(ty))
    }

    fn view(&self) -> NumberRef<'_> {
        let int = |ty: IntType| IntRef { limbs: &self.limbs, signed: ty.is_signed() };
        match self.ty {
            NumberType::Int(ty) => NumberRef::Int(int(ty)),
            NumberType::Fixed(fixed) => NumberRef::Fixed(int(fixed.raw()), fixed.scale()),
            NumberType::Float(float) => NumberRef::Float(&self.limbs, float.format()),
            NumberType::BigInt(_) => NumberRef::BigInt(self.integer.view()),
            NumberType::Rat | NumberType::BigFloat => NumberRef::Rat(self.ratio.view()),
        }
    }

    /// Its value, unless it is infinite or a NaN.
    fn exact(&self) -> Option<BigRat> {
        Self::nearest(NumberType::Rat, |out, context| out.convert(self.view(), context)).map(|number| number.ratio)
    }

    /// Itself or a neighbour.
    fn nudged(self, rng: &mut Rng) -> Self {
        let neighbour = match rng.u32(..6) {
            _ if matches!(self.ty, NumberType::Rat | NumberType::BigFloat) => None,
            0 => Self::nearest(self.ty, |out, context| out.next_up(self.view(), context)),
            1 => Self::nearest(self.ty, |out, context| out.next_down(self.view(), context)),
            _ => None,
        };
        neighbour.unwrap_or(self)
    }
}

/// As a literal, with no type.
impl Display for Number {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match (self.view(), types::width(self.ty)) {
            (NumberRef::Int(int), _) => BigInt::from(int).fmt(f),
            (_, Some(width)) => {
                let bits = BigInt::from(IntRef { limbs: &self.limbs, signed: false });
                write!(f, "0r{:x}", bits & all_ones(width))
            }
            (NumberRef::BigInt(int), _) => int.fmt(f),
            _ => self.ratio.fmt(f),
        }
    }
}

/// Any value of the type.
pub fn any(rng: &mut Rng, ty: NumberType) -> Number {
    match ty {
        NumberType::Float(float) if rng.one_in(3) => encoding(rng, float),
        _ => Number::near(ty, &landmark(rng, ty)).nudged(rng),
    }
}

/// A value for one operand, regardless of the others.
pub fn operand(rng: &mut Rng, operation: &Operation, index: usize) -> Number {
    let (ty, role) = operation.operands[index];
    let result = operation.result.unwrap_or(ty);
    let wanted = match role {
        Role::Within(low, high) => BigRat::from(rng.i32(low..=high)),
        // A big number would grow by all those places.
        Role::Places if rng.one_in(8) && types::width(result).is_some() => return any(rng, ty),
        Role::Places => {
            let most = rng.pick(&[8, 70, 300]);
            BigRat::from(rng.i32(-most / 4..=most))
        }
        Role::Divisor if rng.one_in(4) => power_of_two(rng.i32(-9..=66)),
        Role::Radicand if rng.bool() => landmark(rng, ty).abs(),
        _ if rng.one_in(4) => landmark(rng, result),
        _ => return any(rng, ty),
    };
    Number::near(ty, &wanted)
}

/// A value for one operand that, with the others, brings the exact result to a landmark or a comparison to a draw.
pub fn aimed(rng: &mut Rng, operation: &Operation, operands: &[Number], index: usize) -> Option<Number> {
    let (ty, Role::Plain | Role::Divisor | Role::Radicand) = operation.operands[index] else { return None };
    let target = landmark(rng, operation.result.unwrap_or(ty));
    let mut others = operands.to_vec();
    others.remove(index);
    let others = others.iter().map(Number::exact).collect::<Option<Vec<_>>>()?;
    let wanted = match (operation.mnemonic.trim_end_matches(".ov"), index, &others[..]) {
        ("add", _, [other]) => target - other,
        ("sub", 0, [other]) => target + other,
        ("sub", _, [other]) => other - target,
        ("mul", _, [other]) => target.try_div(other).ok()?,
        ("div", 0, [other]) => target * other,
        ("div", _, [other]) => other.try_div(&target).ok()?,
        ("rem" | "remainder" | "mod", 0, [other]) => other * BigRat::from(rng.i8(-9..=9)) * power_of_two(-1),
        ("fma", 2, [a, b]) => target - a * b,
        ("fma", _, [factor, addend]) => (target - addend).try_div(factor).ok()?,
        ("sqrt", ..) => &target * &target,
        (_, _, [other]) => other.clone(),
        _ => target,
    };
    Some(Number::near(ty, &wanted).nudged(rng))
}

fn all_ones(count: u32) -> BigInt {
    (BigInt::ONE << u64::from(count)) - BigInt::ONE
}

fn power_of_two(exponent: i32) -> BigRat {
    BigRat::from(2).pow(exponent.into()).expect("the exponent is modest")
}

/// So many bits, of which the low ones are often all zeros or all ones.
fn bits(rng: &mut Rng, count: u32) -> BigInt {
    let limbs: Vec<_> = (0..=count / 64).map(|_| rng.u64(..)).collect();
    let (noise, some) = (BigInt::from(IntRef { limbs: &limbs, signed: false }) & all_ones(count), rng.u32(..=count));
    let run = all_ones(rng.pick(&[0, some, some, count.saturating_sub(1), count]));
    if rng.bool() { noise | run } else { noise.and_not(&run) }
}

/// A number at or near which fitting into the type changes its mind: one of its values, a tie, or just out of range.
fn landmark(rng: &mut Rng, ty: NumberType) -> BigRat {
    let grid = |rng: &mut Rng, int: IntType, scale: i32| {
        let (most, some) = (int.width() - u32::from(int.is_signed()), rng.u32(..=int.width()));
        (rng.pick(&[most + 1, most, most, some, some, some / 2, some / 2, 2]), -scale, int.is_signed())
    };
    // The length of a count of units, the exponent of a unit, and whether negatives are in range.
    let (length, unit, signed) = match ty {
        _ if rng.one_in(16) => return BigRat::ZERO,
        _ if rng.one_in(8) => (rng.u32(..5), 0, true),
        NumberType::Int(int) => grid(rng, int, 0),
        NumberType::Fixed(fixed) => grid(rng, fixed.raw(), fixed.scale()),
        NumberType::BigInt(_) | NumberType::Rat if rng.one_in(4) => (rng.pick(&[64, 65, 128, 200]), 0, true),
        NumberType::BigInt(_) | NumberType::Rat => grid(rng, IntType::I64, 0),
        NumberType::BigFloat => (rng.pick(&[9, 64, 65, 256]), rng.i32(-300..=9), true),
        NumberType::Float(float) => {
            let (format, precision) = (float.format(), float.format().precision());
            let (least, greatest) = (format.min_exponent(), format.max_exponent());
            // Among the last are the words that are too long for an `f64`.
            let middling =
                [least..=greatest, -6..=6, -6..=64, 53..=64].map(|range| rng.i32(range).clamp(least, greatest));
            let (length, exponent) = match rng.u32(..8) {
                0 | 1 => (rng.u32(..=precision), least),
                2 | 3 => (precision, rng.pick(&[greatest, greatest, greatest + 1, least])),
                _ => (precision, rng.pick(&middling)),
            };
            (length, exponent + 1 - precision as i32, format.has_zero())
        }
    };
    let units = if length == 0 { BigInt::ZERO } else { bits(rng, length - 1) + (BigInt::ONE << u64::from(length - 1)) };
    let (over, under) = rng.pick(&[(0, 1), (0, 1), (0, 1), (1, 2), (1, 2), (1, 2), (1, 4), (1, 3)]);
    let mut units = BigRat::from(units) + BigRat::new(over, under).expect("the denominator is not zero");
    if rng.one_in(4) {
        units += power_of_two(-rng.i32(2..=70)) * BigRat::from(rng.pick(&[1, -1]));
    }
    let magnitude = units * power_of_two(unit);
    if rng.one_in(if signed { 2 } else { 8 }) { -magnitude } else { magnitude }
}

/// Any pattern, but most often a zero, a subnormal, the largest, an infinity or a NaN with some payload.
fn encoding(rng: &mut Rng, float: FloatType) -> Number {
    let (format, mut number) = (float.format(), Number::zero(NumberType::Float(float)));
    let (width, exponent_bits) = (format.width(), format.exponent_bits());
    let fraction_bits = width.saturating_sub(exponent_bits + 1);
    let (top, some) = ((1 << exponent_bits) - 1, rng.u32(..1 << exponent_bits));
    let head = rng.pick(&[0, 0, 1, top - 1, top, top, some]) | u32::from(rng.bool()) << exponent_bits;
    let fraction = if rng.one_in(3) { BigInt::ZERO } else { bits(rng, fraction_bits) };
    let pattern = ((BigInt::from(head) << u64::from(fraction_bits)) | fraction) & all_ones(width);
    let limbs = pattern.view().magnitude;
    number.limbs[..limbs.len()].copy_from_slice(limbs);
    if format.is_pair() {
        number.limbs.reverse();
    }
    number
}
