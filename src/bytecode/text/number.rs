//! Number literals: reading one into a type, and writing one that reads back to the same bits.

use crate::bytecode::{TypeId, Value};
use crate::num::*;

type Result<T> = std::result::Result<T, String>;

/// `0r3c00` is the float or fixed-point number whose encoding is 0x3c00.
const ENCODING_PREFIX: &str = "0r";

/// The sign, radix and digits of a number.
fn split(text: &str) -> (&str, u32, &str) {
    let (sign, rest) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    match rest.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (sign, 16, digits),
        Some(("0o" | "0O", digits)) => (sign, 8, digits),
        Some(("0b" | "0B", digits)) => (sign, 2, digits),
        _ => (sign, 10, rest),
    }
}

fn is_fractional(text: &str) -> bool {
    match split(text) {
        (_, 16, digits) => digits.contains(['.', '/', 'p', 'P']),
        (_, _, digits) => digits.contains(['.', '/', 'e', 'E', 'r']) || matches!(digits, "inf" | "nan"),
    }
}

/// An `i64` or an `f64`. With `exact`, a `rat` for whatever those might round and it can hold.
pub fn default_type(text: &str, exact: bool) -> Result<TypeId> {
    if exact && text.starts_with(ENCODING_PREFIX) {
        return Err(format!("this encoding needs a type, as in `{}:f32`", abridge(text)));
    }
    let (plain, is_exact) = match is_fractional(text) {
        false => (TypeId::I64, parse_int(text, IntType::I64).is_ok()),
        // Only a float has the infinities, NaN, and a sign for zero.
        true => (TypeId::F64, text.ends_with("inf") || text.ends_with("nan") || exact && is_zero(text)),
    };
    Ok(if exact && !is_exact { TypeId::RAT } else { plain })
}

fn is_zero(text: &str) -> bool {
    matches!(parse(text, NumberType::Rat), Ok(Value::Zero))
}

/// Long numbers are cut short in messages.
fn abridge(text: &str) -> String {
    if text.len() <= 48 { text.into() } else { format!("{}...", &text[..40]) }
}

/// A count or a length.
pub fn parse_u64(text: &str) -> Result<u64> {
    Ok(parse_int(text, IntType::U64)?[0])
}

/// Rounds once, by the type's mode. A number out of range is an error whatever the overflow mode.
pub fn parse(text: &str, ty: NumberType) -> Result<Value> {
    let shown = abridge(text);
    if matches!(split(text), (_, 10, digits) if digits.len() > 1 && digits.starts_with('0') && !is_fractional(text)) {
        return Err(format!("{shown} could be decimal or octal; drop the leading zero, or write 0o"));
    }
    let parsed = match (ty, text.strip_prefix(ENCODING_PREFIX)) {
        (NumberType::Int(int), _) => {
            return Ok(Value::from_int(IntRef { limbs: &parse_int(text, int)?, signed: int.is_signed() }));
        }
        (NumberType::Fixed(_) | NumberType::Float(_), Some(digits)) => {
            return parse_encoding(digits, ty).map_err(|_| format!("`{shown}` is not an encoding of {ty}"));
        }
        (NumberType::BigFloat, _) if text.ends_with("inf") || text.starts_with('-') && is_zero(text) => {
            return Err(format!("a bigfloat literal is a fraction; use `convert` to make {shown}"));
        }
        _ => parse_real(text, ty),
    };
    parsed.map_err(|error| match error {
        NumberError::OutOfRange => format!("{shown} does not fit {ty}, which holds {}", range(ty)),
        error => format!("`{shown}` is not a number of type {ty}: {error}"),
    })
}

/// Words no message, because one would spell the type's limits, and spelling a number reads it back with this.
fn parse_real(text: &str, ty: NumberType) -> std::result::Result<Value, NumberError> {
    match ty {
        NumberType::Float(float)
            if text.ends_with("inf") && (!float.format().has_infinity() || float.overflow() == Overflow::Sat) =>
        {
            Err(NumberError::OutOfRange)
        }
        _ => {
            Value::compute(ty.with_overflow(Overflow::Wrap), |out| out.parse(text.as_bytes(), &mut Context::default()))
        }
    }
}

fn parse_int(text: &str, int: IntType) -> Result<Vec<u64>> {
    let ((sign, radix, digits), shown) = (split(text), abridge(text));
    if is_fractional(text) {
        return Err(format!("{int} needs a whole number in digits, not {shown}"));
    }
    if digits.starts_with(['-', '+']) {
        return Err(format!("`{shown}` is not a number"));
    }
    let mut limbs = vec![0; int.limb_count()];
    match int.parse(&mut limbs, format!("{sign}{digits}").as_bytes(), radix, &mut Scratch::default()) {
        Ok(()) => Ok(limbs),
        Err(error) if error.is_out_of_range() => {
            Err(format!("{shown} does not fit {int}, which holds {}", int_range(int)))
        }
        Err(error) => Err(format!("`{shown}` is not a number: {error}")),
    }
}

fn parse_encoding(digits: &str, ty: NumberType) -> Result<Value> {
    let bits = Value::holder(ty).expect("the type has a width");
    let pattern = parse_int(&format!("0x{digits}"), IntType::new(bits.width(), false).expect("the width is valid"))?;
    let mut limbs = pattern.clone();
    bits.with_overflow(Overflow::Wrap).convert(&mut limbs, IntRef { limbs: &pattern, signed: false });
    Ok(Value::from_int(IntRef { limbs: &limbs, signed: bits.is_signed() }))
}

fn int_range(int: IntType) -> String {
    match (int.is_signed(), int.width()) {
        (true, width @ ..=64) => format!("{} to {}", i64::MIN >> (64 - width), i64::MAX >> (64 - width)),
        (false, width @ ..=64) => format!("0 to {}", u64::MAX >> (64 - width)),
        (true, width) => format!("-2^{0} to 2^{0}-1", width - 1),
        (false, width) => format!("0 to 2^{width}-1"),
    }
}

/// The limits of a float or a fixed-point type are what it saturates to.
fn range(ty: NumberType) -> String {
    let limit = |beyond: f64| {
        let beyond = NumberRef::Float(&[beyond.to_bits()], FloatFormat::F64);
        let limit = Value::compute(ty.with_overflow(Overflow::Sat), |out| out.convert(beyond, &mut Context::default()));
        limit.map_or_else(|error| error.to_string(), |limit| abridge(&spell(&limit, ty)))
    };
    match ty {
        NumberType::Float(float) if !float.format().has_zero() => {
            format!("{} to {}", spell(&Value::Zero, ty), limit(f64::INFINITY))
        }
        _ => format!("{} to {}", limit(f64::NEG_INFINITY), limit(f64::INFINITY)),
    }
}

fn text_of(number: NumberRef, style: Style) -> Option<String> {
    let mut text = Vec::new();
    number.write_text(style, &mut text, &mut Context::default()).ok()?;
    String::from_utf8(text).ok()
}

/// Decimal while it is short, and otherwise hexadecimal, which takes linear time both ways.
fn spell_integer(integer: NumberRef, bit_len: u64) -> String {
    let (radix, prefix) = if bit_len <= 32 { (10, "") } else { (16, "0x") };
    let mut text = text_of(integer, Style::Radix(radix)).expect("an integer has digits in any radix");
    text.insert_str(usize::from(integer.is_sign_negative()), prefix);
    text
}

/// The most bits, and the largest scale, at which a decimal is worth trying.
const LONGEST_DECIMAL_BITS: u32 = 256;

pub fn spell(value: &Value, ty: NumberType) -> String {
    let Some(holder) = Value::holder(ty) else {
        let (numerator, denominator) = value.ratio().parts();
        let spell = |part: BigIntRef| spell_integer(NumberRef::BigInt(part), part.bit_len());
        return if denominator.to_i64() == Some(1) {
            spell(numerator)
        } else {
            format!("{}/{}", spell(numerator), spell(denominator))
        };
    };
    let limbs = value.limbs(ty);
    let bits = IntRef { limbs: &limbs, signed: holder.is_signed() };
    let number = match ty {
        NumberType::Float(float) => NumberRef::Float(&limbs, float.format()),
        NumberType::Fixed(fixed) => NumberRef::Fixed(bits, fixed.scale()),
        _ => return spell_integer(NumberRef::Int(bits), bits.bit_len().into()),
    };
    let is_short = holder.width() <= LONGEST_DECIMAL_BITS
        && number
            .log2(&mut Context::default())
            .is_none_or(|log2| log2.unsigned_abs() <= (LONGEST_DECIMAL_BITS * 8).into());
    let decimal =
        is_short.then(|| text_of(number, Style::General)).flatten().map(|text| match text.trim_start_matches('+') {
            word if word.ends_with(char::is_alphabetic) => word.to_lowercase(),
            whole if !is_fractional(whole) => format!("{whole}.0"),
            _ => text,
        });
    // A directed mode may read the shortest digits as a neighbour, and a NaN's payload has no digits.
    decimal.filter(|text| parse_real(text, ty).is_ok_and(|read| read.limbs(ty) == limbs)).unwrap_or_else(|| {
        let pattern = IntType::new(holder.width(), false).expect("the width is valid");
        let mut unsigned = vec![0; pattern.limb_count()];
        pattern.convert(&mut unsigned, bits);
        let digits = text_of(NumberRef::Int(IntRef { limbs: &unsigned, signed: false }), Style::Radix(16));
        format!("{ENCODING_PREFIX}{}", digits.expect("an integer has digits in any radix"))
    })
}
