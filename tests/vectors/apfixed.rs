//! The family `apfixed`: fixed point, whose arithmetic on two types is in their common type.

use crate::apfloat;
use crate::common::probe::{Case, Snippet};
use crate::common::rule::number::Number;
use crate::common::value::{Type, Value};
use crate::file::Line;
use crate::token::{bits, float, float_format, integer, integer_type, string, value, values};
use apvm::num::{ApFixed, ApInt, FixedType, FloatType, NumberType, Overflow, Rounding};

/// `s16q7`, or `u8q-3:sat:pad`.
fn fixed_type(token: &str) -> FixedType {
    let (int, scale) = token.split(':').next().unwrap().split_once('q').expect("a fixed-point type");
    let int = integer_type(int);
    let ty = FixedType::new(int.width(), scale.parse().expect("a scale"), int.is_signed()).unwrap();
    let overflow = if token.contains(":sat") { Overflow::Sat } else { Overflow::Wrap };
    ty.with_overflow(overflow).with_padding(token.contains(":pad")).unwrap()
}

fn spell_type(ty: FixedType) -> String {
    let sign = if ty.is_signed() { 's' } else { 'u' };
    let saturation = if ty.overflow() == Overflow::Sat { ":sat" } else { "" };
    format!("{sign}{}q{}{saturation}{}", ty.width(), ty.scale(), if ty.is_padded() { ":pad" } else { "" })
}

pub fn answer(line: &Line) -> Option<String> {
    let arguments = &line.arguments;
    let operand = |at: usize| {
        let ty = fixed_type(arguments[at]);
        ApFixed::from_bits(ty, bits(ty.width(), arguments[at + 1]))
    };
    let (ty, a, b) = (fixed_type(arguments[0]), || operand(0), || operand(2));
    let count = || arguments[2].parse::<u64>().expect("a count");

    let flagged = |bits: ApInt, overflowed: bool| format!("{bits:#x} {}", u8::from(overflowed));
    let plain = |(result, overflowed): (ApFixed, bool)| flagged(result.to_bits(), overflowed);
    let typed = |result: (ApFixed, bool)| format!("{} {}", spell_type(result.0.ty()), plain(result));
    Some(match line.operation {
        "add" => typed(a().add_ov(&b()).unwrap()),
        "sub" => typed(a().sub_ov(&b()).unwrap()),
        "mul" => typed(a().mul_ov(&b()).unwrap()),
        "div" => typed(a().div_ov(&b()).unwrap()),
        "cmp" => (a().cmp(&b()) as i8).to_string(),
        "neg" => plain(a().neg_ov()),
        "shl" => plain(a().shl_ov(count())),
        "shr" => plain((a() >> count(), false)),
        "convert" => plain(a().convert(fixed_type(arguments[2]))),
        "toint" => {
            let int = integer_type(arguments[2]);
            let (result, overflowed) = a().to_int(int.width(), int.is_signed()).unwrap();
            flagged(result.into_bits(), overflowed)
        }
        "fromint" => plain(ApFixed::from_number(ty, &integer(integer_type(arguments[1]), arguments[2])).unwrap()),
        "tofloat" => apfloat::spell(&a().to_float(float_format(arguments[2]))),
        "fromfloat" => plain(ApFixed::from_float(ty, &float(float_format(arguments[1]), arguments[2]))),
        "tostr" => format!("\"{}\"", a()),
        _ => return None,
    })
}

pub fn translate(line: &Line) -> Option<(Snippet, Case)> {
    let (arguments, mut results) = (&line.arguments, &line.results[..]);
    let fixed = fixed_type(arguments[0]);
    let (ty, other) = (Type::from(fixed), || Type::from(fixed_type(arguments[2])));
    let int = |at: usize| Type::Int(integer_type(arguments[at]));
    let float_type = |at: usize| FloatType::new(float_format(arguments[at]));
    // `.ov` would wrap a type that saturates, and such a type never reports an overflow.
    let reporting = |mnemonic, result: FixedType, operands: &[Type]| match result.overflow() {
        Overflow::Sat => Snippet::instruction(mnemonic, &[result.into()], operands),
        _ => Snippet::instruction(&format!("{mnemonic}.ov"), &[result.into(), Type::Bool], operands),
    };
    let conversion = |to, from| Snippet::instruction("convert", &[to], &[from]);
    let snippet = match line.operation {
        name @ ("add" | "sub" | "mul" | "div") => {
            let common = fixed_type(results.split_off_first().unwrap());
            reporting(name, common, &[ty, other()])
        }
        "cmp" => Snippet::instruction("cmp", &[Type::I64], &[ty, other()]),
        "neg" => Snippet::instruction("neg", &[ty], &[ty]),
        "shl" => reporting("shl", fixed, &[ty, Type::I64]),
        "shr" => Snippet::instruction("shr", &[ty], &[ty, Type::I64]),
        "convert" => conversion(other(), ty),
        "toint" => conversion(int(2), ty),
        "fromint" => conversion(ty, int(1)),
        "tofloat" => conversion(float_type(2).into(), ty),
        "fromfloat" => conversion(fixed.with_rounding(Rounding::TowardZero).into(), float_type(1).into()),
        "tostr" => Snippet::instruction("format", &[Type::String], &[ty]),
        _ => return None,
    };
    let is_type = |token: &&str| token.starts_with(char::is_alphabetic);
    let operands =
        values(&snippet.operands, &Vec::from_iter(arguments.iter().copied().filter(|token| !is_type(token))));
    let mut expected = values(&snippet.results, &results[..snippet.results.len()]);
    match (line.operation, snippet.results[0], results.get(1)) {
        // The class `whole-fixed-text`. LLVM writes `3.0` where the VM writes `3`.
        ("tostr", ..) => expected[0] = value(Type::String, string(results[0]).trim_end_matches(".0")),
        // The class `float-into-wrapping-fixed`. LLVM clamps, where the rule wraps and an infinity gives zero.
        ("fromfloat", Type::Number(result), Some(&"1")) => {
            let operand = Number::new(NumberType::Float(float_type(1))).operand(operands[0].clone());
            expected[0] = Number::new(result).fit(&operand.real, Rounding::TowardZero.into()).unwrap().0;
        }
        // The class `padded-wrap`. LLVM wraps into the padding bit, which the rule keeps zero.
        (_, Type::Number(NumberType::Fixed(result)), Some(&"1")) if result.is_padded() => {
            let wrapped = bits(result.width(), results[0]).trunc(result.width() - 1).unwrap();
            expected[0] = Value::Bits(wrapped.zext(result.width()).unwrap());
        }
        _ => {}
    }
    Some((snippet, Case { operands, expected: Ok(expected) }))
}
