//! Literals, which have no value until they get a type, and the spelling of values.

use super::lexer::{Kind, Token};
use crate::bytecode::{FloatType, Type, TypeId, Types, Value};
use crate::num::{IntRef, IntType, Scratch};
use std::fmt::Write;

pub enum Literal {
    /// `r0`, the zero of any type.
    Zero,
    Nil,
    Bool(bool),
    /// As it was written, but for underscores.
    Number(String),
    /// `nan`, or `nan(0x7fc00001)` with a whole encoding.
    Nan(Option<u64>),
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
            (Kind::Name, "nan") => Self::Nan(None),
            (Kind::Name, "inf") | (Kind::Number, _) => Self::Number(token.text.replace('_', "")),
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

    /// The type that the literal has where nothing suggests another.
    pub fn default_type(&self) -> Result<TypeId> {
        Ok(match self {
            Self::Nil => return Err("this `nil` needs a type, as in `nil:[]u8`".into()),
            Self::Bool(_) => TypeId::BOOL,
            Self::Number(text) if is_fractional(text) => TypeId::F64,
            Self::Zero | Self::Number(_) => TypeId::I64,
            Self::Nan(_) => TypeId::F64,
            Self::String(_) => TypeId::STRING,
        })
    }

    pub fn value(&self, types: &Types, ty: TypeId) -> Result<Value> {
        match (self, &types[ty]) {
            (Self::Zero, _) | (Self::Nil, Type::Pointer(_) | Type::Slice(_)) => Ok(Value::Zero),
            (Self::Bool(truth), Type::Bool) => Ok(if *truth { Value::True } else { Value::Zero }),
            (Self::String(bytes), Type::String) => Ok(Value::String(bytes.clone())),
            (Self::Number(text), Type::Int(int)) => {
                Ok(Value::from_int(IntRef { limbs: &parse_int(text, *int)?, signed: int.is_signed() }))
            }
            (Self::Number(text), Type::Float(float)) => parse_float(text, *float).map(Value::Float),
            (Self::Nan(bits), Type::Float(float)) => {
                let bits = bits.unwrap_or(float.default_nan());
                let is_nan = Value::Float(bits).fits(&types[ty]) && float.decode(bits).is_nan();
                if is_nan {
                    Ok(Value::Float(bits))
                } else {
                    Err(format!("{bits:#x} is not a NaN of {}", types.spell(ty)))
                }
            }
            _ => {
                let found = match self {
                    Self::Zero | Self::Number(_) | Self::Nan(_) => "a number",
                    Self::Nil => "nil",
                    Self::Bool(_) => "a bool",
                    Self::String(_) => "a string",
                };
                Err(format!("expected {}, found {found}", types.spell(ty)))
            }
        }
    }
}

/// The sign, radix and digits of a number.
fn split_number(text: &str) -> (&str, u32, &str) {
    let (sign, rest) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    match rest.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (sign, 16, digits),
        Some(("0o" | "0O", digits)) => (sign, 8, digits),
        Some(("0b" | "0B", digits)) => (sign, 2, digits),
        _ => (sign, 10, rest),
    }
}

fn is_fractional(text: &str) -> bool {
    matches!(split_number(text), (_, 10, digits) if digits == "inf" || digits.contains(['.', 'e', 'E']))
}

/// Long numbers are cut short in messages.
fn abridge(text: &str) -> String {
    if text.len() <= 48 { text.into() } else { format!("{}...", &text[..40]) }
}

fn parse_int(text: &str, int: IntType) -> Result<Vec<u64>> {
    let (sign, radix, digits) = split_number(text);
    let shown = abridge(text);
    if is_fractional(text) {
        return Err(format!("{int} needs a whole number in digits, not {shown}"));
    }
    if radix == 10 && digits.len() > 1 && digits.starts_with('0') {
        return Err(format!("{shown} could be decimal or octal; drop the leading zero, or write 0o"));
    }
    if digits.starts_with(['-', '+']) {
        return Err(format!("`{shown}` is not a number"));
    }
    let mut limbs = vec![0; int.limb_count()];
    match int.parse(&mut limbs, format!("{sign}{digits}").as_bytes(), radix, &mut Scratch::default()) {
        Ok(()) => Ok(limbs),
        Err(error) if error.is_out_of_range() => Err(format!("{shown} does not fit {int}, which holds {}", range(int))),
        Err(error) => Err(format!("`{shown}` is not a number: {error}")),
    }
}

fn range(int: IntType) -> String {
    match (int.is_signed(), int.width()) {
        (true, width @ ..=64) => format!("{} to {}", i64::MIN >> (64 - width), i64::MAX >> (64 - width)),
        (false, width @ ..=64) => format!("0 to {}", u64::MAX >> (64 - width)),
        (true, width) => format!("-2^{0} to 2^{0}-1", width - 1),
        (false, width) => format!("0 to 2^{width}-1"),
    }
}

fn parse_float(text: &str, float: FloatType) -> Result<u64> {
    let (_, _, digits) = split_number(text);
    let (bits, largest) = match float {
        FloatType::F32 => (text.parse::<f32>().map(|x| x.to_bits().into()), format!("{:e}", f32::MAX)),
        FloatType::F64 => (text.parse::<f64>().map(f64::to_bits), format!("{:e}", f64::MAX)),
    };
    match bits {
        Ok(bits) if digits == "inf" || float.decode(bits).is_finite() => Ok(bits),
        Ok(_) if digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') => {
            Err(format!("{} does not fit f{}, which holds -{largest} to {largest}", abridge(text), float.width_bits()))
        }
        _ => Err(format!("`{}` is not a decimal number", abridge(text))),
    }
}

/// A count or a length.
pub fn parse_u64(text: &str) -> Result<u64> {
    Ok(parse_int(text, IntType::U64)?[0])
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
        (Value::Zero, Type::Bool) => "false".into(),
        (Value::Zero, Type::Int(_)) => "0".into(),
        (Value::Zero, Type::Float(_)) => "0.0".into(),
        (Value::Zero, Type::String) => "\"\"".into(),
        (Value::Zero, Type::Pointer(_) | Type::Slice(_)) => "nil".into(),
        (Value::Zero, _) => "r0".into(),
        (Value::True, _) => "true".into(),
        (Value::String(bytes), _) => spell_string(bytes),
        (Value::Int(limbs), _) => {
            let int = IntRef { limbs, signed: true };
            let radix = if int.bit_len() <= 32 { 10 } else { 16 };
            let mut digits = Vec::new();
            int.write_text(radix, &mut digits, &mut Scratch::default());
            let mut text: String = digits.into_iter().map(char::from).collect();
            text.insert_str(usize::from(int.is_negative()), if radix == 16 { "0x" } else { "" });
            text
        }
        (&Value::Float(bits), &Type::Float(float)) if float.decode(bits).is_nan() => {
            if bits == float.default_nan() {
                "nan".into()
            } else {
                format!("nan({bits:#x})")
            }
        }
        (&Value::Float(bits), Type::Float(FloatType::F32)) => format!("{:?}", f32::from_bits(bits as u32)),
        (&Value::Float(bits), _) => format!("{:?}", f64::from_bits(bits)),
    }
}
