//! Number theory against its definitions.

use fastrand::Rng;

use super::prime::{passes_extra_strong_lucas_test, passes_strong_fermat_test};
use crate::num::model::edgy_limbs;
use crate::num::{
    BigFloat, BigInt, BigRat, Context, FloatFormat, FloatType, IntRef, NumberError, NumberMut, NumberRef, NumberType,
    Rounding,
};

type Outcome = Result<(), NumberError>;

/// All that `operation` leaves behind in a destination of the named type. A big float has 40 bits.
fn outcome(
    ty: &str,
    rounding: Rounding,
    operation: impl FnOnce(NumberMut, &mut Context) -> Outcome,
) -> Result<String, NumberError> {
    let (mut limbs, mut int, mut rat, mut cx) = ([0; 2], BigInt::ZERO, BigRat::ZERO, Context::default());
    let mut float = BigFloat::new(40, rounding)?;
    let out = match ty.parse().unwrap() {
        NumberType::Int(ty) => NumberMut::Int(&mut limbs[..ty.limb_count()], ty.with_rounding(rounding)),
        NumberType::Fixed(ty) => NumberMut::Fixed(&mut limbs[..ty.limb_count()], ty.with_rounding(rounding)),
        NumberType::Float(ty) => NumberMut::Float(&mut limbs[..ty.format().limb_count()], ty.with_rounding(rounding)),
        NumberType::BigInt(_) => NumberMut::BigInt(&mut int, rounding),
        NumberType::Rat => NumberMut::Rat(&mut rat),
        NumberType::BigFloat => NumberMut::BigFloat(&mut float),
    };
    operation(out, &mut cx).map(|()| format!("{limbs:?} {int} {rat} {float:?} {:?}", cx.flags))
}

fn integer(operation: impl FnOnce(NumberMut, &mut Context) -> Outcome) -> Result<BigInt, NumberError> {
    let mut result = BigInt::ZERO;
    operation(NumberMut::BigInt(&mut result, Rounding::TowardZero), &mut Context::default()).map(|()| result)
}

#[test]
fn a_power_is_the_repeated_product_fitted_once() {
    let mut rng = Rng::with_seed(1);
    let integers = ["i7", "u7[Sat]", "i70", "i24[Trap]", "fixed[16, 7]", "fixed[9, -3]", "ufixed[8, 12, Sat]"];
    for _ in 0..1000 {
        let numerator = (rng.i64(1..1 << 20) >> rng.u32(..20)).max(1) * if rng.bool() { 1 } else { -1 };
        let base = BigRat::new(numerator, [1, 1, 1 << rng.u32(..22), rng.i64(1..50)][rng.usize(..4)]).unwrap();
        let count = rng.i64(-20..40);
        let factor = if count < 0 { base.recip().unwrap() } else { base.clone() };
        let exact = (0..count.abs()).fold(BigRat::ONE, |power, _| power * &factor);
        for ty in integers.into_iter().chain(["f16", "f8e4m3fn", "f128", "bigint", "rat", "bigfloat"]) {
            let rounding = rng.choice(Rounding::DETERMINISTIC).unwrap();
            let power = outcome(ty, rounding, |out, cx| out.pow((&base).into(), (&BigInt::from(count)).into(), cx));
            let expected = outcome(ty, rounding, |out, cx| out.convert((&exact).into(), cx));
            assert_eq!(power, expected, "({base})^{count} as {ty}, {rounding:?}");
        }
    }
}

#[test]
fn powers_of_zeros_infinities_and_nans_are_those_of_the_host() {
    for base in [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
        for count in -3..=3 {
            let mut bits = [0];
            let out = NumberMut::Float(&mut bits, FloatType::F64);
            let operand = NumberRef::Float(&[base.to_bits()], FloatFormat::F64);
            out.pow(operand, (&BigInt::from(count)).into(), &mut Context::default()).unwrap();
            assert_eq!(f64::from_bits(bits[0]).to_string(), base.powi(count).to_string(), "{base}^{count}");
        }
    }
}

#[test]
fn huge_powers_are_answered_or_refused() {
    let count = BigInt::ONE << 40_u64;
    let power = |ty, base: &str| {
        let base: BigRat = base.parse().unwrap();
        outcome(ty, Rounding::NearestEven, |out, cx| out.pow((&base).into(), (&count).into(), cx))
    };
    let value = |ty, text: &str| outcome(ty, Rounding::NearestEven, |out, cx| out.convert_text(text.as_bytes(), cx));
    let wrapped = (0..40).fold(3_u64, |power, _| power.wrapping_mul(power));
    assert_eq!(power("u64", "3"), value("u64", &wrapped.to_string()));
    for ty in ["u64[Sat]", "i8[Trap]", "fixed[16, 7, Sat]", "f64", "bigfloat"] {
        for (base, like) in
            [("2", "1e9999999999"), ("-3", "1e9999999999"), ("3/2", "1e9999999999"), ("1/3", "1e-9999999999")]
        {
            assert_eq!(power(ty, base), value(ty, like), "{base} as {ty}");
        }
    }
    for ty in ["bigint", "rat"] {
        assert_eq!(power(ty, "-1"), value(ty, "1"));
        for base in ["2", "3", "3/2"] {
            assert_eq!(power(ty, base), Err(NumberError::TooLarge), "{base} as {ty}");
        }
    }
    assert_eq!(power("fixed[16, 7]", "3/2"), Err(NumberError::TooLarge));
}

#[test]
fn residues_follow_their_definitions() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let limbs = [(); 3].map(|()| {
            let count = rng.usize(1..6);
            edgy_limbs(&mut rng, count)
        });
        let ints = limbs.each_ref().map(|limbs| IntRef { limbs, signed: rng.bool() });
        let ([a, b, m], [x, y, modulus]) = (ints.map(NumberRef::Int), ints.map(BigInt::from));
        let product = integer(|out, cx| out.mul_mod(a, b, m, cx));
        let inverse = integer(|out, cx| out.inv_mod(a, m, cx));
        let count = rng.i64(-9..20);
        let power = integer(|out, cx| out.pow_mod(a, (&BigInt::from(count)).into(), m, cx));
        if modulus.is_zero() {
            assert_eq!([product, inverse, power], [const { Err(NumberError::ZeroModulus) }; 3]);
            continue;
        }
        let reduced = |value: BigInt| (value % &modulus + modulus.abs()) % &modulus;
        assert_eq!(product, Ok(reduced(&x * &y)), "{ints:?}");
        assert_eq!(product, integer(|out, cx| out.mul_mod((&x).into(), b, m, cx)), "{ints:?}");

        let (mut divisor, mut rest) = (x.abs(), modulus.abs());
        while !rest.is_zero() {
            (rest, divisor) = (divisor % &rest, rest);
        }
        assert_eq!(integer(|out, cx| out.gcd(a, m, cx)).as_ref(), Ok(&divisor), "{ints:?}");
        let unit = if divisor == BigInt::ONE { Ok(reduced(BigInt::ONE)) } else { Err(NumberError::NoInverse) };
        assert_eq!(inverse.clone().map(|inverse| reduced(inverse * &x)), unit, "{ints:?}");
        assert_eq!(inverse.clone().map(reduced), inverse, "{ints:?}");

        let factor = if count < 0 { inverse } else { Ok(x) };
        let repeated = |factor| (0..count.abs()).fold(reduced(BigInt::ONE), |power, _| reduced(power * &factor));
        assert_eq!(power, factor.map(repeated), "{ints:?} to the {count}");
    }
}

#[test]
fn primality_agrees_with_a_sieve() {
    let mut is_prime = vec![true; 40_000];
    is_prime[..2].fill(false);
    for factor in 2..200 {
        is_prime.iter_mut().skip(factor * factor).step_by(factor).for_each(|multiple| *multiple = false);
    }
    let (mut fool_fermat, mut fool_lucas) = (Vec::new(), Vec::new());
    for (n, is_prime) in (0_i64..).zip(is_prime) {
        assert_eq!(BigInt::from(n).is_probably_prime(), is_prime, "{n}");
        assert!(!BigInt::from(-n).is_probably_prime(), "-{n}");
        if !is_prime && n % 2 == 1 && (9..11_000).contains(&n) {
            fool_fermat.extend(passes_strong_fermat_test(&n.into()).then_some(n));
            fool_lucas.extend(passes_extra_strong_lucas_test(&n.into()).then_some(n));
        }
    }
    // Each half has its known pseudoprimes: A001262 and A217719 in the OEIS.
    assert_eq!(fool_fermat, [2047, 3277, 4033, 4681, 8321]);
    assert_eq!(fool_lucas, [989, 3239, 5777, 10877]);
}

#[test]
fn large_primes_pass_and_pseudoprimes_fail() {
    // A composite Mersenne number with a prime exponent is a strong pseudoprime to base 2.
    for exponent in (2..=130).chain([257, 521, 523, 607]) {
        let is_prime = [2, 3, 5, 7, 13, 17, 19, 31, 61, 89, 107, 127, 521, 607].contains(&exponent);
        assert_eq!(((BigInt::ONE << exponent as u64) - 1).is_probably_prime(), is_prime, "2^{exponent} - 1");
    }
    assert!(((BigInt::ONE << 255_u64) - 19).is_probably_prime());
    for fools_fermat in [1093 * 1093, 3511 * 3511, 3_215_031_751, 3_825_123_056_546_413_051_i64].map(BigInt::from) {
        assert!(passes_strong_fermat_test(&fools_fermat) && !fools_fermat.is_probably_prime(), "{fools_fermat}");
    }
    // Chernick's products, which are Carmichael numbers where all three factors are prime.
    for k in 1..2000 {
        assert!(!(BigInt::from(6 * k + 1) * (12 * k + 1) * (18 * k + 1)).is_probably_prime(), "{k}");
    }
}
