//! The tokens that all families share: integer types, bit patterns, counts and strings.

use crate::common::value::{Type, Value, int_type};
use apvm::num::{ApInt, ApsInt, IntType};

/// `s8` is signed. `u8` is not, and nor is `i8`, which leaves the sign to the operation.
pub fn integer_type(token: &str) -> IntType {
    int_type(token[1..].parse().expect("a width"), token.starts_with('s'))
}

/// Reads the digits itself, so that a fault in apvm's parser cannot hide one in its printer.
pub fn bits(ty: IntType, token: &str) -> ApInt {
    let digits = token.strip_prefix("0x").expect("a bit pattern").as_bytes();
    let limb = |digits| u64::from_str_radix(str::from_utf8(digits).unwrap(), 16).expect("hexadecimal digits");
    let limbs: Vec<_> = digits.rchunks(16).map(limb).collect();
    ApInt::from_limbs(ty.width(), &limbs).unwrap()
}

pub fn integer(ty: IntType, token: &str) -> ApsInt {
    ApsInt::new(bits(ty, token), ty.is_signed())
}

pub fn string(token: &str) -> &str {
    token.trim_matches('"')
}

/// An integer is a bit pattern, or a count in decimal.
pub fn value(ty: Type, token: &str) -> Value {
    match ty {
        Type::Bool => Value::Bool(token.parse::<u8>().expect("a flag") != 0),
        Type::Int(int) if token.starts_with("0x") => Value::Int(integer(int, token)),
        Type::Int(_) => Value::Int(token.parse::<i64>().expect("a count").into()),
        Type::F32 => Value::F32(bits(IntType::U64, token).limbs()[0] as u32),
        Type::F64 => Value::F64(bits(IntType::U64, token).limbs()[0]),
        Type::String => Value::String(string(token).into()),
    }
}

pub fn values(types: &[Type], tokens: &[&str]) -> Vec<Value> {
    assert_eq!(types.len(), tokens.len(), "the wrong number of values in {tokens:?}");
    types.iter().zip(tokens).map(|(&ty, token)| value(ty, token)).collect()
}
