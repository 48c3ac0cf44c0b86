//! Names with a built-in meaning. Any other name, and any name between backquotes, is the program's own.

use crate::bytecode::{FloatType, Type};
use crate::num::{IntType, MAX_WIDTH};
use std::borrow::Cow;

pub fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

pub fn continues_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The 12 of `r12` or `s12`.
pub fn numbered(prefix: char, name: &str) -> Option<u32> {
    let digits = name.strip_prefix(prefix)?;
    let canonical = digits == "0" || digits.starts_with(|c| matches!(c, '1'..='9'));
    digits.parse().ok().filter(|_| canonical)
}

/// Whether the name stands for a value wherever it appears.
pub fn is_literal(name: &str) -> bool {
    matches!(name, "r0" | "true" | "false" | "nil" | "inf" | "nan")
}

/// The predeclared type of that name, or why there can be none.
pub fn builtin_type(name: &str) -> Option<Result<Type, String>> {
    let (width, signed) = match name {
        "bool" => return Some(Ok(Type::Bool)),
        "string" => return Some(Ok(Type::String)),
        "f32" => return Some(Ok(Type::Float(FloatType::F32))),
        "f64" => return Some(Ok(Type::Float(FloatType::F64))),
        _ => (name.strip_prefix(['i', 'u'])?, name.starts_with('i')),
    };
    if width.is_empty() || !width.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let int = width.parse().ok().and_then(|width| IntType::new(width, signed));
    Some(int.map(Type::Int).ok_or_else(|| format!("an integer has 1 to {MAX_WIDTH} bits")))
}

/// The name as the text form must write it.
pub fn spell_name(name: &str) -> Cow<'_, str> {
    let plain = name.starts_with(starts_name) && name.chars().all(continues_name);
    let reserved = is_literal(name) || name == "struct" || builtin_type(name).is_some();
    if plain && !reserved { name.into() } else { format!("`{name}`").into() }
}
