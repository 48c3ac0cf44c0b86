//! Operands at which arithmetic goes wrong: the edges of their own type, and those whose result is at an edge of its.

use crate::common::rule::Operand;
use crate::common::rule::number::Number;
use crate::common::rule::real::{Real, power_of_two};
use crate::common::value::Value;
use crate::types::pick;
use apvm::num::{ApInt, BigInt, BigRat, FloatType, NumberType, Rounding};
use fastrand::Rng;

/// Operands for one case. Those that are `given` stay.
pub fn choose(
    rng: &mut Rng,
    mnemonic: &str,
    result: &Number,
    types: &[Number],
    given: &[Option<Operand>],
) -> Vec<Operand> {
    let mut operands: Vec<Operand> = Vec::new();
    for (index, (ty, given)) in types.iter().zip(given).enumerate() {
        let is_last = index + 1 == types.len();
        let wanted = match rng.u8(..4) {
            _ if index == 1 && matches!(mnemonic, "scalb" | "shl" | "shr") => Some(count(rng, mnemonic)),
            0 | 1 if is_last => solve(mnemonic, &operands, &near_boundary(rng, result)),
            2 if index > 0 => Some(related(rng, &types[0], &operands[0].real)),
            _ => None,
        };
        let operand = given.clone().or_else(|| nearest(rng, ty, &wanted?));
        operands.push(operand.unwrap_or_else(|| edge(rng, ty)));
    }
    operands
}

fn count(rng: &mut Rng, mnemonic: &str) -> Real {
    let reach = pick(rng, &[3, 70, 300]);
    BigRat::from(rng.i64(if mnemonic == "scalb" { -reach } else { 0 }..=reach)).into()
}

/// The last operand that would give this result.
fn solve(mnemonic: &str, others: &[Operand], result: &Real) -> Option<Real> {
    let less = |a: &Real, b: &Real| a.sum(&b.with_sign(!b.negative)).real;
    Some(match (mnemonic, others) {
        ("sqrt", _) => result.product(result).real,
        (_, []) => result.clone(),
        ("add", [a]) => less(result, &a.real),
        ("sub", [a]) => less(&a.real, result),
        ("mul", [a]) => result.quotient(&a.real).real,
        ("div", [a]) => a.real.quotient(result).real,
        ("fma", [a, b]) => less(result, &a.real.product(&b.real).real),
        _ => return None,
    })
}

/// A value of the type or a tie between two, or a hair beside one of those.
fn near_boundary(rng: &mut Rng, ty: &Number) -> Real {
    let value = edge(rng, ty).real;
    let hair = power_of_two(-rng.i64(2..100)) * rng.i64(-1..=1);
    let offset = Real::from(power_of_two(-1) * rng.i64(-2..=2) + hair);
    value.sum(&offset.scaled(ty.last_place(&value))).real
}

/// A number that ties, cancels or just misses when it meets `other`.
fn related(rng: &mut Rng, ty: &Number, other: &Real) -> Real {
    let steps = Real::from(BigRat::from(rng.i64(-4..=4))).scaled(ty.last_place(other) - rng.i64(0..=2));
    match rng.u8(..3) {
        0 => steps,
        1 => other.sum(&steps).real.with_sign(rng.bool()),
        _ => other.scaled(rng.i64(-3..=3)).with_sign(rng.bool()),
    }
}

/// A value of the type beside the number, unless fitting it panics or it has no literal.
fn nearest(rng: &mut Rng, ty: &Number, real: &Real) -> Option<Operand> {
    let (value, _) = ty.fit(real, pick(rng, &Rounding::DETERMINISTIC).into()).ok()?;
    let value = if let Value::BigFloat { finite, .. } = value { Value::Big(finite?) } else { value };
    // The model's `bigfloat` does not grow to hold a longer integer.
    let too_long =
        matches!((&value, ty.ty), (Value::Big(int), NumberType::BigInt(_)) if int.numerator().bit_len() > 250);
    (!too_long).then(|| ty.operand(value))
}

/// Up to `width` bits, in long runs more often than not.
fn bits(rng: &mut Rng, width: u32) -> BigInt {
    let ones = |count: u32| (BigInt::from(1) << u64::from(count)) - 1;
    let noise = (0..width.div_ceil(64)).fold(BigInt::from(0), |high, _| high << 64 | BigInt::from(rng.u64(..)));
    let pattern = match rng.u8(..7) {
        0 => rng.i64(-3..=3).into(),
        1 => ones(width.saturating_sub(1)) + rng.i64(-1..=2),
        2 => ones(rng.u32(..=width)) ^ ones(rng.u32(..=width)),
        3 => noise << u64::from(rng.u32(..=width)),
        4 => (noise & ones(rng.u32(..=width))) * pick(rng, &[1, -1]),
        _ => noise,
    };
    pattern & ones(width)
}

pub fn edge(rng: &mut Rng, ty: &Number) -> Operand {
    loop {
        let whole = BigRat::from(bits(rng, 130) * pick(rng, &[1, -1]));
        let real = match (ty.ty, ty.raw()) {
            (_, Some(raw)) => return ty.operand(ty.wrap(&bits(rng, raw.width()))),
            (NumberType::Float(float), _) if rng.u8(..8) == 0 => match special(rng, float) {
                Some(special) => return ty.operand(special),
                None => continue,
            },
            (NumberType::Float(float), _) => finite_float(rng, float),
            (NumberType::Rat, _) => (whole / BigRat::from(bits(rng, 70) + 1)).into(),
            _ => Real::from(whole).scaled(rng.i64(-150..50)),
        };
        if let Some(operand) = nearest(rng, ty, &real) {
            return operand;
        }
    }
}

fn finite_float(rng: &mut Rng, float: FloatType) -> Real {
    let format = float.format();
    let (least, greatest, precision) = (format.min_exponent(), format.max_exponent(), format.precision() as i32);
    let exponent = match rng.u8(..8) {
        0 => least - rng.i32(0..=precision),
        1 => least + rng.i32(-1..=1),
        2 => greatest - rng.i32(0..=1),
        3 => rng.i32(least..=greatest),
        4 => rng.i32(-130..=130).clamp(least, greatest),
        _ => rng.i32(-4..=precision + 1).clamp(least, greatest),
    };
    let fraction = BigRat::from(bits(rng, format.precision() - 1)) * power_of_two((1 - precision).into());
    Real::finite(rng.bool(), fraction + 1).scaled(exponent.into())
}

/// A zero, an infinity, a NaN or a subnormal, whatever the type's modes would make of them.
fn special(rng: &mut Rng, float: FloatType) -> Option<Value> {
    let (format, negative) = (float.format(), rng.bool());
    let plain = Number::new(NumberType::Float(FloatType::new(format)));
    let subnormal = power_of_two((format.min_exponent() - rng.i32(1..=format.precision() as i32)).into());
    let reals =
        [Real::finite(negative, 0.into()), Real::finite(negative, subnormal), Real::infinity(negative), Real::NAN];
    let real = pick(rng, &reals);
    let operand = nearest(rng, &plain, &real)?;
    match operand.value {
        // A payload makes a signalling NaN of an infinity, and keeps a quiet one quiet.
        Value::Bits(bits) if format.has_infinity() && operand.real.fraction().is_none() && rng.bool() => {
            Some(Value::Bits(bits | ApInt::from_limbs(format.width(), &[1]).unwrap()))
        }
        _ => Some(plain.nan_with_sign(&operand, negative).unwrap_or(operand.value)),
    }
}
