//! Integer instructions: arithmetic on exact values, and the rest on lists of bits or of digits.

use super::exact::{Exact, ONE, ZERO};
use super::{Outcome, fit, logic};
use crate::common::value::{Type, Value};
use apvm::num::{ApInt, ApsInt, IntType, Overflow, Rounding};
use std::ops::Range;

pub fn evaluate(mnemonic: &str, result: Type, operands: &[Value]) -> Outcome {
    let exact = |index: usize| Exact::of(operands[index].int());
    let value = match (mnemonic, &operands[0]) {
        ("format", _) => Value::String(format(&exact(0), radix(&exact(1))?)),
        ("parse", Value::String(text)) => {
            let ty = result.int().with_overflow(Overflow::Trap);
            let parsed = parse(text, radix(&exact(1))?).and_then(|number| number.fit(ty));
            let is_number = parsed.is_some();
            return Ok(vec![Value::Int(parsed.unwrap_or(ZERO.wrap(ty))), Value::Bool(is_number)]);
        }
        _ => match arithmetic(mnemonic.trim_end_matches(".ov"), result.int(), exact)? {
            Some(exact) if mnemonic.ends_with(".ov") => {
                let wrapped = exact.wrap(result.int());
                let overflowed = Exact::of(&wrapped) != exact;
                return Ok(vec![Value::Int(wrapped), Value::Bool(overflowed)]);
            }
            Some(exact) => fit(mnemonic, &exact, result.int())?,
            None => from_bits(&rearrange(mnemonic, result.int(), operands)?, result.int()),
        },
    };
    Ok(vec![value])
}

/// The result before its overflow mode, or `None` if the instruction works on bits.
fn arithmetic(mnemonic: &str, ty: IntType, operand: impl Fn(usize) -> Exact) -> Outcome<Option<Exact>> {
    let (a, b) = (operand(0), || operand(1));
    let quotient = || if b() == ZERO { Err("integer divide by zero") } else { Ok(a.divide(&b(), ty.rounding())) };
    // Nothing changes once a count is past the width, so the model need not build 2^(2^64).
    let scale = || match b().min(Exact::new(ty.width() + 8)).to_u32() {
        Some(count) => Ok(Exact::power_of_two(count)),
        None => Err("negative shift amount"),
    };
    Ok(Some(match mnemonic {
        "convert" => a,
        "add" => a + b(),
        "sub" => a - b(),
        "mul" => a * b(),
        "div" => quotient()?,
        "rem" => &a - b() * quotient()?,
        "gcd" => gcd(a.abs(), b().abs()),
        "shl" => a * scale()?,
        "shr" => a.divide(&scale()?, Rounding::Down),
        "neg" => -&a,
        "abs" => a.abs(),
        "sqrt" if a < ZERO => return Err("square root of a negative number".into()),
        "sqrt" => a.square_root(ty.rounding()),
        "min" => a.min(b()),
        "max" => a.max(b()),
        "bitlen" => Exact::new(a.bit_length()),
        "log2" => Exact::new(a.bit_length()) - ONE,
        _ => return Ok(None),
    }))
}

fn gcd(mut a: Exact, mut b: Exact) -> Exact {
    while b != ZERO {
        (a, b) = (b.clone(), a % b);
    }
    a
}

/// The bits of the result, the least significant first.
fn rearrange(mnemonic: &str, ty: IntType, operands: &[Value]) -> Outcome<Vec<bool>> {
    let (mut a, b) = (to_bits(&operands[0]), || to_bits(&operands[1]));
    let last = Exact::of(operands[operands.len() - 1].int());
    let turns = || last.modulo(&Exact::new(ty.width())).to_u32().unwrap() as usize;
    let count = |count: usize| to_bits(&Value::Int((count as i64).into()));
    match mnemonic {
        "bitcast" => {}
        "not" => a.iter_mut().for_each(|bit| *bit = !*bit),
        "bitrev" => a.reverse(),
        "bswap" => a = a.chunks(8).rev().flatten().copied().collect(),
        // The top bit comes last in the list, so left and right change places.
        "rotl" => a.rotate_right(turns()),
        "rotr" => a.rotate_left(turns()),
        "clz" => a = count(a.iter().rev().take_while(|&&bit| !bit).count()),
        "ctz" => a = count(a.iter().take_while(|&&bit| !bit).count()),
        "popcnt" => a = count(a.iter().filter(|&&bit| bit).count()),
        "extract" => a = a[field(&last, ty.width() as usize, a.len())?].into(),
        "insert" => a[field(&last, b().len(), ty.width() as usize)?].copy_from_slice(&b()),
        "concat" => a = [b(), a].concat(),
        _ => a.iter_mut().zip(b()).for_each(|(a, b)| *a = logic(mnemonic, *a, b)),
    }
    Ok(a)
}

fn field(low_bit: &Exact, field_bits: usize, whole_bits: usize) -> Outcome<Range<usize>> {
    let low_bit = low_bit.to_u32().map(|low_bit| low_bit as usize).filter(|&low| low <= whole_bits - field_bits);
    low_bit.map(|low| low..low + field_bits).ok_or("the bit field lies outside its integer".into())
}

fn to_bits(value: &Value) -> Vec<bool> {
    let bits = value.int().clone().into_bits();
    (0..).map_while(|index| bits.bit(index)).collect()
}

fn from_bits(bits: &[bool], ty: IntType) -> Value {
    assert_eq!(bits.len(), ty.width() as usize);
    let limb = |bits: &[bool]| bits.iter().rfold(0, |limb, &bit| limb << 1 | u64::from(bit));
    let limbs: Vec<_> = bits.chunks(64).map(limb).collect();
    Value::Int(ApsInt::new(ApInt::from_limbs(ty.width(), &limbs).unwrap(), ty.is_signed()))
}

fn radix(radix: &Exact) -> Outcome<u32> {
    let valid = radix.to_u32().filter(|radix| (2..=36).contains(radix));
    valid.ok_or_else(|| format!("radix {} is not within 2 to 36", format(radix, 10)))
}

pub fn format(number: &Exact, radix: u32) -> String {
    let (mut rest, base, mut reversed) = (number.abs(), Exact::new(radix), Vec::new());
    while rest != ZERO || reversed.is_empty() {
        reversed.push(char::from_digit((&rest % &base).to_u32().unwrap(), radix).unwrap());
        rest = rest / &base;
    }
    reversed.extend((*number < ZERO).then_some('-'));
    reversed.into_iter().rev().collect()
}

fn parse(text: &str, radix: u32) -> Option<Exact> {
    let digits = Some(text.strip_prefix(['+', '-']).unwrap_or(text)).filter(|digits| !digits.is_empty())?;
    let append = |number: Exact, digit: char| Some(number * Exact::new(radix) + Exact::new(digit.to_digit(radix)?));
    let magnitude = digits.chars().try_fold(ZERO, append)?;
    Some(if text.starts_with('-') { -&magnitude } else { magnitude })
}
