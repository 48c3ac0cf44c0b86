//! Text against the standard library, and against exact fractions.

use fastrand::Rng;

use super::shortest;
use crate::num::{
    BigFloat, BigInt, BigRat, Context, FloatFormat, IntRef, NumberError, NumberMut, NumberRef, NumberType, Rounding,
    Style,
};

/// The limbs that `operation` writes into a float or fixed-point type.
fn limbs_of(
    ty: NumberType,
    operation: impl FnOnce(NumberMut, &mut Context) -> Result<(), NumberError>,
) -> Result<[u64; 4], NumberError> {
    let mut limbs = [0; 4];
    let out = match ty {
        NumberType::Int(ty) => NumberMut::Int(&mut limbs[..ty.limb_count()], ty),
        NumberType::Fixed(ty) => NumberMut::Fixed(&mut limbs[..ty.limb_count()], ty),
        NumberType::Float(ty) => NumberMut::Float(&mut limbs[..ty.format().limb_count()], ty),
        other => panic!("{other} has no fixed width"),
    };
    operation(out, &mut Context::default()).map(|()| limbs)
}

fn parse(ty: &str, text: &str) -> Result<[u64; 4], NumberError> {
    limbs_of(ty.parse().unwrap(), |out, cx| out.parse(text.as_bytes(), cx))
}

fn text_of(value: f64, style: Style) -> String {
    NumberRef::Float(&[value.to_bits()], FloatFormat::F64).to_text(style).unwrap()
}

/// Finite, and often short, subnormal or next to a power of two.
fn double(rng: &mut Rng) -> f64 {
    let fraction = match rng.u8(..4) {
        0 => rng.u64(..3),
        1 => (1 << 52) - rng.u64(1..3),
        2 => rng.u64(..1 << 52) & (u64::MAX << rng.u32(..52)),
        _ => rng.u64(..1 << 52),
    };
    let exponent = [rng.u64(..2), rng.u64(1000..1100), rng.u64(1000..1100), rng.u64(..2047)][rng.usize(..4)];
    f64::from_bits((rng.u64(..2) << 63) | (exponent << 52) | fraction)
}

/// Digits and an exponent, for both the built and the enclosed path. Many lie on or beside a short binary fraction.
fn decimal(rng: &mut Rng) -> (BigInt, i64) {
    let power = |base: i32, count: u64| BigInt::from(base).pow(count).unwrap();
    let sign = if rng.bool() { 1 } else { -1 };
    if rng.bool() {
        let digits: String = (0..rng.usize(1..120)).map(|_| rng.digit(10)).collect();
        let exponent = if rng.bool() { rng.i64(-400..320) } else { rng.i64(-5..5) - digits.len() as i64 };
        return ((digits.parse::<BigInt>().unwrap() + 1) * sign, exponent);
    }
    let bits = [4, 12, 25, 54][rng.usize(..4)];
    let (twos, tens) = (rng.u64(..160), rng.u64(1..90));
    let digits = power(5, twos) * rng.i64(1..1 << bits) * power(10, tens) + rng.i64(-1..=1);
    (digits * sign, -((twos + tens) as i64))
}

#[test]
fn decimals_round_as_their_fractions_do() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let (digits, exponent) = decimal(&mut rng);
        let text = format!("{digits}e{exponent}");
        let exact = BigRat::from(digits) * BigRat::from(10).pow(exponent).unwrap();
        assert_eq!(text.parse(), Ok(exact.clone()));
        for rounding in Rounding::DETERMINISTIC {
            for name in ["f8e4m3fn", "f16", "f64", "f80", "ppcf128", "fixed[70, 60]", "ufixed[24, 100, Sat]"] {
                let ty = format!("{name}[{rounding:?}]").parse().unwrap();
                let read = limbs_of(ty, |out, cx| out.convert_text(text.as_bytes(), cx));
                assert_eq!(read, limbs_of(ty, |out, cx| out.convert((&exact).into(), cx)), "{text} as {ty}");
            }
            let z = BigFloat::new(rng.u32(1..200), rounding).unwrap();
            let [read, expected] = [z.parse(&text), z.convert(&exact)].map(Result::unwrap);
            assert_eq!((read.accuracy(), read), (expected.accuracy(), expected), "{text} as {z:?}");
        }
    }
}

#[test]
fn decimals_are_read_as_the_standard_library_reads_them() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..3000 {
        let (digits, exponent) = decimal(&mut rng);
        let text = format!("{digits}e{exponent}");
        let (single, double) = (text.parse::<f32>().unwrap(), text.parse::<f64>().unwrap());
        let cases =
            [("f32", single.is_finite(), single.to_bits().into()), ("f64", double.is_finite(), double.to_bits())];
        for (ty, is_finite, bits) in cases {
            let expected = if is_finite { Ok([bits, 0, 0, 0]) } else { Err(NumberError::OutOfRange) };
            assert_eq!(parse(ty, &text), expected, "{text} as {ty}");
        }
    }
}

#[test]
fn every_form_is_read_and_nothing_else() {
    let forms = [("1_000.2_5", 1000.25), ("+.5E1", 5.0), ("5.", 5.0), ("-0", -0.0), ("-Infinity", f64::NEG_INFINITY)];
    let prefixed = [("0x_1.8p-1", 0.75), ("0X1e", 30.0), ("0o1.4", 1.5), ("0b10p3", 16.0), ("-0x3/0b100", -0.75)];
    for (text, value) in forms.into_iter().chain(prefixed) {
        assert_eq!(parse("f64", text), Ok([value.to_bits(), 0, 0, 0]), "{text}");
    }
    for text in ["", "-", ".", "1e", "_1", "1_", "1__0", "1._5", "0x", "0b2", "1/", "1.5/2", "1/-2", " 1", "+-1", "1é"]
    {
        assert!(matches!(parse("f64", text), Err(NumberError::Syntax(_))), "{text}");
    }
    assert_eq!(parse("f64", "1/0"), Err(NumberError::DivisionByZero));
    assert_eq!(parse("u8", "2.50e1"), Ok([25, 0, 0, 0]));
    assert_eq!(parse("u8", "2.5"), Err(NumberError::NotInteger));
    assert_eq!(parse("u8", "256"), Err(NumberError::OutOfRange));
}

#[test]
fn the_hosts_shortest_digits_are_those_of_the_search() {
    let (mut rng, cx) = (Rng::with_seed(3), &mut Context::default());
    for _ in 0..5000 {
        let value = double(&mut rng).abs();
        let single = if (value as f32).is_normal() { (value as f32).to_bits() } else { rng.u32(..0x7f80_0000) >> 8 };
        for (bits, format) in [(value.to_bits(), FloatFormat::F64), (single.into(), FloatFormat::F32)] {
            let number = NumberRef::Float(&[bits], format);
            assert_eq!(shortest::digits(number, cx), shortest::by_search(number, cx), "{number:?}");
        }
    }
}

/// Checks that `number` reads back, and that its neighbours with one digit fewer do not.
fn check_shortest(number: NumberRef, is_minimal: bool, reads_back: impl Fn(&str) -> bool) {
    let text = number.to_text(Style::General).unwrap();
    assert!(reads_back(&text), "{text} for {number:?}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i64);
    if is_minimal && places > 0 {
        let shorter = mantissa.replace('.', "").parse::<BigInt>().unwrap() / 10;
        for step in -1..=1 {
            let other = format!("{}e{}", &shorter + step, exponent.parse::<i64>().unwrap() + 1 - places);
            assert!(!reads_back(&other), "{other} is shorter than {text}");
        }
    }
}

#[test]
fn the_shortest_digits_read_back() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..200 {
        for name in ["f16", "f8e5m2", "f80", "f128", "ppcf128", "ppcf128legacy", "float[3, 40]", "float[18, 200]"] {
            let ty @ NumberType::Float(float) = format!("{name}[Sat]").parse().unwrap() else { unreachable!() };
            let format = float.format();
            let (least, most) = (format.min_exponent() - format.precision() as i32, format.max_exponent());
            let exponent = [rng.i32(least..=most), rng.i32(least..format.min_exponent() + 2), most][rng.usize(..3)];
            let fraction = if rng.bool() { rng.u128(..) } else { 0 };
            let bits = parse(&ty.to_string(), &format!("0x1.{fraction:x}p{exponent}")).unwrap();
            let number = NumberRef::Float(&bits[..format.limb_count()], format);
            // Saturation would let any greater number stand for the largest.
            check_shortest(number, format.precision() >= 24, |text| parse(name, text) == Ok(bits));
        }
        let z = BigFloat::new(rng.u32(24..400), Rounding::NearestEven).unwrap();
        let exponent = rng.i32(..) >> rng.u32(1..32);
        let value = z.parse(&format!("0x1.{:x}p{exponent}", rng.u128(..) * rng.u128(..2))).unwrap();
        check_shortest((&value).into(), true, |text| z.parse(text).unwrap() == value);
    }
}

#[test]
fn rounded_digits_are_those_of_the_standard_library() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..3000 {
        let (value, count) = (double(&mut rng), rng.usize(..60) >> rng.u32(..4));
        assert_eq!(text_of(value, Style::Plain(count as u32)), format!("{value:.count$}"));

        let scientific = format!("{value:.count$e}");
        let (mantissa, exponent) = scientific.split_once('e').unwrap();
        let exponent: i64 = exponent.parse().unwrap();
        assert_eq!(text_of(value, Style::Scientific(count as u32)), format!("{mantissa}e{exponent:+03}"));

        let trimmed = |text: &str| {
            if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
        };
        let significant = if (-4..=count as i64).contains(&exponent) {
            trimmed(&format!("{value:.*}", (count as i64 - exponent) as usize))
        } else {
            format!("{}e{exponent:+03}", trimmed(mantissa))
        };
        assert_eq!(text_of(value, Style::Significant(count as u32 + 1)), significant);
    }
}

#[test]
fn the_general_layout_is_that_of_go() {
    let cases = [(999_999.5, "999999.5"), (1e6, "1e+06"), (1e-4, "0.0001"), (1.5e-5, "1.5e-05"), (-0.0, "-0")];
    for (value, text) in cases.into_iter().chain([(f64::INFINITY, "+Inf"), (f64::NAN, "NaN")]) {
        assert_eq!(text_of(value, Style::General), text);
    }
    let fixed = NumberRef::Fixed(IntRef { limbs: &[(5_000_000 << 7) + 1], signed: true }, 7);
    assert_eq!(fixed.to_text(Style::General).unwrap(), "5000000.0078125");
    let fraction = BigRat::new(-1, 40).unwrap();
    let styles = [Style::General, Style::Plain(2), Style::Scientific(0), Style::Shortest];
    let texts = styles.map(|style| NumberRef::from(&fraction).to_text(style).unwrap());
    assert_eq!(texts, ["-1/40", "-0.02", "-2e-02", "-0.025"]);
}

#[test]
fn huge_texts_are_answered_or_refused() {
    let (nines, near_a_tie) = ("9".repeat(1_000_000), format!("2049.{}1", "0".repeat(20_000)));
    for huge in ["1e999999999", "1e99999999999999999999999", "0x1p99999999999", &nines] {
        for ty in ["i24", "fixed[16, 7]", "f8e4m3fn", "f4e2m1fn", "f64", "ppcf128"] {
            assert_eq!(parse(ty, huge), Err(NumberError::OutOfRange), "{ty}");
            let saturating = format!("{ty}[Sat]");
            assert_eq!(parse(&saturating, huge), parse(&saturating, "1e400"), "{ty}");
        }
    }
    for tiny in ["1e-999999999", "1e-99999999999999999999999", "0x1p-99999999999"] {
        for ty in ["fixed[16, 7]", "fixed[8, 1000000]", "f8e4m3fn", "f64", "ppcf128legacy"] {
            assert_eq!(parse(ty, tiny), Ok([0; 4]), "{ty}");
            assert_eq!(parse(&format!("{ty}[Up]"), tiny), Ok([1, 0, 0, 0]), "{ty}");
        }
        assert_eq!(parse("i24", tiny), Err(NumberError::NotInteger));
        assert_eq!(tiny.parse::<BigRat>(), Err(NumberError::TooLarge));
        assert_eq!(tiny.parse(), Ok(BigFloat::from(0)));
    }
    assert_eq!(parse("f16", &near_a_tie), parse("f16", "2050"));
    assert_eq!(parse("f64", &format!("0.{nines}")), parse("f64", "1"));
    for huge in ["1e999999999", "0x1p99999999999"] {
        let into_integer =
            NumberMut::BigInt(&mut BigInt::default(), Rounding::Down).parse(huge.as_bytes(), &mut Context::default());
        assert_eq!(into_integer, Err(NumberError::TooLarge));
        assert_eq!(huge.parse::<BigRat>(), Err(NumberError::TooLarge));
        assert_eq!(huge.parse::<BigFloat>().unwrap().to_string(), "+Inf");
    }
}

#[test]
fn huge_exponents_are_printed_or_refused() {
    for exponent in [BigFloat::MAX_EXPONENT, BigFloat::MIN_EXPONENT] {
        let value: BigFloat = format!("0x1.8p{exponent}").parse().unwrap();
        check_shortest((&value).into(), true, |text| text.parse().as_ref() == Ok(&value));
        assert_eq!(format!("{value:.90e}").parse().as_ref(), Ok(&value));
        let plain = if exponent > 0 { Err(NumberError::TooLarge) } else { Ok("0.00".into()) };
        assert_eq!(NumberRef::from(&value).to_text(Style::Plain(2)), plain);
    }
    let tiny = NumberRef::Fixed(IntRef { limbs: &[1], signed: true }, 1_000_000);
    assert_eq!(tiny.to_text(Style::Scientific(3)).unwrap(), "1.010e-301030");
    for style in [Style::Plain, Style::Scientific, Style::Significant] {
        assert_eq!(tiny.to_text(style(u32::MAX)), Err(NumberError::TooLarge));
    }
}
