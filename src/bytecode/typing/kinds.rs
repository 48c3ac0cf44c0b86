//! The sets of types that the rules ask for.

use crate::bytecode::Type;
use crate::num::{IntType, NumberType};

/// A set of types, and its name in messages.
#[derive(Clone, Copy)]
pub struct Kind(pub &'static str, pub fn(&Type) -> bool);

pub const ANY: Kind = Kind("a value", |_| true);
pub const INTEGER: Kind = Kind("an integer", |ty| ty.as_int().is_some() || ty.is_bigint());
pub const SIZED_INTEGER: Kind = Kind("an integer with a width", |ty| ty.as_int().is_some());
pub const WORD: Kind = Kind("an integer of at most 64 bits", |ty| ty.as_int().is_some_and(|int| int.width() <= 64));
pub const WHOLE_BYTES: Kind =
    Kind("an integer of whole bytes", |ty| ty.as_int().is_some_and(|int| int.width() % 8 == 0));
pub const NUMBER: Kind = Kind("a number", |ty| ty.as_number().is_some());
pub const SIZED_NUMBER: Kind = Kind("a number with a width", |ty| ty.width_bits().is_some());
pub const BOUNDED: Kind =
    Kind("an integer with a width, or fixed point", |ty| SIZED_NUMBER.1(ty) && ty.as_float().is_none());
pub const SHIFTABLE: Kind = Kind("an integer or fixed point", |ty| BOUNDED.1(ty) || ty.is_bigint());
pub const ROUNDED: Kind = Kind("a number other than a rat", |ty| NUMBER.1(ty) && !RAT.1(ty));
pub const RAT: Kind = Kind("a rat", |ty| *ty == Type::Number(NumberType::Rat));
pub const BIGINT: Kind = Kind("a bigint", Type::is_bigint);
pub const BIGFLOAT: Kind = Kind("a bigfloat", |ty| *ty == Type::Number(NumberType::BigFloat));
pub const BITS: Kind = Kind("an integer or a bool", |ty| INTEGER.1(ty) || *ty == Type::Bool);
pub const ORDERED: Kind = Kind("a number or a string", |ty| matches!(ty, Type::Number(_) | Type::String));
pub const PRINTABLE: Kind = Kind("a bool, a number or a string", |ty| *ty == Type::Bool || ORDERED.1(ty));
pub const POINTER: Kind = Kind("a pointer", Type::is_pointer);
pub const SLICE: Kind = Kind("a slice", |ty| matches!(ty, Type::Slice(_)));
pub const SEQUENCE: Kind = Kind("a slice or a string", |ty| matches!(ty, Type::Slice(_) | Type::String));
pub const MAP: Kind = Kind("a map", |ty| matches!(ty, Type::Map { .. }));
pub const COLLECTION: Kind = Kind("a slice or a map", |ty| SLICE.1(ty) || MAP.1(ty));
pub const MEASURABLE: Kind = Kind("a slice, a string or a map", |ty| SEQUENCE.1(ty) || MAP.1(ty));
pub const FUNCTION: Kind = Kind("a function", |ty| matches!(ty, Type::Function { .. }));
pub const ACTION: Kind = Kind("func()", |ty| *ty == Type::Function { parameters: Vec::new(), results: Vec::new() });
pub const BOXED: Kind = Kind("any", |ty| *ty == Type::Any);
pub const U64: Kind = Kind("u64", |ty| ty.as_int() == IntType::new(64, false));
pub const CURSOR: Kind = Kind("u192", |ty| ty.as_int() == IntType::new(192, false));
pub const STRING_OR_NUMBER: Kind = Kind("a string or the number of one", |ty| *ty == Type::String || WORD.1(ty));
