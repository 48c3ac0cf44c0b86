//! `f32` and `f64`. Arithmetic is the host's in `f64`: that has more than twice the precision of an `f32`, so rounding
//! once more does no harm. Conversions to and from integers go through exact fractions and through decimal text.

use super::exact::{Exact, ZERO};
use super::{Outcome, fit, integer, overflow};
use crate::common::value::{Type, Value};
use apvm::num::{IntType, Overflow};

pub fn evaluate(mnemonic: &str, result: Type, operands: &[Value]) -> Outcome<Value> {
    let (first, a, b) = (&operands[0], || number(&operands[0]), || number(&operands[1]));
    let sign = if result == Type::F32 { 1 << 31 } else { 1 << 63 };
    Ok(match (mnemonic, result, first) {
        ("bitcast", ..) | ("convert", Type::F32, Value::F32(_)) | ("convert", Type::F64, Value::F64(_)) => {
            decode(encode(first), result)
        }
        ("neg", ..) => decode(encode(first) ^ sign, result),
        ("abs", ..) => decode(encode(first) & !sign, result),
        ("convert", Type::Int(ty), _) => to_integer(a(), ty)?,
        ("convert", _, Value::Int(int)) => {
            let decimal = integer::format(&Exact::of(int), 10);
            let nearest = if result == Type::F32 { decimal.parse::<f32>().map(f64::from) } else { decimal.parse() };
            round(nearest.unwrap(), result)
        }
        ("convert", ..) => round(a(), result),
        ("add", ..) => round(a() + b(), result),
        ("sub", ..) => round(a() - b(), result),
        ("mul", ..) => round(a() * b(), result),
        ("div", ..) => round(a() / b(), result),
        ("sqrt", ..) => round(a().sqrt(), result),
        ("min", ..) => round(minimum(a(), b()), result),
        ("max", ..) => round(-minimum(-a(), -b()), result),
        _ => panic!("the model has no `{mnemonic}` for floats"),
    })
}

pub fn number(float: &Value) -> f64 {
    match *float {
        Value::F32(bits) => f32::from_bits(bits).into(),
        _ => f64::from_bits(encode(float)),
    }
}

fn encode(value: &Value) -> u64 {
    match value {
        Value::F32(bits) => (*bits).into(),
        Value::F64(bits) => *bits,
        _ => value.int().value().limbs[0],
    }
}

fn decode(bits: u64, ty: Type) -> Value {
    match ty {
        Type::F32 => Value::F32(bits as u32),
        Type::F64 => Value::F64(bits),
        _ => Value::Int(Exact::new(bits).wrap(ty.int())),
    }
}

fn round(number: f64, ty: Type) -> Value {
    match (ty, number.is_nan()) {
        (Type::F32, true) => Value::F32(0x7fc0_0000),
        (Type::F32, false) => Value::F32((number as f32).to_bits()),
        (_, true) => Value::F64(0x7ff8_0000_0000_0000),
        (_, false) => Value::F64(number.to_bits()),
    }
}

fn minimum(a: f64, b: f64) -> f64 {
    if a.is_nan() || a < b || a == b && a.is_sign_negative() { a } else { b }
}

fn to_integer(number: f64, ty: IntType) -> Outcome<Value> {
    let (min, max) = Exact::limits(ty);
    let rounded = match ty.overflow() {
        _ if number.is_finite() => {
            let (numerator, denominator) = fraction(number);
            numerator.divide(&denominator, ty.rounding())
        }
        Overflow::Trap => return Err(overflow("convert", ty)),
        Overflow::Sat if number == f64::INFINITY => max,
        Overflow::Sat if number == f64::NEG_INFINITY => min,
        Overflow::Sat | Overflow::Wrap => ZERO,
    };
    fit("convert", &rounded, ty)
}

/// Doubling and halving are exact, so they find the fraction with no need to know the encoding.
fn fraction(mut finite: f64) -> (Exact, Exact) {
    let (mut doublings, mut halvings) = (0, 0);
    while finite.fract() != 0.0 {
        (finite, doublings) = (finite * 2.0, doublings + 1);
    }
    while finite.abs() > 1e18 {
        (finite, halvings) = (finite / 2.0, halvings + 1);
    }
    (Exact::new(finite as i64) * Exact::power_of_two(halvings), Exact::power_of_two(doublings))
}
