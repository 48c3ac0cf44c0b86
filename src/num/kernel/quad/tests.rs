//! The kernel against the one rule.

use super::*;
use crate::num::{Context, FloatFormat, FloatType, NumberMut, NumberRef};
use fastrand::Rng;

const CASES: u64 = 60_000;

/// Long runs and short numbers make the ties, the carries and the exact results.
fn fraction(rng: &mut Rng) -> u128 {
    let ones = |rng: &mut Rng| (1u128 << rng.u32(..=FRACTION_BITS)) - 1;
    let pattern = match rng.u8(..7) {
        0 => rng.i128(-3..=3) as u128,
        1 => ones(rng) ^ ones(rng),
        2 => rng.u128(..) & !ones(rng),
        3 => (rng.u128(..) & ones(rng)) ^ pick(rng, [0, u128::MAX]),
        4 => (1 << rng.u32(..FRACTION_BITS)) | (1 << rng.u32(..FRACTION_BITS)),
        _ => rng.u128(..),
    };
    pattern % LEADING_BIT
}

fn pick<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.u32(..N as u32) as usize]
}

fn number(rng: &mut Rng) -> u128 {
    let exponent = match rng.u8(..16) {
        0 => return pick(rng, [0, SIGN]),
        1 => pick(rng, [0, 1, 0x2fff, 0x3000, 0x4fff, 0x5000, 0x7ffe, 0x7fff]),
        2..6 => BIAS.wrapping_add_signed(rng.i64(-240..=240)),
        6..10 => BIAS.wrapping_add_signed(rng.i64(-66..=66)),
        _ => BIAS.wrapping_add_signed(rng.i64(-2..=2)),
    };
    pick(rng, [0, SIGN]) | join(exponent * BINADE, 0) | fraction(rng)
}

/// Often a number that nearly cancels `other`.
fn partner(rng: &mut Rng, other: u128) -> u128 {
    let nudge = rng.i128(..) >> rng.u32(14..128);
    let choices = [number(rng), number(rng), (other ^ SIGN).wrapping_add_signed(nudge)];
    pick(rng, choices)
}

fn by_the_rule(name: &str, operands: [u128; 3]) -> u128 {
    let limbs = operands.map(|operand| [operand as u64, split(operand).0]);
    let [a, b, c] = limbs.each_ref().map(|limbs| NumberRef::Float(limbs, FloatFormat::F128));
    let (mut result, cx) = ([0; 2], &mut Context::default());
    let out = NumberMut::Float(&mut result, FloatType::new(FloatFormat::F128));
    match name {
        "add" => out.add(a, b, cx),
        "sub" => out.sub(a, b, cx),
        "mul" => out.mul(a, b, cx),
        "div" => out.div(a, b, cx),
        "fma" => out.fma(a, b, c, cx),
        _ => out.sqrt(a, cx),
    }
    .unwrap();
    join(result[1], result[0])
}

fn check(name: &str, operands: [u128; 3], found: u128) {
    let expected = by_the_rule(name, operands);
    let may_decline = !operands.into_iter().all(is_accepted) || exponent(expected) > 2 * BIAS;
    assert!(found == expected || found == DECLINED && may_decline, "{name} {operands:#x?} gave {found:#x}");
}

#[test]
fn arithmetic_agrees_with_the_rule() {
    let rng = &mut Rng::with_seed(0);
    for _ in 0..CASES {
        let a = number(rng);
        let b = partner(rng, a);
        let c = partner(rng, by_the_rule("mul", [a, b, 0]));
        check("add", [a, b, 0], add(a, b));
        check("sub", [a, b, 0], sub(a, b));
        check("mul", [a, b, 0], mul(a, b));
        check("div", [a, b, 0], div(a, b));
        check("fma", [a, b, c], fma(a, b, c));
        check("sqrt", [a, 0, 0], sqrt(a));
    }
}

/// Chance would hardly ever bring an estimate near enough to a midpoint to need the remainder.
#[test]
fn quotients_and_roots_beside_a_midpoint() {
    let rng = &mut Rng::with_seed(1);
    let (one, half_a_place) = (join(BIAS * BINADE, 0), join((BIAS - u64::from(FRACTION_BITS) - 1) * BINADE, 0));
    for _ in 0..CASES {
        let [a, b] = [(); 2].map(|()| one | fraction(rng));
        // Products with the midpoint above `a`.
        let dividend = by_the_rule("fma", [a, b, by_the_rule("mul", [half_a_place, b, 0])]);
        let radicand = by_the_rule("mul", [a, a + 1, 0]);
        check("div", [dividend, b, 0], div(dividend, b));
        check("sqrt", [radicand, 0, 0], sqrt(radicand));
    }
}

#[test]
fn reciprocals_are_close_and_never_too_great() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..CASES {
        let word = split(raised_significand(fraction(rng))).0;
        for inverse in [words::reciprocal(word), estimate::portable_reciprocal(word)].map(u128::from) {
            assert!(inverse * (u128::from(word) + 1) <= 1 << 127, "{word:#x}");
            assert!((1 << 127) - inverse * u128::from(word) <= 1 << 65, "{word:#x}");
        }
    }
}
