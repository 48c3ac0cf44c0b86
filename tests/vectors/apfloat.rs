//! The family `apfloat`: floats of every named format.

use crate::common::probe::{Case, Snippet};
use crate::common::rule::number::Number;
use crate::common::rule::real::Real;
use crate::common::value::{Type, Value};
use crate::file::Line;
use crate::token::{float, float_format, integer, integer_type, rounding, string, value, values};
use apvm::num::{ApFloat, Flags, FloatFormat, FloatType, Overflow, Rounding};
use std::cmp::Ordering;

const FLAG_LETTERS: [(Flags, char); 5] = [
    (Flags::INVALID, 'i'),
    (Flags::DIV_BY_ZERO, 'z'),
    (Flags::OVERFLOW, 'o'),
    (Flags::UNDERFLOW, 'u'),
    (Flags::INEXACT, 'x'),
];

/// The line's format, its mode, and the arguments after those. An operation with no mode is exact.
fn split<'a>(line: &'a Line) -> (FloatFormat, Rounding, &'a [&'a str]) {
    let mode = rounding(line.arguments[1]);
    let rest = &line.arguments[1 + usize::from(mode.is_some())..];
    (float_format(line.arguments[0]), mode.unwrap_or(Rounding::NearestEven), rest)
}

/// A NaN is spelled out only in a format that has but one.
pub fn spell(result: &ApFloat) -> String {
    if result.is_nan() && result.format().has_negative_zero() {
        "nan".into()
    } else {
        format!("{:#x}", result.to_bits())
    }
}

fn spell_flags(flags: Flags) -> String {
    let raised = FLAG_LETTERS.into_iter().filter(|&(flag, _)| flags.contains(flag));
    if flags.is_empty() { "-".into() } else { raised.map(|(_, letter)| letter).collect() }
}

pub fn answer(line: &Line) -> Option<String> {
    let (format, mode, rest) = split(line);
    let [a, b, c] = [0, 1, 2].map(|at| move || float(format, rest[at]));
    let (result, flags) = match line.operation {
        "add" => a().add_rounded(&b(), mode),
        "sub" => a().sub_rounded(&b(), mode),
        "mul" => a().mul_rounded(&b(), mode),
        "div" => a().div_rounded(&b(), mode),
        "fma" => a().mul_add(&b(), &c(), mode),
        "mod" => a().fmod(&b()),
        "remainder" => a().remainder(&b()),
        "rint" => a().round_to_integer(mode),
        "sqrt" => a().sqrt(mode),
        "nextup" => a().next_up(),
        "nextdown" => a().next_down(),
        "scalbn" => a().scalb(rest[1].parse().unwrap(), mode),
        "minnum" => a().min_num(&b()),
        "maxnum" => a().max_num(&b()),
        "minimum" => a().minimum(&b()),
        "maximum" => a().maximum(&b()),
        "convert" => a().convert(float_format(rest[1]), mode),
        "fromint" => ApFloat::from_number(format, &integer(integer_type(rest[0]), rest[1]), mode),
        "fromstr" => ApFloat::parse(format, string(rest[0]), mode),
        "toint" => {
            let ty = integer_type(rest[1]);
            let (int, flags) = a().to_int(ty.width(), ty.is_signed(), mode).unwrap();
            return Some(format!("{:#x} {}", int.into_bits(), spell_flags(flags)));
        }
        "cmp" => {
            return Some(String::from(match a().partial_cmp(&b()) {
                Some(Ordering::Less) => "lt",
                Some(Ordering::Equal) => "eq",
                Some(Ordering::Greater) => "gt",
                None => "un",
            }));
        }
        _ => return None,
    }
    .unwrap();
    // Some operations have no flags in the file.
    Some([spell(&result), spell_flags(flags)][..line.results.len()].join(" "))
}

pub fn translate(line: &Line) -> Option<(Snippet, Case)> {
    let (format, mode, rest) = split(line);
    let float_type = |format| FloatType::new(format).with_rounding(mode);
    let ty = Type::from(float_type(format));
    let within_type = |mnemonic| (Snippet::instruction(mnemonic, &[ty], &vec![ty; rest.len()]), rest);
    let conversion = |to, from, operand| (Snippet::instruction("convert", &[to], &[from]), operand);
    let (snippet, operands) = match line.operation {
        name @ ("add" | "sub" | "mul" | "div" | "fma" | "remainder" | "sqrt") => within_type(name),
        name @ ("nextup" | "nextdown" | "minnum" | "maxnum") => within_type(name),
        "mod" => within_type("rem"),
        "minimum" => within_type("min"),
        "maximum" => within_type("max"),
        "rint" => within_type(match mode {
            Rounding::Down => "floor",
            Rounding::Up => "ceil",
            Rounding::TowardZero => "trunc",
            Rounding::NearestAway => "round",
            _ => "roundeven",
        }),
        "scalbn" => (Snippet::instruction("scalb", &[ty], &[ty, Type::I64]), rest),
        "convert" => conversion(float_type(float_format(rest[1])).into(), FloatType::new(format).into(), &rest[..1]),
        "toint" => {
            let int = integer_type(rest[1]).with_rounding(mode).with_overflow(Overflow::Sat);
            conversion(Type::Int(int), ty, &rest[..1])
        }
        "fromint" => conversion(ty, Type::Int(integer_type(rest[0])), &rest[1..]),
        "fromstr" => return Some(parsing(line, float_type(format), rest[0])),
        "cmp" => (Snippet::new("lt $x $a $b\neq $y $a $b\ngt $z $a $b", &[Type::Bool; 3], &[ty, ty]), rest),
        _ => return None,
    };
    let operands = values(&snippet.operands, operands);
    let expected = match line.operation {
        "cmp" => ["lt", "eq", "gt"].map(|order| Value::Bool(order == line.results[0])).into(),
        // The class `copied-nan`. A conversion to the same type is a `mov`, which keeps a payload.
        "convert" if line.results[0] == "nan" && snippet.operands == snippet.results => operands.clone(),
        _ => vec![result(snippet.results[0], line.results[0])],
    };
    Some((snippet, Case { operands, expected: Ok(expected) }))
}

/// The class `default-nan`. The file leaves a NaN's sign and payload open, and the rule does not.
fn result(ty: Type, token: &str) -> Value {
    match (ty, token) {
        (Type::Number(number), "nan") => Number::new(number).fit(&Real::NAN, Rounding::NearestEven.into()).unwrap().0,
        _ => value(ty, token),
    }
}

/// The class `text-out-of-range`. LLVM rounds such a text as any overflow, and `parse` refuses it unless the type
/// saturates.
fn parsing(line: &Line, float_type: FloatType, text: &str) -> (Snippet, Case) {
    let expected = result(float_type.into(), line.results[0]);
    let stopped_at_largest = line.results[0] != "nan"
        && float(float_type.format(), line.results[0]).abs().is_identical(&ApFloat::largest(float_type.format()));
    let ty = Type::from(if stopped_at_largest { float_type.with_overflow(Overflow::Sat) } else { float_type });
    let expected = match line.results[1].contains('o') {
        true => vec![value(ty, "0x0"), Value::Bool(false)],
        false => vec![expected, Value::Bool(true)],
    };
    let snippet = Snippet::instruction("parse", &[ty, Type::Bool], &[Type::String]);
    (snippet, Case { operands: vec![value(Type::String, text)], expected: Ok(expected) })
}
