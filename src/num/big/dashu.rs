//! The only place that names `dashu-int`, which has the subquadratic algorithms that the kernel lacks. Its words have
//! 32 bits on some hosts and 64 on others, so every operand and result is copied across.

use std::io::Write;

use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::{DivRem, Gcd, SquareRootRem};
use dashu_int::{UBig, Word};

use super::buffer::Buffer;

const WORDS_PER_LIMB: usize = (u64::BITS / Word::BITS) as usize;

fn import(limbs: &[u64]) -> UBig {
    let words_of = |&limb: &u64| (0..u64::BITS).step_by(Word::BITS as usize).map(move |bit| (limb >> bit) as Word);
    UBig::from_words(&limbs.iter().flat_map(words_of).collect::<Vec<_>>())
}

#[allow(clippy::useless_conversion, reason = "a word is a limb only on 64-bit hosts")]
fn export(out: &mut Buffer, value: &UBig) {
    let groups = value.as_words().chunks(WORDS_PER_LIMB);
    out.write(groups.len(), |limbs| {
        for (limb, words) in limbs.iter_mut().zip(groups) {
            *limb = words.iter().zip(0..).map(|(&word, index)| u64::from(word) << (index * Word::BITS)).sum();
        }
    });
}

pub fn multiply(out: &mut Buffer, a: &[u64], b: &[u64]) {
    export(out, &if a == b { import(a).sqr() } else { import(a) * import(b) });
}

/// The divisor is not zero.
pub fn divide(quotient: &mut Buffer, remainder: &mut Buffer, dividend: &[u64], divisor: &[u64]) {
    let (whole, rest) = import(dividend).div_rem(import(divisor));
    export(quotient, &whole);
    export(remainder, &rest);
}

pub fn square_root(root: &mut Buffer, remainder: &mut Buffer, radicand: &[u64]) {
    let (whole, rest) = import(radicand).sqrt_rem();
    export(root, &whole);
    export(remainder, &rest);
}

/// The operands are not both zero.
pub fn gcd(out: &mut Buffer, a: &[u64], b: &[u64]) {
    export(out, &import(a).gcd(import(b)));
}

/// The modulus is above one.
pub fn power_modulo(out: &mut Buffer, base: &[u64], exponent: &[u64], modulus: &[u64]) {
    let ring = ConstDivisor::new(import(modulus));
    export(out, &ring.reduce(import(base)).pow(&import(exponent)).residue());
}

/// Returns whether there is an inverse. The modulus is above one.
pub fn inverse_modulo(out: &mut Buffer, value: &[u64], modulus: &[u64]) -> bool {
    let ring = ConstDivisor::new(import(modulus));
    ring.reduce(import(value)).inv().map(|inverse| export(out, &inverse.residue())).is_some()
}

pub fn write_digits(out: &mut Vec<u8>, limbs: &[u64], radix: u32) {
    write!(out, "{}", import(limbs).in_radix(radix as u8)).expect("a vector takes any bytes");
}

/// There is at least one digit, and all are valid.
pub fn read_digits(out: &mut Buffer, digits: &[u8], radix: u32) {
    let value = str::from_utf8(digits).ok().and_then(|digits| UBig::from_str_radix(digits, radix).ok());
    export(out, &value.expect("the digits were checked"));
}
