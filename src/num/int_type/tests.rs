//! Every operation against the model: exhaustively on a few bits, and on seeded samples of several limbs.

use fastrand::Rng;

use crate::num::model::{Bits, Exact, edgy_limbs, limbs_from_bits};
use crate::num::*;

/// Runs `operation` on an output that is full of rubbish.
fn run<T>(ty: IntType, operation: impl FnOnce(&mut [u64]) -> T) -> (Vec<u64>, T) {
    let mut out = vec![0xdead_beef_0bad_cafe; ty.limb_count()];
    let returned = operation(&mut out);
    (out, returned)
}

fn check_binary<E: Exact>(ty: IntType, a: IntRef, b: IntRef, scratch: &mut Scratch) {
    let (x, y) = (E::of(a), E::of(b));
    let check = |name, actual, exact: E| assert_eq!(actual, exact.fitted(ty), "{name} {ty} {a:x?} {b:x?}");
    check("add", run(ty, |out| ty.add(out, a, b, scratch)), x.plus(&y));
    check("sub", run(ty, |out| ty.sub(out, a, b, scratch)), x.minus(&y));
    check("mul", run(ty, |out| ty.mul(out, a, b, scratch)), x.times(&y));
    assert_eq!(a.compare(b), x.cmp(&y), "{a:x?} {b:x?}");
    if y == E::small(0) {
        assert_eq!(run(ty, |out| ty.div(out, a, b, scratch)).1, Err(DivisionByZero));
        assert_eq!(run(ty, |out| ty.rem(out, a, b, scratch)).1, Err(DivisionByZero));
        return;
    }
    let quotient = x.rounded_quotient(&y, ty.rounding());
    check("rem", run(ty, |out| ty.rem(out, a, b, scratch).unwrap()), x.minus(&quotient.times(&y)));
    check("div", run(ty, |out| ty.div(out, a, b, scratch).unwrap()), quotient);
}

fn check_unary<E: Exact>(ty: IntType, a: IntRef, scratch: &mut Scratch) {
    let x = E::of(a);
    let check = |name, actual, exact: E| assert_eq!(actual, exact.fitted(ty), "{name} {ty} {a:x?}");
    check("convert", run(ty, |out| ty.convert(out, a)), x.clone());
    check("neg", run(ty, |out| ty.neg(out, a, scratch)), x.negated());
    check("abs", run(ty, |out| ty.abs(out, a, scratch)), x.magnitude());

    let fits = |ty: IntType| Some(x.fitted(ty.with_overflow(Overflow::Trap))).filter(|fit| !fit.1).map(|fit| fit.0[0]);
    assert_eq!((a.to_u64(), a.to_i64().map(i64::cast_unsigned)), (fits(IntType::U64), fits(IntType::I64)), "{a:x?}");
    let magnitude = x.magnitude();
    assert_eq!(a.bit_len(), (0..1000).rfind(|&index| magnitude.bit(index)).map_or(0, |top| top + 1), "{a:x?}");
    let width = E::of(IntRef { limbs: &[ty.width().into()], signed: false });
    let rest = x.minus(&x.floor(&width).times(&width));
    assert_eq!(u64::from(ty.rem_euclid_width(a)), rest.fitted(IntType::U64).0[0], "{ty} {a:x?}");
}

fn check_gcd_and_root<E: Exact>(ty: IntType, a: IntRef, b: IntRef, scratch: &mut Scratch) {
    let x = E::of(a);
    assert_eq!(run(ty, |out| ty.gcd(out, a, b, scratch)), x.gcd(&E::of(b)).fitted(ty), "gcd {ty} {a:x?} {b:x?}");
    let (root, status) = run(ty, |out| ty.sqrt(out, a, scratch));
    let exact = (x >= E::small(0)).then(|| x.rounded_root(a.bit_len() / 2 + 1, ty.rounding()).fitted(ty));
    assert_eq!(status.map(|trapped| (root, trapped)), exact.ok_or(NegativeRoot), "sqrt {ty} {a:x?}");
}

fn check_bits<E: Exact>(ty: IntType, a: &[u64], count: u32) {
    let (x, width) = (E::of(ty.value(a)), ty.width());
    let context = format!("{ty} {a:x?} {count}");
    assert_eq!(run(ty, |out| ty.shl(out, a, count.into())), E::power_of_two(count).times(&x).fitted(ty), "{context}");

    let check = |name, (actual, ()), bit: &dyn Fn(u32) -> bool| {
        assert_eq!(actual, limbs_from_bits(ty, bit), "{name} {context}");
    };
    let turn = count % width;
    check("shr", run(ty, |out| ty.shr(out, a, count.into())), &|index| x.bit(index + count));
    check("extract", run(ty, |out| ty.extract(out, ty.value(a), turn)), &|index| x.bit(index + turn));
    check("rotate", run(ty, |out| ty.rotate_left(out, a, turn)), &|index| x.bit((index + width - turn) % width));
    check("not", run(ty, |out| ty.not(out, a)), &|index| !x.bit(index));
    check("reverse", run(ty, |out| ty.reverse_bits(out, a)), &|index| x.bit(width - 1 - index));
    if width % 8 == 0 {
        check("swap", run(ty, |out| ty.swap_bytes(out, a)), &|index| x.bit((width - 1 - index) ^ 7));
    }
    let (mut target, field) = (a.to_vec(), turn / 3..turn + 1);
    ty.insert(&mut target, ty.value(a), field.len() as u32, field.start);
    check("insert", (target, ()), &|index| x.bit(if field.contains(&index) { index - field.start } else { index }));

    let bits = || (0..width).map(|index| x.bit(index));
    assert_eq!(ty.leading_zeros(a) as usize, bits().rev().take_while(|bit| !bit).count(), "{context}");
    assert_eq!(ty.trailing_zeros(a) as usize, bits().take_while(|bit| !bit).count(), "{context}");
    assert_eq!(ty.count_ones(a) as usize, bits().filter(|&bit| bit).count(), "{context}");
}

fn int(width: u32, signed: bool) -> IntType {
    IntType::new(width, signed).unwrap()
}

fn random_type(rng: &mut Rng) -> IntType {
    let width = if rng.bool() { rng.u32(1..=330) } else { 64 * rng.u32(1..=5) + rng.u32(..3) - 1 };
    int(width, rng.bool())
        .with_rounding(rng.choice(Rounding::ALL).unwrap())
        .with_overflow(rng.choice(Overflow::ALL).unwrap())
}

/// Calls `check` with seeded random types and operands.
fn sample(count: usize, mut check: impl FnMut(IntType, IntRef, IntRef, &mut Rng)) {
    let mut rng = Rng::with_seed(count as u64);
    for _ in 0..count {
        let ty = random_type(&mut rng);
        let [a, b] = [(); 2].map(|()| {
            let length = if rng.bool() { ty.limb_count() } else { rng.usize(1..=5) };
            edgy_limbs(&mut rng, length)
        });
        check(ty, IntRef { limbs: &a, signed: rng.bool() }, IntRef { limbs: &b, signed: rng.bool() }, &mut rng);
    }
}

#[test]
fn narrow_types_exhaustively() {
    let scratch = &mut Scratch::default();
    let operands: Vec<[u64; 1]> = (-9..=9i64).map(|value| [value as u64]).collect();
    let operands = || operands.iter().map(|limbs| IntRef { limbs, signed: true });
    for plain in [1, 2, 3].into_iter().flat_map(|width| [int(width, false), int(width, true)]) {
        for overflow in Overflow::ALL {
            for (ty, a) in operands().flat_map(|a| Rounding::ALL.map(|rounding| (plain.with_rounding(rounding), a))) {
                let ty = ty.with_overflow(overflow);
                check_unary::<i128>(ty, a, scratch);
                for b in operands() {
                    check_binary::<i128>(ty, a, b, scratch);
                    check_gcd_and_root::<i128>(ty, a, b, scratch);
                }
                (0..5).for_each(|count| check_bits::<i128>(ty, &i128::of(a).fitted(plain).0, count));
            }
        }
    }
}

#[test]
fn wide_arithmetic() {
    let scratch = &mut Scratch::default();
    sample(3000, |ty, a, b, _| {
        check_binary::<Bits>(ty, a, b, scratch);
        check_unary::<Bits>(ty, a, scratch);
    });
    sample(120, |ty, a, b, _| check_gcd_and_root::<Bits>(ty, a, b, scratch));
}

#[test]
fn wide_bit_operations() {
    sample(3001, |ty, a, _, rng| {
        let count = if rng.bool() { rng.u32(..ty.width() + 70) } else { 64 * rng.u32(..6) + rng.u32(..2) * 63 };
        check_bits::<Bits>(ty, &Bits::of(a).fitted(ty).0, count);
    });
}

#[test]
fn the_greatest_shift_count() {
    let ty = int(100, true).with_overflow(Overflow::Trap);
    assert_eq!(run(ty, |out| ty.shl(out, &[0, 0], u64::MAX)), (vec![0, 0], false));
    assert_eq!(run(ty, |out| ty.shl(out, &[1, 0], u64::MAX)), (vec![0, 0], true));
    assert_eq!(run(ty, |out| ty.shr(out, &[0, !0], u64::MAX)).0, [!0, !0]);
}

fn text(value: IntRef, radix: u32) -> String {
    let mut text = Vec::new();
    value.write_text(radix, &mut text, &mut Scratch::default());
    String::from_utf8(text).unwrap()
}

#[test]
fn text_in_every_radix() {
    sample(1500, |ty, a, _, rng| {
        let (x, radix) = (Bits::of(a), rng.u32(2..=36));
        let text = text(a, radix);
        let digits = text.strip_prefix('-').unwrap_or(&text);
        let spelled = digits.chars().fold(Bits::small(0), |sum, digit| {
            Bits::small(radix as i8).times(&sum).plus(&Bits::small(digit.to_digit(radix).unwrap() as i8))
        });
        assert_eq!((spelled, text.starts_with('-')), (x.magnitude(), x < Bits::small(0)), "{text} in base {radix}");
        assert!(text == "0" || !digits.starts_with('0'), "{text}");

        let (parsed, status) =
            run(ty, |out| ty.parse(out, text.to_uppercase().as_bytes(), radix, &mut Scratch::default()));
        let (limbs, out_of_range) = x.fitted(ty.with_overflow(Overflow::Trap));
        let expected = if out_of_range { Err(true) } else { Ok(limbs) };
        assert_eq!(status.map(|()| parsed).map_err(|error| error.is_out_of_range()), expected, "{ty} {text} {radix}");
    });
}

#[test]
fn parse_names_the_cause() {
    let parse = |text: &[u8], radix| {
        let (limbs, status) = run(IntType::U8, |out| IntType::U8.parse(out, text, radix, &mut Scratch::default()));
        status.map_or_else(|error| error.to_string(), |()| limbs[0].to_string())
    };
    assert_eq!(parse(b"-0", 10), "0");
    assert_eq!(parse(format!("+{:0>999}", 255).as_bytes(), 10), "255");
    assert_eq!(parse(b"-", 10), "no digits");
    assert_eq!(parse(b"1_0", 10), "'_' is not a digit in base 10");
    assert_eq!(parse("1é".as_bytes(), 36), "'é' is not a digit in base 36");
    assert_eq!(parse(b"\xff", 2), "'\u{fffd}' is not a digit in base 2");
    assert_eq!(parse(b"1", 37), "base 37 is outside 2 to 36");
    assert_eq!(parse(b"-1", 10), "out of range for u8");
    assert_eq!(parse(&vec![b'9'; 1 << 20], 10), "out of range for u8");
}

#[test]
fn to_floats_as_the_standard_library_reads_them() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..5000 {
        let length = rng.choice([1, 2, 3, 4, 16, 17, 18]).unwrap();
        let mut limbs = edgy_limbs(&mut rng, length);
        if rng.bool() {
            // A tie for one format or the other, which the lower limbs may break.
            limbs[length - 1] = (rng.u64(..) | 1 << 63) >> rng.choice([10, 39]).unwrap() << 9;
        }
        let value = IntRef { limbs: &limbs, signed: rng.bool() };
        let decimal = text(value, 10);
        assert_eq!(value.to_f64().to_bits(), decimal.parse::<f64>().unwrap().to_bits(), "{decimal}");
        assert_eq!(value.to_f32().to_bits(), decimal.parse::<f32>().unwrap().to_bits(), "{decimal}");
    }
}

#[test]
fn from_floats() {
    sample(2000, |ty, _, _, rng| {
        let significand = rng.i64(-1 << 53..1 << 53) >> rng.u32(..54);
        let exponent = if rng.bool() { rng.i32(-4..2) } else { rng.i32(-130..330) };
        let x = significand as f64 * 2f64.powi(exponent);
        let numerator = Bits::of(IntRef { limbs: &[significand as u64], signed: true });
        let numerator = numerator.times(&Bits::power_of_two(exponent.max(0) as u32));
        let exact = numerator.rounded_quotient(&Bits::power_of_two((-exponent).max(0) as u32), ty.rounding());
        assert_eq!(run(ty, |out| ty.from_f64(out, x)), exact.fitted(ty), "{ty} {x:e}");
    });

    let extremes = |overflow| {
        let ty = int(8, true).with_overflow(overflow).with_rounding(Rounding::Up);
        [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 5e-324].map(|x| {
            let (limbs, trapped) = run(ty, |out| ty.from_f64(out, x));
            (limbs[0] as i64, trapped)
        })
    };
    assert_eq!(extremes(Overflow::Wrap), [0, 0, 0, 0, 1].map(|value| (value, false)));
    assert_eq!(extremes(Overflow::Sat), [0, 127, -128, 0, 1].map(|value| (value, false)));
    assert_eq!(extremes(Overflow::Trap), [(0, true), (0, true), (0, true), (0, false), (1, false)]);
}

#[test]
fn types_and_their_names() {
    assert_eq!([0, MAX_WIDTH + 1].map(|width| IntType::new(width, true)), [None, None]);
    assert_eq!(int(MAX_WIDTH, true).to_string(), "i1048576");
    assert_eq!(int(7, false).with_overflow(Overflow::Sat).to_string(), "u7[Sat]");
    let down = int(16, true).with_rounding(Rounding::Down);
    assert_eq!(down.to_string(), "i16[Down]");
    assert_eq!(down.with_overflow(Overflow::Trap).to_string(), "i16[Trap, Down]");
    assert_eq!(Rounding::ALL.map(|mode| Rounding::from_name(mode.name())), Rounding::ALL.map(Some));
    assert_eq!(Overflow::from_name("sat"), None);
}
