//! The family `bigrat`: exact fractions. `none` stands where Go returns nil.

use crate::common::probe::{Case, Snippet};
use crate::common::value::{Type, Value};
use crate::file::Line;
use crate::token::{big_int, big_rat, float, string, values};
use crate::{apfloat, bigint};
use apvm::num::{ApFloat, BigInt, BigRat, FloatFormat, NumberError, NumberRef, Rounding, Style};

pub fn answer(line: &Line) -> Option<String> {
    let arguments = &line.arguments;
    let [a, b] = [1, 2].map(|at| move || big_rat(arguments[at]));
    let to_float = |format| {
        let (nearest, flags) = ApFloat::from_number(format, &a(), Rounding::NearestEven).unwrap();
        format!("{} {}", apfloat::spell(&nearest), u8::from(flags.is_empty()))
    };
    let result = match line.operation {
        "add" => Ok(a() + b()),
        "sub" => Ok(a() - b()),
        "mul" => Ok(a() * b()),
        "quo" => Ok(a() / b()),
        "neg" => Ok(-a()),
        "abs" => Ok(a().abs()),
        "inv" => a().recip(),
        "make" => BigRat::new(big_int(arguments[1]), big_int(arguments[2])),
        "fromstr" => string(arguments[1]).parse(),
        "fromf64" => float(FloatFormat::F64, arguments[1]).view().to_big_rat(),
        "cmp" => return Some((a().cmp(&b()) as i8).to_string()),
        "tostr" => return Some(format!("\"{:?}\"", a())),
        "todecimal" => return Some(format!("{:?}", to_decimal(&a(), arguments[2].parse().unwrap()))),
        "tof64" => return Some(to_float(FloatFormat::F64)),
        "tof32" => return Some(to_float(FloatFormat::F32)),
        _ => return None,
    };
    Some(result.map_or("none".into(), |result| format!("{:#x}/{:#x}", result.numerator(), result.denominator())))
}

/// Text takes a tie to even, so this rounds first.
fn to_decimal(number: &BigRat, places: u32) -> String {
    let scale = BigInt::from(10).pow(places.into()).unwrap();
    let units = (number.abs() * BigRat::from(scale.clone())).round(Rounding::NearestAway);
    let digits = NumberRef::from(&BigRat::new(units, scale).unwrap()).to_text(Style::Plain(places)).unwrap();
    format!("{}{digits}", if number.is_negative() { "-" } else { "" })
}

pub fn translate(line: &Line) -> Option<(Snippet, Case)> {
    const RAT: Type = Type::RAT;
    let instruction = Snippet::instruction;
    let to_float = |float| Snippet::new("convert $x $a\neq $y $x $a", &[float, Type::Bool], &[RAT]);
    let snippet = match line.operation {
        name @ ("add" | "sub" | "mul") => instruction(name, &[RAT], &[RAT, RAT]),
        "quo" => instruction("div", &[RAT], &[RAT, RAT]),
        name @ ("neg" | "abs") => instruction(name, &[RAT], &[RAT]),
        "inv" => Snippet::new("div $x 1 $a", &[RAT], &[RAT]),
        "make" => instruction("div", &[RAT], &[Type::BIGINT, Type::BIGINT]),
        "fromstr" => instruction("parse", &[RAT, Type::Bool], &[Type::String]),
        "fromf64" => instruction("convert", &[RAT], &[Type::F64]),
        "cmp" => instruction("cmp", &[Type::I64], &[RAT, RAT]),
        "tostr" => instruction("format", &[Type::String], &[RAT]),
        "todecimal" => instruction("format.f", &[Type::String], &[RAT, Type::I64]),
        "tof64" => to_float(Type::F64),
        "tof32" => to_float(Type::F32),
        _ => return None,
    };
    let operands = values(&snippet.operands, &line.arguments[1..]);
    let is_nan = matches!(operands[0], Value::F64(bits) if f64::from_bits(bits).is_nan());
    let text = string(line.results[0]);
    let expected = match line.operation {
        // The class `whole-rat-text`. Go's `String` writes `3/1` where the VM writes `3`.
        "tostr" => Ok(vec![Value::String(text.strip_suffix("/1").unwrap_or(text).into())]),
        // The class `decimal-tie`. Go's `FloatString` takes a tie away from zero, and `format.f` to even.
        "todecimal" if is_tie(&big_rat(line.arguments[1]), line.arguments[2].parse().unwrap()) => {
            let (others, last) = text.split_at(text.len() - 1);
            Ok(vec![Value::String(format!("{others}{}", last.parse::<u8>().unwrap() / 2 * 2))])
        }
        _ => bigint::expected(line, &snippet, if is_nan { NumberError::Invalid } else { NumberError::Infinite }),
    };
    Some((snippet, Case { operands, expected }))
}

fn is_tie(number: &BigRat, places: u64) -> bool {
    *(number * BigRat::from(BigInt::from(10).pow(places).unwrap())).denominator() == 2.into()
}
