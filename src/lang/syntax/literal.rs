//! Checks literals and decodes them. Each function takes a whole token, with its quotes.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::ast::NumberKind;
use super::error::SyntaxError;
use crate::lang::source::Span;

pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// Why a character may not be written even in a literal. A NUL stands for bytes that could not be decoded.
pub fn forbidden(character: char) -> Option<&'static str> {
    match character {
        '\0' => Some("this is not valid UTF-8 text"),
        BYTE_ORDER_MARK => Some("a byte-order mark can only be at the start of a file"),
        _ => None,
    }
}

pub fn number(text: &str) -> Result<NumberKind, String> {
    if matches!(text.as_bytes(), [b'0'] | [b'1'..=b'9', ..]) && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(NumberKind::Integer);
    }
    let real = text.strip_suffix('i').unwrap_or(text);
    let (radix, digits) = match real.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &real[2..]),
        [b'0', b'o' | b'O', ..] => (8, &real[2..]),
        [b'0', b'b' | b'B', ..] => (2, &real[2..]),
        _ => (10, real),
    };
    let (mantissa, exponent) = match digits.split_once(if radix == 16 { ['p', 'P'] } else { ['e', 'E'] }) {
        Some((mantissa, exponent)) => (mantissa, Some(exponent.strip_prefix(['+', '-']).unwrap_or(exponent))),
        None => (digits, None),
    };
    // A separator may follow a prefix as it would a digit.
    let mantissa = mantissa.strip_prefix('_').filter(|rest| !rest.starts_with('.')).unwrap_or(mantissa);
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let is_float = exponent.is_some() || whole.len() < mantissa.len();
    let kind = match is_float {
        _ if real.len() < text.len() => NumberKind::Imaginary,
        true => NumberKind::Float,
        false => NumberKind::Integer,
    };

    let is_bare_octal = radix == 10 && kind == NumberKind::Integer && whole.starts_with('0');
    check_digits(whole, if is_bare_octal { 8 } else { radix })?;
    check_digits(fraction, radix)?;
    check_digits(exponent.unwrap_or_default(), 10)?;
    Err(match (radix, exponent) {
        _ if whole.is_empty() && fraction.is_empty() => "this number has no digits",
        (2 | 8, _) if is_float => "only a decimal or hexadecimal number can have a point or an exponent",
        (16, None) if is_float => "a hexadecimal number with a point needs an exponent, such as `p0`",
        (_, Some("")) => "this number's exponent has no digits",
        _ => return Ok(kind),
    }
    .to_owned())
}

fn check_digits(digits: &str, radix: u32) -> Result<(), String> {
    if let Some(wrong) = digits.chars().find(|&c| c != '_' && !c.is_digit(radix)) {
        let base = match radix {
            2 => "a binary",
            8 => "an octal",
            10 => "a decimal",
            _ => "a hexadecimal",
        };
        return Err(format!("`{wrong}` is not {base} digit"));
    }
    if !digits.is_empty() && digits.split('_').any(str::is_empty) {
        return Err("a `_` in a number must be between two digits".to_owned());
    }
    Ok(())
}

pub fn rune(text: &str, span: Span) -> Result<u32, SyntaxError> {
    let mut units = Units::new(text, span);
    match (units.next().transpose()?, units.next()) {
        (Some(Unit::Byte(byte)), None) => Ok(byte.into()),
        (Some(Unit::Character(character)), None) => Ok(character.into()),
        _ => Err(SyntaxError::new(span, "a rune is exactly one character").help("a string goes between double quotes")),
    }
}

/// In a raw string, `line_end` becomes a line feed and any other carriage return is dropped.
pub fn string<'a>(arena: &'a Bump, text: &'a str, span: Span, line_end: char) -> Result<&'a [u8], SyntaxError> {
    let units = Units::new(text, span);
    let is_raw = units.quote == '`';
    if units.rest.bytes().all(|byte| byte.is_ascii() && !matches!(byte, b'\\' | b'\r' | 0)) {
        return Ok(units.rest.as_bytes());
    }
    let mut bytes = Vec::with_capacity_in(units.rest.len(), arena);
    for unit in units {
        match unit? {
            Unit::Byte(byte) => bytes.push(byte),
            Unit::Character('\r') if is_raw => bytes.extend((line_end == '\r').then_some(b'\n')),
            Unit::Character(character) => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Ok(bytes.into_bump_slice())
}

enum Unit {
    Byte(u8),
    Character(char),
}

/// The characters and escapes between two quotes.
struct Units<'a> {
    rest: &'a str,
    quote: char,
    /// The offset of the closing quote.
    end: u32,
}

impl<'a> Units<'a> {
    fn new(text: &'a str, span: Span) -> Self {
        Self { rest: &text[1..text.len() - 1], quote: text.as_bytes()[0].into(), end: span.end - 1 }
    }

    fn offset(&self) -> u32 {
        self.end - self.rest.len() as u32
    }

    fn character(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    /// What follows a backslash.
    fn escape(&mut self) -> Result<Unit, &'static str> {
        if self.rest.starts_with(|c: char| c.is_digit(8)) {
            let value = self.digits(3, 8).ok_or("an octal escape takes three digits")?;
            return u8::try_from(value).map(Unit::Byte).map_err(|_| "an octal escape is at most `\\377`");
        }
        let code_point = |value| char::from_u32(value).map(Unit::Character).ok_or("this is not a Unicode character");
        Ok(Unit::Byte(match self.character() {
            Some('a') => 0x07,
            Some('b') => 0x08,
            Some('f') => 0x0c,
            Some('n') => b'\n',
            Some('r') => b'\r',
            Some('t') => b'\t',
            Some('v') => 0x0b,
            Some('\\') => b'\\',
            Some(quote) if quote == self.quote => quote as u8,
            Some('x') => self.digits(2, 16).ok_or("`\\x` takes two hexadecimal digits")? as u8,
            Some('u') => return code_point(self.digits(4, 16).ok_or("`\\u` takes four hexadecimal digits")?),
            Some('U') => return code_point(self.digits(8, 16).ok_or("`\\U` takes eight hexadecimal digits")?),
            Some('"' | '\'') => return Err("this quote takes no backslash here"),
            _ => return Err("unknown escape; a backslash itself is written `\\\\`"),
        }))
    }

    fn digits(&mut self, count: usize, radix: u32) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(count)?;
        let value = digits.chars().try_fold(0, |value, digit| Some(value * radix + digit.to_digit(radix)?))?;
        self.rest = rest;
        Some(value)
    }
}

impl Iterator for Units<'_> {
    type Item = Result<Unit, SyntaxError>;

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.offset();
        let unit = match self.character()? {
            '\\' if self.quote != '`' => self.escape(),
            character => forbidden(character).map_or(Ok(Unit::Character(character)), Err),
        };
        Some(unit.map_err(|message| SyntaxError::new(Span { start, end: self.offset() }, message)))
    }
}
