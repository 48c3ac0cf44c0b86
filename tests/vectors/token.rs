//! The tokens that families share: types, modes, bit patterns, big numbers, counts and strings.

use crate::common::value::{Type, Value, int_type};
use apvm::num::{ApFloat, ApInt, ApsInt, BigInt, BigIntRef, BigRat, FloatFormat, IntType, NumberType, Rounding};

/// `s8` is signed. `u8` is not, and nor is `i8`, which leaves the sign to the operation.
pub fn integer_type(token: &str) -> IntType {
    int_type(token[1..].parse().expect("a width"), token.starts_with('s'))
}

pub fn float_format(token: &str) -> FloatFormat {
    FloatFormat::from_name(token).expect("a float format")
}

pub fn rounding(token: &str) -> Option<Rounding> {
    Some(match token {
        "rne" => Rounding::NearestEven,
        "rna" => Rounding::NearestAway,
        "rtz" => Rounding::TowardZero,
        "raz" => Rounding::AwayFromZero,
        "rup" => Rounding::Up,
        "rdn" => Rounding::Down,
        _ => return None,
    })
}

/// Reads the digits itself, so that a fault in apvm's parser cannot hide one in its printer.
fn limbs(token: &str) -> Vec<u64> {
    let digits = token.strip_prefix("0x").expect("a bit pattern").as_bytes();
    let limb = |digits| u64::from_str_radix(str::from_utf8(digits).unwrap(), 16).expect("hexadecimal digits");
    digits.rchunks(16).map(limb).collect()
}

pub fn bits(width: u32, token: &str) -> ApInt {
    ApInt::from_limbs(width, &limbs(token)).unwrap()
}

pub fn float(format: FloatFormat, token: &str) -> ApFloat {
    ApFloat::from_bits(format, bits(format.width(), token))
}

/// A sign and a magnitude, as in `-0x1f`.
pub fn big_int(token: &str) -> BigInt {
    BigIntRef::new(token.starts_with('-'), &limbs(token.trim_start_matches('-'))).into()
}

/// `-0x1/0x3`, or a whole number.
pub fn big_rat(token: &str) -> BigRat {
    let (numerator, denominator) = token.split_once('/').unwrap_or((token, "0x1"));
    BigRat::new(big_int(numerator), big_int(denominator)).unwrap()
}

pub fn integer(ty: IntType, token: &str) -> ApsInt {
    ApsInt::new(bits(ty.width(), token), ty.is_signed())
}

pub fn string(token: &str) -> &str {
    token.trim_matches('"')
}

/// A number is in hexadecimal, unless it is a count.
pub fn value(ty: Type, token: &str) -> Value {
    match ty {
        Type::Bool => Value::Bool(token.parse::<u8>().expect("a flag") != 0),
        Type::Int(int) if token.starts_with("0x") => Value::Int(integer(int, token)),
        Type::Int(_) => Value::Int(token.parse::<i64>().expect("a count").into()),
        Type::F32 => Value::F32(bits(64, token).limbs()[0] as u32),
        Type::F64 => Value::F64(bits(64, token).limbs()[0]),
        Type::String => Value::String(string(token).into()),
        Type::Number(NumberType::Float(float)) => Value::Bits(bits(float.format().width(), token)),
        Type::Number(NumberType::Fixed(fixed)) => Value::Bits(bits(fixed.width(), token)),
        Type::Number(_) if token.contains("0x") => Value::Big(big_rat(token)),
        Type::Number(_) => Value::Big(token.parse::<i64>().expect("a count").into()),
    }
}

pub fn values(types: &[Type], tokens: &[&str]) -> Vec<Value> {
    assert_eq!(types.len(), tokens.len(), "the wrong number of values in {tokens:?}");
    types.iter().zip(tokens).map(|(&ty, token)| value(ty, token)).collect()
}
