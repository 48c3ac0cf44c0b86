//! The family `bigfloat`: exact operands of any length, and a result with a precision, a mode and an accuracy.

use crate::common::probe::{Case, Snippet};
use crate::common::rule::real::power_of_two;
use crate::common::value::{Type, Value};
use crate::file::Line;
use crate::token::{big_int, rounding};
use apvm::num::{BigFloat, BigFloatRef, BigIntRef, BigRat, NumberError, Rounding};
use std::cmp::Ordering;

const ACCURACIES: [&str; 3] = ["below", "exact", "above"];

/// The precision and the mode of the result.
fn destination(line: &Line) -> (u32, Rounding) {
    (line.arguments[0][1..].parse().expect("a precision"), rounding(line.arguments[1]).expect("a mode"))
}

/// Enough bits for any operand of the line, and one of few numbers, so that lines can share code.
fn operand_precision(line: &Line) -> u32 {
    (4 * line.arguments.iter().map(|token| token.len()).max().unwrap() as u32).next_power_of_two().max(1024)
}

/// The digits and the exponent of a finite number, as in `-0x3p-2`.
fn parts(token: &str) -> Option<(&str, i64)> {
    token.split_once('p').map(|(digits, exponent)| (digits, exponent.parse().expect("an exponent")))
}

fn fraction(token: &str) -> Option<BigRat> {
    parts(token).map(|(digits, exponent)| BigRat::from(big_int(digits)) * power_of_two(exponent))
}

fn big_float(token: &str, precision: u32) -> BigFloat {
    let (digits, exponent) = parts(token).unwrap_or(("0x0", 0));
    BigFloat::from(BigFloatRef {
        negative: token.starts_with('-'),
        infinite: token.ends_with("inf"),
        significand: big_int(digits).view().magnitude,
        exponent,
        precision,
        rounding: Rounding::NearestEven,
        accuracy: Ordering::Equal,
    })
}

pub fn answer(line: &Line) -> Option<String> {
    let (precision, mode) = destination(line);
    let [a, b] = [2, 3].map(|at| move || big_float(line.arguments[at], operand_precision(line)));
    let like = BigFloat::new(precision, mode).unwrap();
    let result = match line.operation {
        "add" => like.sum(&a(), &b()),
        "sub" => like.difference(&a(), &b()),
        "mul" => like.product(&a(), &b()),
        "quo" => like.quotient(&a(), &b()),
        "sqrt" => like.square_root(&a()),
        "set" => like.convert(&a()),
        _ => return None,
    };
    let result = match result {
        Err(NumberError::Invalid) => return Some("nan".into()),
        result => result.unwrap(),
    };
    let BigFloatRef { negative, infinite, significand, exponent, accuracy, .. } = result.view();
    let magnitude =
        if infinite { "inf".into() } else { format!("{:#x}p{exponent}", BigIntRef::new(false, significand)) };
    let value = format!("{}{magnitude}", if negative { "-" } else { "" });
    // Go leaves the accuracy of a root undefined.
    Some([&value, ACCURACIES[(accuracy as i8 + 1) as usize]][..line.results.len()].join(" "))
}

pub fn translate(line: &Line) -> Option<(Snippet, Case)> {
    let mnemonic = match line.operation {
        name @ ("add" | "sub" | "mul" | "sqrt") => name,
        "quo" => "div",
        "set" => "convert",
        _ => return None,
    };
    let (types, operands): (Vec<_>, Vec<_>) = line.arguments[2..].iter().copied().map(carrier).unzip();
    let (precision, mode) = destination(line);
    let mut code = format!("var like, left, right bigfloat\nprecision like {} NearestEven\n", operand_precision(line));
    code += &["convert.as left like $a\n", "convert.as right like $b\n"][..types.len()].concat();
    code += &format!("precision like {precision} {}\n", mode.name());
    code += &format!("{mnemonic}.as $x like {}\n", ["left", "right"][..types.len()].join(" "));
    code += if line.results.len() == 2 { "acc $y $x" } else { "" };
    let snippet = Snippet::new(code, &[Type::BIGFLOAT, Type::I64][..line.results.len()], &types);

    let accuracy = |token| Value::Int((ACCURACIES.iter().position(|name| name == token).unwrap() as i64 - 1).into());
    let expected = match line.results[0] {
        "nan" => Err(NumberError::Invalid.to_string()),
        token => {
            let result = Value::BigFloat { negative: token.starts_with('-'), finite: fraction(token) };
            Ok([result].into_iter().chain(line.results.get(1).map(accuracy)).collect())
        }
    };
    Some((snippet, Case { operands, expected }))
}

/// A value that converts to the operand exactly: a `rat`, or a float for a zero or an infinity.
fn carrier(token: &str) -> (Type, Value) {
    let sign = if token.starts_with('-') { -1.0 } else { 1.0 };
    match fraction(token) {
        Some(exact) if !exact.is_zero() => (Type::RAT, Value::Big(exact)),
        Some(_) => (Type::F64, Value::F64(0_f64.copysign(sign).to_bits())),
        None => (Type::F64, Value::F64(f64::INFINITY.copysign(sign).to_bits())),
    }
}
