//! The family `apint`: integers with no sign, which a `u` or an `s` in the operation's name supplies.

use crate::common::probe::{Case, Snippet};
use crate::common::value::{Type, Value, int_type};
use crate::file::Line;
use crate::token::{bits, integer_type, string, values};
use apvm::num::{ApInt, Overflow, Rounding};

pub fn answer(line: &Line) -> Option<String> {
    let ty = |at: usize| integer_type(line.arguments[at]);
    let a = || bits(ty(0).width(), line.arguments[1]);
    let b = || bits(ty(0).width(), line.arguments[2]);
    let shift = || b().to_u64_sat();
    let other_width = || ty(2).width();
    let other = || bits(ty(2).width(), line.arguments[3]);
    let number = || line.arguments[line.arguments.len() - 1].parse::<u32>().expect("a position or a radix");

    let hex = |result: ApInt| format!("{result:#x}");
    let flag = |holds: bool| u8::from(holds).to_string();
    let flagged = |(result, overflowed)| format!("{} {}", hex(result), flag(overflowed));
    Some(match line.operation {
        "add" => hex(a() + b()),
        "sub" => hex(a() - b()),
        "mul" => hex(a() * b()),
        "and" => hex(a() & b()),
        "or" => hex(a() | b()),
        "xor" => hex(a() ^ b()),
        "udiv" => hex(a().udiv(&b()).unwrap()),
        "urem" => hex(a().urem(&b()).unwrap()),
        "sdiv" => hex(a().sdiv(&b()).unwrap()),
        "srem" => hex(a().srem(&b()).unwrap()),
        "mulhu" => hex(a().mulhu(&b())),
        "mulhs" => hex(a().mulhs(&b())),
        "umin" => hex(a().umin(&b())),
        "umax" => hex(a().umax(&b())),
        "smin" => hex(a().smin(&b())),
        "smax" => hex(a().smax(&b())),
        "gcd" => hex(a().gcd(&b())),

        "shl" => hex(a() << shift()),
        "lshr" => hex(a().lshr(shift())),
        "ashr" => hex(a().ashr(shift())),
        "rotl" => hex(a().rotl_by(&b())),
        "rotr" => hex(a().rotr_by(&b())),

        "eq" => flag(a() == b()),
        "ne" => flag(a() != b()),
        "ult" => flag(a().ult(&b())),
        "ule" => flag(a().ule(&b())),
        "ugt" => flag(a().ugt(&b())),
        "uge" => flag(a().uge(&b())),
        "slt" => flag(a().slt(&b())),
        "sle" => flag(a().sle(&b())),
        "sgt" => flag(a().sgt(&b())),
        "sge" => flag(a().sge(&b())),

        "uadd_ov" => flagged(a().uadd_ov(&b())),
        "sadd_ov" => flagged(a().sadd_ov(&b())),
        "usub_ov" => flagged(a().usub_ov(&b())),
        "ssub_ov" => flagged(a().ssub_ov(&b())),
        "umul_ov" => flagged(a().umul_ov(&b())),
        "smul_ov" => flagged(a().smul_ov(&b())),
        "ushl_ov" => flagged(a().ushl_ov(shift())),
        "sshl_ov" => flagged(a().sshl_ov(shift())),
        "sdiv_ov" => flagged(a().sdiv_ov(&b()).unwrap()),
        "sfloordiv_ov" => flagged(a().sfloordiv_ov(&b()).unwrap()),

        "uadd_sat" => hex(a().uadd_sat(&b())),
        "sadd_sat" => hex(a().sadd_sat(&b())),
        "usub_sat" => hex(a().usub_sat(&b())),
        "ssub_sat" => hex(a().ssub_sat(&b())),
        "umul_sat" => hex(a().umul_sat(&b())),
        "smul_sat" => hex(a().smul_sat(&b())),
        "ushl_sat" => hex(a().ushl_sat(shift())),
        "sshl_sat" => hex(a().sshl_sat(shift())),

        "not" => hex(!a()),
        "neg" => hex(-a()),
        "abs" => hex(a().abs()),
        "bitreverse" => hex(a().reverse_bits()),
        "byteswap" => hex(a().swap_bytes().unwrap()),
        "sqrt" => hex(a().sqrt()),
        "clz" => a().leading_zeros().to_string(),
        "ctz" => a().trailing_zeros().to_string(),
        "popcount" => a().count_ones().to_string(),
        "log2" => a().log2().map_or(-1, i64::from).to_string(),

        "trunc" => hex(a().trunc(other_width()).unwrap()),
        "zext" => hex(a().zext(other_width()).unwrap()),
        "sext" => hex(a().sext(other_width()).unwrap()),
        "trunc_usat" => hex(a().trunc_usat(other_width()).unwrap()),
        "trunc_ssat" => hex(a().trunc_ssat(other_width()).unwrap()),
        "extract" => hex(a().extract(other_width(), number()).unwrap()),
        "insert" => hex(a().insert(&other(), number()).unwrap()),
        "concat" => hex(a().concat(&other()).unwrap()),

        "utostr" => format!("{:?}", a().to_string_radix(number(), false).unwrap()),
        "stostr" => format!("{:?}", a().to_string_radix(number(), true).unwrap()),
        "fromstr" => hex(ApInt::parse(ty(0).width(), string(line.arguments[1]), number()).unwrap()),
        _ => return None,
    })
}

pub fn translate(line: &Line) -> Option<(Snippet, Case)> {
    let snippet = snippet(line)?;
    let is_type = |token: &&str| token.starts_with('i');
    let operands: Vec<_> = line.arguments.iter().copied().filter(|token| !is_type(token)).collect();
    let operands = values(&snippet.operands, &operands);
    let expected = match line.operation {
        "fromstr" => values(&snippet.results, &[line.results[0], "1"]),
        // The class `zero-shifted-out`. LLVM says that any shift by the width or more overflows, but 0 * 2^n is 0.
        "ushl_ov" | "sshl_ov" | "ushl_sat" | "sshl_sat" if is_zero_shifted_out(&operands) => {
            values(&snippet.results, &["0x0", "0"][..snippet.results.len()])
        }
        _ => values(&snippet.results, &line.results),
    };
    Some((snippet, Case { operands, expected: Ok(expected) }))
}

fn is_zero_shifted_out(operands: &[Value]) -> bool {
    let (value, count) = (operands[0].int(), operands[1].int());
    value.is_zero() && *count >= value.width().into()
}

/// The operation's name without its sign, and whether it reads its operands as signed.
fn split_sign<'a>(line: &Line<'a>) -> (&'a str, bool) {
    match line.operation {
        "lshr" => ("shr", false),
        "ashr" => ("shr", true),
        "mulhu" => ("mulh", false),
        "mulhs" => ("mulh", true),
        "zext" => ("convert", false),
        "sext" => ("convert", true),
        "trunc_usat" => ("convert_sat", false),
        "trunc_ssat" => ("convert_sat", true),
        "abs" => ("abs", true),
        "fromstr" => ("fromstr", string(line.arguments[1]).starts_with('-')),
        name @ ("gcd" | "sqrt" | "log2") => (name, false),
        name if name.starts_with(['u', 's']) && !matches!(name, "sub" | "shl") => (&name[1..], name.starts_with('s')),
        // The rest give the same bits either way, so the lines are shared between the two.
        name => (name, line.arguments[1].len().is_multiple_of(2)),
    }
}

fn snippet(line: &Line) -> Option<Snippet> {
    use Type::{Bool, Int};
    let (name, signed) = split_sign(line);
    let type_at = |at: usize| int_type(integer_type(line.arguments[at]).width(), signed);
    let (int, other) = (type_at(0), || type_at(2));
    let (ty, count) = (Int(int), Int(int_type(int.width(), false)));
    let saturating = Int(int.with_overflow(Overflow::Sat));
    let instruction = Snippet::instruction;
    Some(match name {
        "add" | "sub" | "mul" | "div" | "rem" | "gcd" | "min" | "max" | "and" | "or" | "xor" => {
            instruction(name, &[ty], &[ty, ty])
        }
        "mulh" => {
            let (width, product) = (int.width(), int_type(2 * int.width(), signed));
            let code = format!("var product {product}\nmul product $a $b\nextract $x product {width}");
            Snippet { code, operands: vec![ty, ty], results: vec![ty] }
        }
        "shl" | "shr" | "rotl" | "rotr" => instruction(name, &[ty], &[ty, count]),
        "eq" | "ne" | "lt" | "le" | "gt" | "ge" => instruction(name, &[Bool], &[ty, ty]),

        "add_ov" | "sub_ov" | "mul_ov" | "div_ov" => instruction(&name.replace('_', "."), &[ty, Bool], &[ty, ty]),
        "floordiv_ov" => instruction("div.ov", &[Int(int.with_rounding(Rounding::Down)), Bool], &[ty, ty]),
        "shl_ov" => instruction("shl.ov", &[ty, Bool], &[ty, count]),
        "add_sat" | "sub_sat" | "mul_sat" => instruction(name.trim_end_matches("_sat"), &[saturating], &[ty, ty]),
        "shl_sat" => instruction("shl", &[saturating], &[saturating, count]),

        "not" | "neg" | "abs" => instruction(name, &[ty], &[ty]),
        "bitreverse" => instruction("bitrev", &[ty], &[ty]),
        "byteswap" => instruction("bswap", &[ty], &[ty]),
        "sqrt" => instruction(name, &[Int(int.with_rounding(Rounding::NearestEven))], &[ty]),
        "clz" | "ctz" | "log2" => instruction(name, &[Type::I64], &[ty]),
        "popcount" => instruction("popcnt", &[Type::I64], &[ty]),

        "trunc" | "convert" => instruction("convert", &[Int(other())], &[ty]),
        "convert_sat" => instruction("convert", &[Int(other().with_overflow(Overflow::Sat))], &[ty]),
        "extract" => instruction(name, &[Int(other())], &[ty, Type::I64]),
        "insert" => instruction(name, &[ty], &[ty, Int(other()), Type::I64]),
        "concat" => instruction(name, &[Int(int_type(int.width() + other().width(), signed))], &[ty, Int(other())]),

        "tostr" => instruction("format", &[Type::String], &[ty, Type::I64]),
        "fromstr" => instruction("parse", &[ty, Bool], &[Type::String, Type::I64]),
        _ => return None,
    })
}
