//! Literals, which have no value until they get a type, and the spelling of values.

use super::lexer::{Kind, Token};
use super::number;
use crate::bytecode::{Type, TypeId, Types, Value};
use std::fmt::Write;

pub enum Literal {
    /// `r0`, the zero of any type.
    Zero,
    Nil,
    Bool(bool),
    /// As it was written, but for underscores.
    Number(String),
    String(Vec<u8>),
}

type Result<T> = std::result::Result<T, String>;

impl Literal {
    /// The literal that a token is by itself, if it is one.
    pub fn from_token(token: Token) -> Result<Option<Self>> {
        Ok(Some(match (token.kind, token.text) {
            (Kind::Name, "r0") => Self::Zero,
            (Kind::Name, "nil") => Self::Nil,
            (Kind::Name, "true" | "false") => Self::Bool(token.text == "true"),
            (Kind::Name, "inf" | "nan") | (Kind::Number, _) => Self::Number(token.text.replace('_', "")),
            (Kind::String, text) => Self::String(unescape(text)?),
            (Kind::Character, text) => {
                let bytes = unescape(text)?;
                let mut chars = str::from_utf8(&bytes).unwrap_or("").chars();
                match (&*bytes, chars.next(), chars.next()) {
                    ([byte], ..) => Self::Number(byte.to_string()),
                    (_, Some(only), None) => Self::Number(u32::from(only).to_string()),
                    _ => return Err("single quotes hold one character; a string has double quotes".into()),
                }
            }
            _ => return Ok(None),
        }))
    }

    /// The type that the literal has where nothing suggests one. `exact` asks for one that will not round it.
    pub fn default_type(&self, exact: bool) -> Result<TypeId> {
        Ok(match self {
            Self::Nil => return Err("this `nil` needs a type, as in `nil:[]u8`".into()),
            Self::Zero => TypeId::I64,
            Self::Bool(_) => TypeId::BOOL,
            Self::Number(text) => number::default_type(text, exact)?,
            Self::String(_) => TypeId::STRING,
        })
    }

    pub fn value(&self, types: &Types, ty: TypeId) -> Result<Value> {
        let found = match (self, &types[ty]) {
            (Self::Zero, _) => return Ok(Value::Zero),
            (Self::Nil, ty) if ty.has_nil() => return Ok(Value::Zero),
            (Self::Bool(truth), Type::Bool) => return Ok(if *truth { Value::True } else { Value::Zero }),
            (Self::String(bytes), Type::String) => return Ok(Value::String(bytes.clone())),
            (Self::Number(text), Type::Number(number)) => return number::parse(text, *number),
            (Self::Number(_), _) => "a number",
            (Self::Nil, _) => "nil",
            (Self::Bool(_), _) => "a bool",
            (Self::String(_), _) => "a string",
        };
        Err(format!("expected {}, found {found}", types.spell(ty)))
    }
}

fn unescape(text: &str) -> Result<Vec<u8>> {
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let mut chars = escape.chars();
        let letter = chars.next().unwrap_or('\\');
        let digit_count = match letter {
            'x' => 2,
            'u' => 4,
            'U' => 8,
            _ => 0,
        };
        let malformed = || format!("`\\{letter}` needs {digit_count} hexadecimal digits");
        let (digits, after) = chars.as_str().split_at_checked(digit_count).ok_or_else(malformed)?;
        let code =
            digits.chars().try_fold(0, |code, digit| Some(code << 4 | digit.to_digit(16)?)).ok_or_else(malformed)?;
        match letter {
            'n' => bytes.push(b'\n'),
            'r' => bytes.push(b'\r'),
            't' => bytes.push(b'\t'),
            '\\' | '"' | '\'' => bytes.push(letter as u8),
            'x' => bytes.push(code as u8),
            'u' | 'U' => {
                let c = char::from_u32(code).ok_or_else(|| format!("`\\{letter}{digits}` is not a character"))?;
                bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
            }
            _ => return Err(format!("unknown escape `\\{letter}`; a backslash is written `\\\\`")),
        }
        rest = after;
    }
    bytes.extend(rest.bytes());
    Ok(bytes)
}

pub fn spell_string(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    let escape = |text: &mut String, bytes: &[u8]| bytes.iter().for_each(|byte| _ = write!(text, "\\x{byte:02x}"));
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                '\n' | '\r' | '\t' | '\\' | '"' => text.extend(c.escape_default()),
                _ if c.is_control() || c == char::REPLACEMENT_CHARACTER => {
                    escape(&mut text, c.encode_utf8(&mut [0; 4]).as_bytes())
                }
                _ => text.push(c),
            }
        }
        escape(&mut text, chunk.invalid());
    }
    text + "\""
}

/// A literal that has this value in this type.
pub fn spell_value(value: &Value, ty: &Type) -> String {
    match (value, ty) {
        (_, Type::Number(number)) => number::spell(value, *number),
        (Value::String(bytes), _) => spell_string(bytes),
        (Value::True, _) => "true".into(),
        (_, Type::Bool) => "false".into(),
        (_, Type::String) => "\"\"".into(),
        (_, Type::Pointer(_) | Type::Slice(_) | Type::Function { .. } | Type::Any | Type::Map { .. }) => "nil".into(),
        (_, Type::Array { .. } | Type::Struct { .. }) => "r0".into(),
    }
}
