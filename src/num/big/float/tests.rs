//! The operators and traits of big floats, and the elementary functions at the edges that MPFR's cases leave out.

use std::cmp::Ordering;
use std::collections::HashSet;

use fastrand::Rng;

use crate::num::{
    BigFloat, BigInt, BigRat, Context, Elementary, FloatFormat, FloatType, NumberError, NumberMut, NumberRef, Rounding,
};

fn float(precision: u32, rounding: Rounding, text: &str) -> BigFloat {
    BigFloat::new(precision, rounding).unwrap().parse(text).unwrap()
}

#[test]
fn at_53_bits_the_operators_are_those_of_doubles() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let [a, b] = [(); 2].map(|()| (rng.f64() - 0.5) * f64::from(rng.u32(1..) >> rng.u32(..32) | 1));
        let [x, y] = [a, b].map(|value| BigFloat::try_from(value).unwrap().with_precision(53).unwrap());
        let mut assigned = x.clone();
        assigned *= &y;
        let results = [&x + &y, &x - &y, assigned, &x / &y, -&x, x.abs().sqrt().unwrap(), &x / 3];
        assert_eq!(results.map(|result| result.to_f64()), [a + b, a - b, a * b, a / b, -a, a.abs().sqrt(), a / 3.0]);
        assert_eq!(x.partial_cmp(&y), a.partial_cmp(&b));
        assert_eq!(format!("{x:+012.3}"), format!("{a:+012.3}"));
    }
}

#[test]
fn a_result_has_the_greater_precision_and_the_left_mode() {
    let third = float(4, Rounding::Up, "1") / float(8, Rounding::Down, "3");
    assert_eq!((third.precision(), third.rounding(), third.accuracy()), (8, Rounding::Up, Ordering::Greater));
    assert_eq!(third, "171/512".parse().unwrap());
    assert_eq!((BigFloat::default() + &third).precision(), 8);
    assert_eq!((BigFloat::default() + 1).precision(), BigFloat::DEFAULT_PRECISION);
    let long = BigFloat::from_number(&((BigInt::ONE << 999_u64) + 1)).unwrap();
    assert_eq!((long.precision(), long.accuracy()), (1000, Ordering::Equal));
    assert_eq!(third.with_precision(0), Err(NumberError::Precision(0)));
}

#[test]
fn equal_values_hash_alike_and_nothing_is_a_nan() {
    let texts = [(5, "0"), (9, "-0"), (5, "1.5"), (99, "1.5"), (5, "-1.5"), (5, "inf"), (9, "inf"), (5, "-inf")];
    let values = texts.map(|(precision, text)| float(precision, Rounding::Down, text));
    assert_eq!(values.iter().collect::<HashSet<_>>().len(), 5);
    let [zero, .., infinity, negative] = &values;
    for result in [zero.try_div(zero), zero.try_mul(infinity), infinity.try_add(negative), f64::NAN.try_into()] {
        assert_eq!(result, Err(NumberError::Invalid));
    }
    assert!(negative.sqrt().is_err());
}

#[test]
fn special_arguments_give_what_the_host_gives() {
    let host = [f64::exp, f64::ln, f64::sin, f64::cos, f64::tan, f64::atan, f64::tanh];
    for (function, host) in Elementary::ALL.into_iter().zip(host) {
        for argument in [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
            let (mut bits, operand) = ([0], NumberRef::Float(&[argument.to_bits()], FloatFormat::F64));
            NumberMut::Float(&mut bits, FloatType::F64).elementary(function, operand, &mut Context::default()).unwrap();
            assert_eq!(f64::from_bits(bits[0]).to_string(), host(argument).to_string(), "{function:?} {argument}");
        }
    }
    assert_eq!(BigFloat::default().apply(Elementary::Log, &BigInt::from(-1)), Err(NumberError::Invalid));
    assert_eq!(NumberMut::Rat(&mut BigRat::default()).pi(&mut Context::default()), Err(NumberError::Irrational));
}

#[test]
fn extreme_arguments_are_answered_or_refused() {
    let value = |text| float(8, Rounding::TowardZero, text);
    let apply = |function, text| value("0").apply(function, &value(text));
    let (huge, tiny) = ("0x1p2147483646", "0x1p-2147483600");
    let cases = [
        (Elementary::Exp, "1e300", "inf"),
        (Elementary::Exp, "-1e300", "0"),
        (Elementary::Exp, tiny, "1"),
        (Elementary::Cos, tiny, "255/256"),
        (Elementary::Sin, tiny, "0xffp-2147483608"),
        (Elementary::Tan, tiny, tiny),
        (Elementary::Tanh, huge, "255/256"),
        (Elementary::Atan, huge, "1.5707963"),
        (Elementary::Log, huge, "1488522234.5"),
    ];
    for (function, argument, result) in cases {
        assert_eq!(apply(function, argument), Ok(value(result)), "{function:?} {argument}");
    }
    assert_eq!(apply(Elementary::Sin, huge), Err(NumberError::TooLarge));
}
