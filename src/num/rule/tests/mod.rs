mod model;

use fastrand::Rng;
use model::Number;
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, Round};

use super::Basic;
use crate::num::model::edgy_limbs;
use crate::num::*;

const BASIC: [Basic; 4] = [Basic::Add, Basic::Sub, Basic::Mul, Basic::Div];

fn finite_number(rng: &mut Rng) -> (Number, BigRat) {
    let mut numbers = std::iter::repeat_with(|| Number::random(rng));
    numbers.find_map(|number| number.value().map(|value| (number, value))).unwrap()
}

#[test]
fn mixed_operands_agree_with_exact_fractions() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..30_000 {
        let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| finite_number(rng));
        let (mut result, draw, count) = (Number::random(rng), edgy_limbs(rng, 1)[0], rng.i64(-200..200));
        let (cx, direction) =
            (&mut Context { draw: Some(draw), ..Context::default() }, rng.choice(Rounding::ALL).unwrap());
        let (is_rat, is_whole) =
            (matches!(result, Number::Rat(_)), matches!(result, Number::Int(..) | Number::BigInt(..)));
        let (out, operands) = (result.destination(), [a.view(), b.view(), c.view()]);
        let ([a, b, c], mode) = (operands, out.rounding());
        let rest = |mode| &x - &y * model::round(&(&x / &y), 0, mode, draw);
        assert_eq!(a.compare(b, cx), Some(x.cmp(&y)), "{a:?} {b:?}");

        let operation = rng.u32(..15);
        let (outcome, exact, arity) = match operation {
            0 => (out.add(a, b, cx), &x + &y, 2),
            1 => (out.sub(a, b, cx), &x - &y, 2),
            2 => (out.mul(a, b, cx), &x * &y, 2),
            3 => (out.fma(a, b, c, cx), &x * &y + z, 3),
            4 => (out.convert(a, cx), x, 1),
            5 => (out.neg(a, cx), -x, 1),
            6 => (out.scalb(a, count, cx), x * model::power_of_two(count), 1),
            7 => (out.round_to_integer(a, direction, cx), model::round(&x, 0, direction, draw), 0),
            8 => (out.min(a, b, cx), x.min(y), 2),
            9 if !x.is_negative() && !is_rat => (out.sqrt(a, cx), model::root(&x), 1),
            _ if y.is_zero() => continue,
            10 => (out.rem(a, b, cx), rest(if is_whole { mode } else { Rounding::TowardZero }), 2),
            11 => (out.remainder(a, b, cx), rest(Rounding::NearestEven), 2),
            12 => (out.modulo(a, b, cx), &x - y.abs() * model::round(&(&x / y.abs()), 0, Rounding::Down, 0), 2),
            _ => (out.div(a, b, cx), x / y, 2),
        };
        let (value, flags, traps) = result.fit(&exact, draw);
        let case = format_args!("operation {operation} of {operands:x?} with {count}, {draw:#x} gave {result:x?}");
        assert_eq!((result.value(), outcome.err()), (value, traps.then_some(NumberError::Overflow)), "{case}");
        // Rounding to an integer has a flag of its own, which the fit does not tell.
        if arity > 0 {
            let raises = |number: &NumberRef| matches!(number, NumberRef::Float(..) | NumberRef::Fixed(..));
            assert_eq!(cx.flags, flags.when(raises(&result.view()) || operands[..arity].iter().any(raises)), "{case}");
        }
    }
}

#[test]
fn words_agree_with_limbs_on_any_bits() {
    let rng = &mut Rng::with_seed(2);
    for (_, format) in FloatFormat::NAMED.into_iter().filter(|named| named.1 != FloatFormat::PPCF128) {
        for _ in 0..3000 {
            let [a, b] = [(); 2].map(|()| ApFloat::from_limbs(format, &edgy_limbs(rng, 2)));
            let ty = FloatType::new(format).with_rounding(rng.choice(Rounding::ALL).unwrap());
            let (operation, draw) = (rng.choice(BASIC).unwrap(), Some(rng.u64(..)));
            let [on_words, on_limbs] = [true, false].map(|on_words| {
                let (mut bits, mut cx) = (vec![!0; format.limb_count()], Context { draw, ..Context::default() });
                let route = if on_words { NumberMut::basic } else { NumberMut::basic_on_limbs };
                (route(NumberMut::Float(&mut bits, ty), operation, a.view(), b.view(), &mut cx), bits, cx.flags)
            });
            assert_eq!(on_words, on_limbs, "{operation:?} {a:?} {b:?} in {ty}");
        }
    }
}

#[test]
fn double_doubles_agree_with_rustc_apfloat() {
    let modes = [
        (Rounding::NearestEven, Round::NearestTiesToEven),
        (Rounding::NearestAway, Round::NearestTiesToAway),
        (Rounding::TowardZero, Round::TowardZero),
        (Rounding::Up, Round::TowardPositive),
        (Rounding::Down, Round::TowardNegative),
    ];
    let rng = &mut Rng::with_seed(3);
    for _ in 0..20_000 {
        let around = rng.choice([60, 1023, 1023, 2045]).unwrap();
        let mut pair = || {
            let field: u64 = (around + 1 - rng.u64(..4).pow(3)).min(2046);
            let mut double = |field: u64| u64::from(rng.bool()) << 63 | field << 52 | edgy_limbs(rng, 1)[0] >> 12;
            let high = double(field);
            kernel::join(double(field.saturating_sub(54 + high % 5 * 20)), high)
        };
        let (a, b, (ours, theirs)) = (pair(), pair(), rng.choice(modes).unwrap());
        let ([x, y], [p, q]) =
            ([a, b].map(|bits| ApFloat::from_bits(FloatFormat::PPCF128, bits)), [a, b].map(DoubleDouble::from_bits));
        for (operation, result, expected) in [
            (Basic::Add, x.add_rounded(&y, ours), p.add_r(q, theirs).value),
            (Basic::Sub, x.sub_rounded(&y, ours), p.sub_r(q, theirs).value),
            (Basic::Mul, x.mul_rounded(&y, ours), p.mul_r(q, theirs).value),
        ] {
            let (low, high) = kernel::split(expected.to_bits());
            let low = if operation == Basic::Sub && low << 1 == 0 { 0 } else { low };
            if expected.is_finite_non_zero() && f64::from_bits(low).is_finite() {
                assert_eq!(result.unwrap().0.limbs(), [high, low], "{operation:?} {x:?} {y:?} {ours:?}");
            }
        }
    }
}

/// Applies an operation to two doubles, and describes the bits of the result, the flags and the error.
fn outcome(ty: &str, operation: &str, a: f64, b: f64) -> String {
    let (mut bits, mut cx) = ([!0, !0], Context::default());
    let (out, count) = match ty.parse().unwrap() {
        NumberType::Int(ty) => (NumberMut::Int(&mut bits[..1], ty), 1),
        NumberType::Fixed(ty) => (NumberMut::Fixed(&mut bits[..ty.limb_count()], ty), ty.limb_count()),
        NumberType::Float(ty) => {
            (NumberMut::Float(&mut bits[..ty.format().limb_count()], ty), ty.format().limb_count())
        }
        other => panic!("{other} has no fixed size"),
    };
    let (a, b) = (ApFloat::from(a), ApFloat::from(b));
    let result = match operation {
        "+" => out.add(a.view(), b.view(), &mut cx),
        "*" => out.mul(a.view(), b.view(), &mut cx),
        "/" => out.div(a.view(), b.view(), &mut cx),
        "below" => out.next_down(a.view(), &mut cx),
        _ => out.modulo(a.view(), b.view(), &mut cx),
    };
    format!("{:x?} {:?} {:?}", &bits[..count], cx.flags, result.err())
}

#[test]
fn zeros_infinities_and_nans_meet_the_modes() {
    let (infinity, nan) = (f64::INFINITY, f64::NAN);
    for (ty, a, operation, b, expected) in [
        ("f16", 1.0, "+", -1.0, "[0] {} None"),
        ("f16[Down]", 1.0, "+", -1.0, "[8000] {} None"),
        ("f16", -1.0, "/", 0.0, "[fc00] {DIV_BY_ZERO} None"),
        ("f16", -0.0, "mod", 3.0, "[0] {} None"),
        ("f16", -1.0, "mod", infinity, "[7c00] {} None"),
        ("f16[Sat]", -1.0, "/", 0.0, "[fbff] {DIV_BY_ZERO} None"),
        ("f16[Sat]", infinity, "+", 1.0, "[7bff] {INEXACT} None"),
        ("f16[Trap]", infinity, "+", 1.0, "[7c00] {} None"),
        ("f16[Trap]", -nan, "+", 1.0, "[7e00] {} None"),
        ("f16[Trap]", 1.0, "/", 0.0, "[7c00] {DIV_BY_ZERO} Some(DivisionByZero)"),
        ("f16[Trap]", infinity, "*", 0.0, "[7e00] {INVALID} Some(Invalid)"),
        ("f64[Trap]", infinity, "below", 0.0, "[7fefffffffffffff] {} None"),
        ("f64[Trap]", f64::MIN, "below", 0.0, "[fff0000000000000] {} Some(Overflow)"),
        ("f80", nan, "*", 0.0, "[c000000000000000, 7fff] {} None"),
        ("ppcf128[Sat]", infinity, "*", 1.0, "[7fefffffffffffff, 7c8ffffffffffffe] {INEXACT} None"),
        ("f8e4m3fn", -1e9, "*", 1.0, "[7f] {INEXACT, OVERFLOW} None"),
        ("f8e4m3fn[Trap]", infinity, "*", 1.0, "[7f] {INEXACT} Some(Overflow)"),
        ("f8e4m3fnuz", -1e-9, "*", 1.0, "[0] {INEXACT, UNDERFLOW} None"),
        ("f8e8m0fnu", 1.0, "+", -1.0, "[ff] {INVALID} None"),
        ("f8e8m0fnu[Sat]", infinity, "*", -1.0, "[ff] {INVALID} None"),
        ("f4e2m1fn", 1.0, "/", 0.0, "[7] {DIV_BY_ZERO} None"),
        ("f4e2m1fn", 0.0, "/", 0.0, "[0] {INVALID} Some(Invalid)"),
        ("u8", 1.0, "/", 0.0, "[0] {DIV_BY_ZERO, INVALID} None"),
        ("u8[Sat]", nan, "+", 0.0, "[0] {INVALID} None"),
        ("u8[Trap]", nan, "+", 0.0, "[0] {INVALID} Some(Overflow)"),
        ("ufixed[65, 0, Sat, Padded]", infinity, "+", 0.0, "[ffffffffffffffff, 0] {INVALID} None"),
    ] {
        assert_eq!(outcome(ty, operation, a, b), expected, "{a} {operation} {b} in {ty}");
    }
}

#[test]
fn huge_exponents_are_answered_or_refused() {
    let cx = &mut Context::default();
    let int = |limbs| NumberRef::Int(IntRef { limbs, signed: false });
    let (one, three, mut bits) = (int(&[1]), int(&[3]), [0]);
    let [huge, tiny] = [BigFloat::MAX_EXPONENT, BigFloat::MIN_EXPONENT].map(|exponent| {
        let mut float = one.to_big_float(53, Rounding::Up).unwrap();
        NumberMut::BigFloat(&mut float).scalb(one, exponent, cx).unwrap();
        float
    });
    let (huge, tiny) = (NumberRef::from(&huge), NumberRef::from(&tiny));
    let saturating = IntType::U8.with_overflow(Overflow::Sat);

    assert_eq!((NumberMut::Int(&mut bits, saturating).div(huge, three, cx), bits), (Ok(()), [255]));
    assert_eq!((NumberMut::Int(&mut bits, IntType::U8).sub(three, tiny, cx), bits), (Ok(()), [2]));
    assert_eq!((NumberMut::Int(&mut bits, IntType::U8).rem(huge, three, cx), bits), (Ok(()), [1]));
    assert_eq!((NumberMut::Int(&mut bits, IntType::U8).scalb(three, i64::MAX, cx), bits), (Ok(()), [0]));
    assert_eq!(NumberMut::Int(&mut bits, IntType::U8).div(huge, three, cx), Err(NumberError::TooLarge));
    assert_eq!(huge.to_big_int(Rounding::Down), Err(NumberError::TooLarge));
    assert_eq!(tiny.to_big_rat(), Err(NumberError::TooLarge));

    let mut result = one.to_big_float(2, Rounding::Up).unwrap();
    NumberMut::BigFloat(&mut result).add(huge, tiny, cx).unwrap();
    assert_eq!((result.view().significand, result.view().exponent), (&[3][..], BigFloat::MAX_EXPONENT - 1));
    let largest = result.clone();
    NumberMut::BigFloat(&mut result).next_up((&largest).into(), cx).unwrap();
    let infinity = result.clone();
    NumberMut::BigFloat(&mut result).next_down((&infinity).into(), cx).unwrap();
    assert!(infinity.view().infinite);
    assert_eq!(NumberRef::from(&result).compare((&largest).into(), cx), Some(std::cmp::Ordering::Equal));
}

#[test]
fn only_a_rational_root_is_a_fraction() {
    let root = |numerator: i64, denominator: i64| {
        let (radicand, mut root) = (BigRat::new(numerator, denominator)?, BigRat::default());
        NumberMut::Rat(&mut root).sqrt((&radicand).into(), &mut Context::default()).map(|()| root)
    };
    assert_eq!(root(4, 9), BigRat::new(2, 3));
    assert_eq!(root(2, 9), Err(NumberError::Irrational));
    assert_eq!(root(-4, 9), Err(NumberError::NegativeRoot));
}

#[test]
fn a_change_of_sign_keeps_every_other_bit() {
    for (format, bits, negated) in [
        (FloatFormat::F16, 0x7c01, 0xfc01),
        (FloatFormat::F8E4M3FNUZ, 0x80, 0x80),
        (
            FloatFormat::PPCF128,
            0x0010_0000_0000_0000_3ff0_0000_0000_0000_u128,
            0x8010_0000_0000_0000_bff0_0000_0000_0000_u128,
        ),
    ] {
        assert!((-ApFloat::from_bits(format, bits)).is_identical(&ApFloat::from_bits(format, negated)), "{format}");
    }
}
