//! LLVM's conventions, where [`ApFloat`] and [`ApFixed`] depart from the one rule, and their shortcuts against it.

use std::hash::{BuildHasher, RandomState};

use fastrand::Rng;

use crate::num::model::edgy_limbs;
use crate::num::*;

fn fixed(ty: &str, bits: u64) -> ApFixed {
    let Ok(NumberType::Fixed(ty)) = ty.parse() else { panic!("{ty} is not a fixed-point type") };
    ApFixed::from_bits(ty, bits)
}

#[track_caller]
fn check(result: impl std::fmt::Debug, expected: &str) {
    assert_eq!(format!("{result:?}"), expected);
}

#[test]
fn floats_raise_the_flags_of_llvm() {
    let largest = ApFloat::largest(FloatFormat::F16);
    check(largest.add_rounded(&largest, Rounding::Up), "Ok((f16(0x7c00), {INEXACT, OVERFLOW}))");
    check(largest.add_rounded(&largest, Rounding::Down), "Ok((f16(0x7bff), {INEXACT}))");
    check(largest.next_up(), "Ok((f16(0x7c00), {}))");
    check(largest.to_int(8, true, Rounding::Up), "Ok((127_i8, {INVALID}))");
    check(ApFloat::from_f64(FloatFormat::F8E4M3FNUZ, -0.0, Rounding::Up), "Ok((f8e4m3fnuz(0x0), {INEXACT}))");
}

#[test]
fn limits_are_next_to_their_neighbours() {
    for (name, format) in FloatFormat::NAMED {
        let (largest, normal) = (ApFloat::largest(format), ApFloat::smallest_normal(format));
        let (past, below) = (largest.next_up().unwrap().0, normal.next_down().unwrap().0);
        assert!(largest.is_finite() && (!past.is_finite() || past == largest), "{name}");
        assert_eq!(largest.log2(), Some(format.max_exponent().into()), "{name}");
        assert_eq!((normal.is_subnormal(), below.is_subnormal()), (false, format.has_zero()), "{name}");
        assert_eq!(ApFloat::smallest(format).next_down().unwrap().0.is_zero(), format.has_zero(), "{name}");
        assert_eq!(ApFloat::nan(format).is_some_and(|nan| nan.is_nan()), format.has_nan(), "{name}");
        assert_eq!(ApFloat::infinity(format).is_some_and(|infinity| infinity > largest), format.has_infinity());
    }
}

#[test]
fn fixed_point_overflows_as_in_llvm() {
    let padded = |bits| fixed("ufixed[4, 4, Padded]", bits);
    check(padded(7).add_ov(&padded(2)), "Ok((ufixed[4, 4, Padded](0x9), true))");
    check(padded(7).add_ov(&fixed("ufixed[4, 4, Sat, Padded]", 2)), "Ok((ufixed[3, 4, Sat](0x7), false))");
    check(padded(7).sub_ov(&fixed("fixed[8, -1, Up]", 1)), "Ok((fixed[13, 4](0x1fe7), false))");
    check(ApFixed::max_value(padded(0).ty()), "ufixed[4, 4, Padded](0x7)");
    check(ApFixed::from_float(padded(0).ty(), &1e9.into()), "(ufixed[4, 4, Padded](0xf), true)");
    check(ApFixed::from_float(fixed("fixed[8, 1, Sat]", 0).ty(), &f64::NAN.into()), "(fixed[8, 1, Sat](0x0), true)");
    check(fixed("fixed[4, 2, Trap]", 8).shl_ov(u64::MAX), "(fixed[4, 2, Trap](0x0), true)");
    check(fixed("fixed[4, 2]", 8) >> 70, "fixed[4, 2](0xf)");
}

#[test]
fn equal_fixed_point_values_hash_alike() {
    let hasher = RandomState::new();
    let [a, b] = [fixed("fixed[4, 1]", 0xd), fixed("fixed[64, 60]", 0xe8 << 56)];
    assert_eq!((&a, hasher.hash_one(&a)), (&b, hasher.hash_one(&b)));
}

#[test]
fn bad_input_is_an_error() {
    let (zero, wide) = (ApFloat::zero(FloatFormat::F4E2M1FN), fixed("fixed[1048576, 0]", 1));
    check(zero.div_rounded(&zero, Rounding::Up), "Err(Invalid)");
    check(zero.to_int(0, true, Rounding::Up), "Err(InvalidWidth(OutOfRange(0)))");
    check(wide.div_ov(&ApFixed::zero(wide.ty())).err(), "Some(DivisionByZero)");
    check(wide.add_ov(&fixed("fixed[8, 1]", 1)).err(), "Some(InvalidWidth(OutOfRange(1048577)))");
}

#[test]
fn shortcuts_agree_with_the_one_rule() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..30_000 {
        let (format, mode) = (rng.choice(FloatFormat::NAMED).unwrap().1, rng.choice(Rounding::ALL).unwrap());
        let ty = FixedType::new(rng.u32(1..=64), rng.i32(-8..72), rng.bool()).unwrap();
        let ty = ty.with_rounding(mode).with_overflow(rng.choice(Overflow::ALL).unwrap());
        let limbs = [edgy_limbs(rng, 2), edgy_limbs(rng, 2)];
        let [a, b] = limbs.each_ref().map(|limbs| ApFloat::from_limbs(format, limbs));
        let [x, y] = limbs.each_ref().map(|limbs| ApFixed::from_limbs(ty, limbs));
        macro_rules! compare {
            ($($general:ident: $rounded:ident, $overflowing:ident;)*) => {$(
                let float = ApFloat::compute(format, mode, |out, cx| out.$general(a.view(), b.view(), cx));
                let fixed = ApFixed::compute(ty, |out, cx| out.$general(x.view(), y.view(), cx));
                let float_bits = |result: Flagged<ApFloat>| result.map(|(value, flags)| (value.to_bits(), flags));
                assert_eq!(float_bits(a.$rounded(&b, mode)), float_bits(float), "{a:?} {b:?} {mode:?}");
                assert_eq!(x.$overflowing(&y), fixed, "{x:?} {y:?}");
            )*};
        }
        compare! {
            add: add_rounded, add_ov;
            sub: sub_rounded, sub_ov;
            mul: mul_rounded, mul_ov;
            div: div_rounded, div_ov;
        }
    }
}

#[test]
fn doubles_agree_with_the_host() {
    let rng = &mut Rng::with_seed(5);
    for _ in 0..20_000 {
        let [a, b, c] = [(); 3].map(|()| f64::from_bits(edgy_limbs(rng, 1)[0]));
        let ([x, y, z], mode) = ([a, b, c].map(ApFloat::from), Rounding::NearestEven);
        let (fused, root) = (x.mul_add(&y, &z, mode).unwrap().0, x.sqrt(mode).unwrap().0);
        let ours = [&x + &y, &x - &y, &x * &y, &x / &y, &x % &y, fused, root];
        for (ours, host) in ours.iter().zip([a + b, a - b, a * b, a / b, a % b, a.mul_add(b, c), a.sqrt()]) {
            assert!(ours.is_identical(&host.into()) || (ours.is_nan() && host.is_nan()), "{x:?} {y:?} {z:?}");
        }
    }
}

#[test]
fn text_follows_llvm() {
    check(ApFloat::parse(FloatFormat::F16, "-1e999999999", Rounding::Down), "Ok((f16(0xfc00), {INEXACT, OVERFLOW}))");
    check(ApFloat::parse(FloatFormat::F8E4M3FN, "inf", Rounding::Down), "Ok((f8e4m3fn(0x7f), {}))");
    check(ApFixed::parse(fixed("fixed[8, 4]", 0).ty(), "8.3"), "Ok((fixed[8, 4](0x84), true))");
    assert!(matches!("1..2".parse::<ApFloat>(), Err(NumberError::Syntax(_))));
    let (whole, fraction) = (fixed("fixed[8, 4]", 0xd0), fixed("fixed[8, 4]", 0x19));
    assert_eq!(format!("{whole} {fraction} {fraction:+06.2} {fraction:.1e}"), "-3.0 1.5625 +01.56 1.6e+00");
}
