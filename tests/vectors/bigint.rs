//! The family `bigint`: integers of any size. `none` stands where Go returns nil.

use crate::common::probe::{Case, Expected, Snippet};
use crate::common::value::Type;
use crate::file::Line;
use crate::token::{big_int, string, values};
use apvm::num::{BigInt, NumberError, NumberType, Rounding};

pub fn answer(line: &Line) -> Option<String> {
    let [a, b, c] = [1, 2, 3].map(|at| move || big_int(line.arguments[at]));
    let count = || line.arguments[2].parse::<u32>().expect("a count or a radix");
    let result = match line.operation {
        "add" => Ok(a() + b()),
        "sub" => Ok(a() - b()),
        "mul" => Ok(a() * b()),
        "exp" => a().pow(b().try_into().unwrap()),
        "quo" => Ok(a() / b()),
        "rem" => Ok(a() % b()),
        "div" => a().div_rem_euclid(&b()).map(|(quotient, _)| quotient),
        "mod" => a().modulo(&b()),
        "and" => Ok(a() & b()),
        "or" => Ok(a() | b()),
        "xor" => Ok(a() ^ b()),
        "andnot" => Ok(a().and_not(&b())),
        "gcd" => Ok(a().gcd(&b())),
        "modinv" => a().inv_mod(&b()),
        "expmod" => a().pow_mod(&b(), &c()),
        "neg" => Ok(-a()),
        "abs" => Ok(a().abs()),
        "not" => Ok(!a()),
        "sqrt" => a().sqrt(),
        "shl" => Ok(a() << count().into()),
        "shr" => Ok(a() >> count().into()),
        "fromstr" => BigInt::from_str_radix(string(line.arguments[1]), count()),
        "bitlen" => return Some(a().bit_len().to_string()),
        "bit" => return Some(u8::from(a().bit(count().into())).to_string()),
        "cmp" => return Some((a().cmp(&b()) as i8).to_string()),
        "tostr" => return Some(format!("{:?}", a().to_string_radix(count()).unwrap())),
        _ => return None,
    };
    Some(result.map_or("none".into(), |result| format!("{result:#x}")))
}

pub fn translate(line: &Line) -> Option<(Snippet, Case)> {
    const INT: Type = Type::BIGINT;
    let operands = &line.arguments[1..];
    let instruction = Snippet::instruction;
    let within_type = |mnemonic| instruction(mnemonic, &[INT], &vec![INT; operands.len()]);
    let snippet = match line.operation {
        name @ ("add" | "sub" | "mul" | "rem" | "mod" | "gcd" | "neg" | "abs" | "sqrt") => within_type(name),
        name @ ("and" | "or" | "xor" | "andnot" | "not") => within_type(name),
        "exp" => within_type("pow"),
        "expmod" => within_type("powmod"),
        "quo" => within_type("div"),
        "div" => {
            let euclidean = if operands[1].starts_with('-') { Rounding::Up } else { Rounding::Down };
            instruction("div", &[NumberType::BigInt(euclidean).into()], &[INT, INT])
        }
        "modinv" => instruction("invmod", &[INT, Type::Bool], &[INT, INT]),
        name @ ("shl" | "shr") => instruction(name, &[INT], &[INT, Type::I64]),
        "bit" => Snippet::new("shr $x $a $b\nand $x $x 1", &[INT], &[INT, Type::I64]),
        "bitlen" => instruction("bitlen", &[Type::I64], &[INT]),
        "cmp" => instruction("cmp", &[Type::I64], &[INT, INT]),
        "tostr" => instruction("format", &[Type::String], &[INT, Type::I64]),
        "fromstr" => instruction("parse", &[INT, Type::Bool], &[Type::String, Type::I64]),
        _ => return None,
    };
    let expected = expected(line, &snippet, NumberError::NoInverse);
    Some((snippet.clone(), Case { operands: values(&snippet.operands, operands), expected }))
}

/// Where Go returns nil, an instruction that has a bool for it gives zero and false, and any other panics.
pub fn expected(line: &Line, snippet: &Snippet, cause: NumberError) -> Expected {
    match (&line.results[..], snippet.results.len()) {
        (["none"], 1) => Err(cause.to_string()),
        (["none"], _) => Ok(values(&snippet.results, &["0", "0"])),
        ([result], 2) => Ok(values(&snippet.results, &[result, "1"])),
        (results, _) => Ok(values(&snippet.results, results)),
    }
}
