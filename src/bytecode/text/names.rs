//! Names with a built-in meaning. Any other name, and any name between backquotes, is the program's own.

use crate::num::NumberType;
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

pub fn is_builtin_type(name: &str) -> bool {
    matches!(name, "bool" | "string" | "any" | "func" | "map") || NumberType::is_type_name(name)
}

/// The name as the text form must write it.
pub fn spell_name(name: &str) -> Cow<'_, str> {
    let plain = name.starts_with(starts_name) && name.chars().all(continues_name);
    let reserved = is_literal(name) || name == "struct" || is_builtin_type(name);
    if plain && !reserved { name.into() } else { format!("`{name}`").into() }
}
